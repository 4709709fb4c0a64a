/* Placing jobs that are counted as open: with an idle worker, else in the queue, else with a new
 * thread. FW_REJECTED if none has room. */
#ifndef FW_POOL_PLACEMENT_H
#define FW_POOL_PLACEMENT_H

#include "pool/sleep.h"

static inline fw_sender fw_sender_at(const fw_counters *counters, int priority) {
    return (fw_sender){counters->worker, counters->injector, priority};
}

/* Leaves the number placed in *count. */
fw_status fw_place(fw_pool *pool, fw_sender sender, const fw_job *jobs, size_t *count);

/* For a caller that holds a lock which workers need: it does not wait for a searcher. */
fw_status fw_place_at_once(fw_pool *pool, fw_sender sender, fw_job job);

#endif
