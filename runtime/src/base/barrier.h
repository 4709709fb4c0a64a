/* Shares heavy barriers, which interrupt every running core. A thread writes, takes a stamp, and
 * may rely on its writes having met every light barrier once that stamp has passed. */
#ifndef FW_BASE_BARRIER_H
#define FW_BASE_BARRIER_H

#include "base/lock.h"

/* Zero-initialise it. Every field is written under the lock. */
typedef struct fw_barrier {
    fw_lock lock;
    FW_ATOMIC(uint64_t) started, finished;
    FW_ATOMIC(bool) is_broken; /* the kernel refused the last one, as under a late seccomp filter */
    fw_instant rested_at;
} fw_barrier;

/* The light half; or a full fence, if there is no heavy barrier. */
static inline void fw_light_barrier_for(const fw_barrier *barrier) {
    if (barrier)
        fw_light_barrier();
    else
        fw_full_fence();
}

/* Never zero. */
static inline uint64_t fw_barrier_stamp(fw_barrier *barrier) {
    fw_full_fence();
    return fw_load(&barrier->started, FW_RELAXED) + 1;
}

/* The acquire pairs with the release that ends a barrier. */
static inline bool fw_barrier_has_passed(fw_barrier *barrier, uint64_t stamp) {
    return fw_load(&barrier->finished, FW_ACQUIRE) >= stamp;
}

static inline bool fw_barrier_is_broken(fw_barrier *barrier) {
    return fw_load(&barrier->is_broken, FW_RELAXED);
}

/* Lets every earlier stamp pass. */
void fw_barrier_run(fw_barrier *barrier);

/* The same, unless one is running or has only just run. */
void fw_barrier_try(fw_barrier *barrier);

#endif
