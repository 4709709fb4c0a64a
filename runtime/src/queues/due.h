/* When a delayed item or a timer comes due. */
#ifndef FW_QUEUES_DUE_H
#define FW_QUEUES_DUE_H

#include "base/system.h"

/* Unlike fw_deadline it reads the clock for no delay too, or that item would pass older ones. */
static inline fw_instant fw_due_after(fw_duration delay) {
    return delay > 0 ? fw_deadline(delay) : fw_now();
}

#endif
