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

#endif
