#include "pool/counters.h"

#include "pool/permits.h"

unsigned fw_number_this_thread(void) {
    static FW_ATOMIC(unsigned) last_number;
    return fw_this_thread.number = fw_fetch_add(&last_number, 1, FW_RELAXED) + 1;
}

fw_counters *fw_counters_at(fw_pool *pool, unsigned number) {
    if (number < pool->injector_count) return &pool->outside_counters[number];
    number -= pool->injector_count;
    return number < (unsigned)fw_seat_count(pool) ? &pool->seats[number]->counters : NULL;
}

void fw_counters_close(fw_pool *pool, fw_counters *counters, fw_ending ending) {
    fw_count(ending == FW_COMPLETED     ? &counters->completed
             : ending == FW_ENDED_UNRUN ? &counters->discarded
                                        : &counters->abandoned,
             1);
    if (!counters->worker) fw_quiescence_check(pool);
}

void fw_counters_pass_all(fw_pool *pool) {
    for (unsigned injector = 0; injector < pool->injector_count; injector++) {
        fw_lock_acquire(&pool->outside_counters[injector].lock);
        fw_lock_release(&pool->outside_counters[injector].lock);
    }
}

/* Closings are read first, and acquired, so each one's opening is in the second sum. Equal sums
 * then mean that nothing was open in between. */
static bool is_balanced(fw_pool *pool) {
    uint64_t closed = 0, opened = 0;
    fw_counters *counters;
    for (unsigned number = 0; (counters = fw_counters_at(pool, number)); number++)
        closed += fw_load(&counters->completed, FW_ACQUIRE) +
                  fw_load(&counters->discarded, FW_ACQUIRE) +
                  fw_load(&counters->abandoned, FW_ACQUIRE);
    for (unsigned number = 0; (counters = fw_counters_at(pool, number)); number++)
        opened += fw_load(&counters->opened, FW_ACQUIRE);
    return closed == opened + fw_load(&pool->threads.recalled, FW_ACQUIRE);
}

/* The fence pairs with the one in fw_quiescence_await, and with other closers'. */
void fw_quiescence_check(fw_pool *pool) {
    fw_full_fence();
    if (fw_load(&pool->idle_waiter_count, FW_RELAXED) == 0 || !is_balanced(pool)) return;
    fw_lock_acquire(&pool->lock);
    fw_wake_all(&pool->idle_waiters);
    fw_lock_release(&pool->lock);
}

fw_status fw_quiescence_await(fw_pool *pool, bool sealed, fw_instant deadline) {
    fw_permits_lock(pool); /* which recalls the loans that no counter shows */
    fw_lock_release(&pool->threads.lock);
    fw_lock_acquire(&pool->lock);
    fw_fetch_add(&pool->idle_waiter_count, 1, FW_RELAXED);
    fw_full_fence();
    fw_status status = FW_OK;
    while (status == FW_OK && ((sealed && !pool->is_sealed) || !is_balanced(pool)))
        status = fw_wait_in(&pool->idle_waiters, &pool->lock, deadline);
    fw_fetch_sub(&pool->idle_waiter_count, 1, FW_RELAXED);
    fw_lock_release(&pool->lock);
    return status;
}

static fw_status wait_from_outside(fw_pool *pool, bool sealed, fw_duration timeout) {
    fw_status status = fw_pool_check_outside(pool);
    return status == FW_OK ? fw_quiescence_await(pool, sealed, fw_deadline(timeout)) : status;
}

fw_status fw_pool_wait_idle(fw_pool *pool, fw_duration timeout) {
    return wait_from_outside(pool, false, timeout);
}

fw_status fw_pool_await_termination(fw_pool *pool, fw_duration timeout) {
    return wait_from_outside(pool, true, timeout);
}
