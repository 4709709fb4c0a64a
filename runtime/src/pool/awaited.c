#include "pool/awaited.h"

#include "pool/sleep.h"

enum { BY_ANY_TASK = 1, BY_OWN_TASK };

/* A pool with plain blocking keeps its order. A timed wait that is repeated adds nothing. */
void fw_pool_prefer(fw_pool *pool, fw_work *work, fw_instant since) {
    uint8_t preference = since ? BY_OWN_TASK : BY_ANY_TASK;
    fw_permits_lock(pool);
    bool is_preferred = pool->options.plain_blocking == FW_OFF && preference > work->preference &&
                        fw_item_heap_push(&pool->threads.awaited, &work, -since);
    if (is_preferred) work->preference = preference;
    fw_permits_unlock(pool, 0);
    if (is_preferred)
        fw_notify(pool);
    else
        work->type->end_preference(work, false);
}

/* In a shortage no thread is left to steal it, so its waiter must hear of it. A waiter that causes
 * one and then misses the work has locked the future or the group before the caller did. */
bool fw_pool_prefers_own(const fw_pool *pool) {
    return fw_seat_in(pool) && pool->scheduler->steal &&
           fw_load(&pool->threads.shortage, FW_RELAXED) == FW_NO_SHORTAGE;
}

bool fw_pool_takes_newest(const fw_pool *pool) {
    return pool->scheduler->takes_newest;
}

fw_work *fw_awaited_take(fw_pool *pool, bool *runs) {
    fw_threads *threads = &pool->threads;
    fw_work *work = NULL;
    fw_permits_lock(pool);
    if (threads->awaited.by_key.count > 0) {
        *runs = fw_item_heap_first_key(&threads->awaited) != 0 ||
                threads->in_state[FW_SEAT_BLOCKED] + threads->in_state[FW_SEAT_BLOCKED_TIMED] > 0;
        __builtin_memcpy(&work, fw_item_heap_first(&threads->awaited), sizeof(fw_work *));
        fw_item_heap_drop_first(&threads->awaited);
        work->preference = 0;
    }
    fw_permits_unlock(pool, 0);
    return work;
}

void fw_awaited_free(fw_pool *pool) {
    bool runs;
    for (fw_work *work; (work = fw_awaited_take(pool, &runs));)
        work->type->end_preference(work, false);
    fw_item_heap_free(&pool->threads.awaited);
}
