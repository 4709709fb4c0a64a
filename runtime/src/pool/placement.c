#include "pool/placement.h"

#include "base/spin.h"

/* On central an idle worker takes a job directly, so that it does not count against the capacity.
 */
static bool hands_over_first(fw_pool *pool) {
    return !pool->scheduler->steal && fw_needs_wake(pool) &&
           pool->scheduler->size(pool->queues) == 0 && !(fw_attention(pool) & FW_HAS_READY);
}

static fw_status enqueue(fw_pool *pool, fw_sender sender, const fw_job *jobs, size_t *count) {
    fw_status status = pool->scheduler->push(pool->queues, sender, jobs, count);
    if (*count > 0) fw_notify(pool);
    return status;
}

/* A searcher is about to make room or to fall asleep, and either way to take the job. */
static fw_status place_when_full(fw_pool *pool, fw_sender sender, fw_job job) {
    if (pool->scheduler->steal) return FW_REJECTED;
    fw_spin spin = {0};
    bool has_searcher;
    do {
        has_searcher = fw_searchers(fw_load(&pool->idle, FW_SEQ_CST)) > 0;
        if (fw_hand_over(pool, job)) return FW_OK;
        size_t one = 1;
        fw_status status = enqueue(pool, sender, &job, &one);
        if (status != FW_REJECTED) return status;
    } while (has_searcher && fw_spin_again(&spin));
    return fw_grow(pool, job);
}

fw_status fw_place(fw_pool *pool, fw_sender sender, const fw_job *jobs, size_t *count) {
    size_t wanted = *count;
    fw_status status = FW_OK;
    for (*count = 0; status == FW_OK && *count < wanted;) {
        size_t placed = 1;
        if (!hands_over_first(pool) || !fw_hand_over(pool, jobs[*count])) {
            placed = wanted - *count;
            status = enqueue(pool, sender, jobs + *count, &placed);
        }
        *count += placed;
        if (status != FW_REJECTED) continue;
        status = place_when_full(pool, sender, jobs[*count]);
        *count += status == FW_OK;
    }
    return status;
}

fw_status fw_place_at_once(fw_pool *pool, fw_sender sender, fw_job job) {
    size_t one = 1;
    fw_status status = enqueue(pool, sender, &job, &one);
    if (status != FW_REJECTED || pool->scheduler->steal) return status;
    return fw_hand_over(pool, job) ? FW_OK : fw_grow(pool, job);
}
