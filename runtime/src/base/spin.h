/* The one policy for busy waiting: growing pauses, then yields, for a bounded time. */
#ifndef FW_BASE_SPIN_H
#define FW_BASE_SPIN_H

#include "base/system.h"

/* Zero-initialise it for each wait. */
typedef struct fw_spin {
    fw_instant started, yielded;
    fw_duration elapsed;
    unsigned rounds;
    bool is_brief;
} fw_spin;

/* A sleep and its wake cost 5 to 40 us, so spinning much longer than that cannot pay. */
#define FW_DEFAULT_SPIN (50 * FW_MICROSECOND)

/* Waits a little. False, without waiting, once it is time to sleep instead: after `limit`, or much
 * sooner if spinning is unlikely to pay. */
bool fw_spin_within(fw_spin *spin, fw_duration limit);

static inline bool fw_spin_again(fw_spin *spin) {
    return fw_spin_within(spin, FW_DEFAULT_SPIN);
}

/* After a sleep, so that the next spin knows whether a longer one would have paid. */
void fw_spin_note_wake(void);

/* One round of waiting for a flag that another thread holds for a few instructions. If that takes
 * long the holder has lost its core, perhaps to this thread. */
void fw_await_holder(unsigned round);

#endif
