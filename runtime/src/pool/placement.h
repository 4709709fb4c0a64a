/* Placing jobs that are counted as open: with an idle worker, else in the queue, else with a new
 * thread. FW_REJECTED if none has room. */
#ifndef FW_POOL_PLACEMENT_H
#define FW_POOL_PLACEMENT_H

#include "pool/sleep.h"

static inline fw_sender fw_sender_at(const fw_counters *counters, int priority) {
    return (fw_sender){counters->worker, priority, counters->injector};
}

/* On central an idle worker takes a job directly, so that it does not count against the capacity.
 */
static inline bool fw_hands_over_first(fw_pool *pool) {
    return !pool->scheduler->steal && fw_needs_wake(pool) &&
           pool->scheduler->size(pool->queues) == 0 && !(fw_attention(pool) & FW_HAS_READY);
}

static inline fw_status fw_enqueue(fw_pool *pool, fw_sender sender, const fw_job *jobs,
                                   size_t *count) {
    fw_status status = pool->scheduler->push(pool->queues, sender, jobs, count);
    if (*count > 0) fw_notify(pool);
    return status;
}

fw_status fw_place_when_full(fw_pool *pool, fw_sender sender, fw_job job);

/* Leaves the number placed in *count. */
static inline fw_status fw_place(fw_pool *pool, fw_sender sender, const fw_job *jobs,
                                 size_t *count) {
    size_t wanted = *count;
    fw_status status = FW_OK;
    for (*count = 0; status == FW_OK && *count < wanted;) {
        size_t placed = 1;
        if (!fw_hands_over_first(pool) || !fw_hand_over(pool, jobs[*count])) {
            placed = wanted - *count;
            status = fw_enqueue(pool, sender, jobs + *count, &placed);
        }
        *count += placed;
        if (status != FW_REJECTED) continue;
        status = fw_place_when_full(pool, sender, jobs[*count]);
        *count += status == FW_OK;
    }
    return status;
}

/* For a caller that holds a lock which workers need: it does not wait for a searcher. */
fw_status fw_place_at_once(fw_pool *pool, fw_sender sender, fw_job job);

#endif
