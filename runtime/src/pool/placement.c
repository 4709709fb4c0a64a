#include "pool/placement.h"

#include "base/spin.h"

/* A searcher is about to make room or to fall asleep, and either way to take the job. */
fw_status fw_place_when_full(fw_pool *pool, fw_sender sender, fw_job job) {
    if (pool->scheduler->steal) return FW_REJECTED;
    fw_spin spin = {0};
    bool has_searcher;
    do {
        has_searcher = fw_searchers(fw_load(&pool->idle, FW_SEQ_CST)) > 0;
        if (fw_hand_over(pool, job)) return FW_OK;
        size_t one = 1;
        fw_status status = fw_enqueue(pool, sender, &job, &one);
        if (status != FW_REJECTED) return status;
    } while (has_searcher && fw_spin_again(&spin));
    return fw_grow(pool, job);
}

fw_status fw_place_at_once(fw_pool *pool, fw_sender sender, fw_job job) {
    size_t one = 1;
    fw_status status = fw_enqueue(pool, sender, &job, &one);
    if (status != FW_REJECTED || pool->scheduler->steal) return status;
    return fw_hand_over(pool, job) ? FW_OK : fw_grow(pool, job);
}
