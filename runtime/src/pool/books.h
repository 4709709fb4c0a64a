/* Booking submissions in and out, and telling from the books when the pool is idle. */
#ifndef FW_POOL_BOOKS_H
#define FW_POOL_BOOKS_H

#include "pool/pool.h"

unsigned fw_number_this_thread(void);

/* The calling worker's desk, or a locked outside one. Destruction passes every lock, so the pool
 * stays alive until fw_desk_leave. */
static inline fw_desk *fw_desk_enter(fw_pool *pool) {
    fw_seat *seat = fw_seat_in(pool);
    if (seat) return &seat->desk;
    unsigned number = fw_this_thread.number ? fw_this_thread.number : fw_number_this_thread();
    fw_desk *desk = &pool->outside_desks[number & (pool->lane_count - 1)];
    fw_lock_acquire(&desk->lock);
    return desk;
}

static inline void fw_desk_leave(fw_desk *desk) {
    if (!desk->station) fw_lock_release(&desk->lock);
}

/* After shutdown only the pool's own tasks may submit, and after shutdown-now nobody. */
static inline bool fw_desk_is_open(fw_pool *pool, const fw_desk *desk) {
    fw_phase phase = fw_load(&pool->phase, FW_RELAXED);
    return phase == FW_RUNNING ||
           (phase == FW_DRAINING && (desk->station || fw_this_thread.served == pool));
}

typedef enum fw_ending { FW_COMPLETED, FW_ENDED_UNRUN, FW_ABANDONED } fw_ending;

/* Closes submissions at the caller's desk. A worker's reach the idle waiters when it runs dry. */
void fw_desk_close(fw_pool *pool, fw_desk *desk, fw_ending ending, size_t count);

/* The same, for a caller that is not at a desk. It may be the caller's last touch of the pool. */
void fw_books_close(fw_pool *pool, fw_ending ending);

/* Waits until every outside thread that was at a desk has left it. */
void fw_books_pass_desks(fw_pool *pool);

/* Wakes the idle waiters if there are any and the books balance. */
void fw_books_check(fw_pool *pool);

/* With `sealed`, waits for shutdown as well. */
fw_status fw_books_await_balance(fw_pool *pool, bool sealed, fw_instant deadline);

/* Desks are numbered from 0 until this returns NULL. */
fw_desk *fw_desk_at(fw_pool *pool, unsigned number);

#endif
