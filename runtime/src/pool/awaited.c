#include "pool/awaited.h"

#include "pool/sleep.h"

enum { BY_ANY_TASK = 1, BY_OWN_TASK };
enum { MOST_REARRANGED = 32 };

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

/* The jobs that came after the awaited one go to the thieves' end, newest first. */
static void rearrange(fw_deque *own, const fw_work *awaited) {
    fw_job taken[MOST_REARRANGED], arranged[MOST_REARRANGED];
    size_t count = fw_deque_take(own, taken, MOST_REARRANGED), later = 0;
    for (; later < count && fw_work_of(taken[count - 1 - later]) != awaited; later++)
        arranged[later] = taken[count - 1 - later];
    for (size_t i = later; i < count; i++) arranged[i] = taken[i - later];
    fw_deque_push_into_room(own, arranged, count);
}

/* Otherwise a thief would always be running the very job that the task needs next, and the two
 * would take turns. Where the oldest job must go first, a spare takes the task's place instead. */
void fw_pool_keep_oldest(fw_pool *pool, fw_work *awaited, bool is_running) {
    fw_seat *seat = fw_seat_in(pool);
    if (!seat || !pool->scheduler->takes_newest) return;
    if (!is_running && (!fw_this_scope || seat->waits_in_order != fw_this_scope)) return;
    fw_deque *own = &seat->queues.local;
    size_t size = fw_deque_size(own);
    if (size < 2 || fw_deque_is_newest(own, fw_job_of(awaited)) ||
        (size > MOST_REARRANGED && !is_running) || !fw_deque_reserve(own, MOST_REARRANGED))
        return;
    seat->waits_in_order = fw_this_scope;
    rearrange(own, awaited);
    fw_notify(pool);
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
