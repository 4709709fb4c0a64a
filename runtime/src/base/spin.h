/* The one policy for busy waiting: growing pauses, then yields, for a bounded time. */
#ifndef FW_BASE_SPIN_H
#define FW_BASE_SPIN_H

#include "base/system.h"

/* Zero-initialise it for each wait. */
typedef struct fw_spin {
    fw_instant started, yielded;
    fw_duration elapsed;
    unsigned rounds;
} fw_spin;

/* Waits a little. False, without waiting, once it is time to sleep instead. */
bool fw_spin_again(fw_spin *spin);

/* One round of waiting for a flag that another thread holds for a few instructions. If that takes
 * long the holder has lost its core, perhaps to this thread. */
static inline void fw_await_holder(unsigned round) {
    enum { ROUNDS_OF_PAUSES = 64 };
    if (round < ROUNDS_OF_PAUSES)
        fw_pause(2);
    else
        fw_yield();
}

#endif
