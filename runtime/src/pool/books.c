#include "pool/books.h"

unsigned fw_number_this_thread(void) {
    static FW_ATOMIC(unsigned) last_number;
    return fw_this_thread.number = fw_fetch_add(&last_number, 1, FW_RELAXED) + 1;
}

fw_desk *fw_desk_at(fw_pool *pool, unsigned number) {
    if (number < pool->lane_count) return &pool->outside_desks[number];
    number -= pool->lane_count;
    return number < (unsigned)fw_seat_count(pool) ? &pool->seats[number]->desk : NULL;
}

void fw_desk_close(fw_pool *pool, fw_desk *desk, fw_ending ending, size_t count) {
    fw_count(ending == FW_COMPLETED     ? &desk->completed
             : ending == FW_ENDED_UNRUN ? &desk->discarded
                                        : &desk->abandoned,
             count);
    if (!desk->station) fw_books_check(pool);
}

void fw_books_close(fw_pool *pool, fw_ending ending) {
    fw_desk *desk = fw_desk_enter(pool);
    fw_desk_close(pool, desk, ending, 1);
    fw_desk_leave(desk);
}

void fw_books_pass_desks(fw_pool *pool) {
    for (unsigned lane = 0; lane < pool->lane_count; lane++) {
        fw_lock_acquire(&pool->outside_desks[lane].lock);
        fw_lock_release(&pool->outside_desks[lane].lock);
    }
}

/* Closings are read first, and acquired, so each one's opening is in the second sum. Equal sums
 * then mean that nothing was open in between. */
static bool is_balanced(fw_pool *pool) {
    uint64_t closed = 0, opened = 0;
    fw_desk *desk;
    for (unsigned number = 0; (desk = fw_desk_at(pool, number)); number++)
        closed += fw_load(&desk->completed, FW_ACQUIRE) + fw_load(&desk->discarded, FW_ACQUIRE) +
                  fw_load(&desk->abandoned, FW_ACQUIRE);
    for (unsigned number = 0; (desk = fw_desk_at(pool, number)); number++)
        opened += fw_load(&desk->opened, FW_ACQUIRE);
    return closed == opened;
}

/* The fence pairs with the one in fw_books_await_balance, and with other closers'. */
void fw_books_check(fw_pool *pool) {
    fw_full_fence();
    if (fw_load(&pool->idle_waiter_count, FW_RELAXED) == 0 || !is_balanced(pool)) return;
    fw_lock_acquire(&pool->lock);
    fw_wake_all(&pool->idle_waiters);
    fw_lock_release(&pool->lock);
}

fw_status fw_books_await_balance(fw_pool *pool, bool sealed, fw_instant deadline) {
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
    return status == FW_OK ? fw_books_await_balance(pool, sealed, fw_deadline(timeout)) : status;
}

fw_status fw_pool_wait_idle(fw_pool *pool, fw_duration timeout) {
    return wait_from_outside(pool, false, timeout);
}

fw_status fw_pool_await_termination(fw_pool *pool, fw_duration timeout) {
    return wait_from_outside(pool, true, timeout);
}
