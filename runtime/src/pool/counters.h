/* Counting submissions as they open and close, and telling from that when the pool is quiescent. */
#ifndef FW_POOL_COUNTERS_H
#define FW_POOL_COUNTERS_H

#include "pool/pool.h"

unsigned fw_number_this_thread(void);

static inline unsigned fw_thread_number(void) {
    return fw_this_thread.number ? fw_this_thread.number : fw_number_this_thread();
}

/* The calling worker's counters, or an outside set that it shares. */
static inline fw_counters *fw_counters_of_thread(fw_pool *pool) {
    fw_seat *seat = fw_seat_in(pool);
    if (seat) return &seat->counters;
    return &pool->outside_counters[fw_thread_number() & (pool->injector_count - 1)];
}

/* The same, locked if shared. Destruction passes every lock, so the pool stays alive until
 * fw_counters_leave. */
static inline fw_counters *fw_counters_enter(fw_pool *pool) {
    fw_counters *counters = fw_counters_of_thread(pool);
    if (!counters->worker) fw_lock_acquire(&counters->lock);
    return counters;
}

static inline void fw_counters_leave(fw_counters *counters) {
    if (!counters->worker) fw_lock_release(&counters->lock);
}

/* After shutdown only the pool's own tasks may submit, and after shutdown-now nobody. */
static inline bool fw_counters_is_open(fw_pool *pool, const fw_counters *counters) {
    fw_phase phase = fw_load(&pool->phase, FW_RELAXED);
    return phase == FW_RUNNING ||
           (phase == FW_DRAINING && (counters->worker || fw_visit_to(fw_this_thread.visit, pool)));
}

/* Closes a submission. A worker's reach the idle waiters when it runs dry. */
void fw_counters_close(fw_pool *pool, fw_counters *counters, fw_ending ending);

/* Waits until every outside thread that had entered counters has left them. */
void fw_counters_pass_all(fw_pool *pool);

/* The sets are numbered from 0 until this returns NULL. */
fw_counters *fw_counters_at(fw_pool *pool, unsigned number);

/* Wakes the idle waiters if there are any and no submission is open. */
void fw_quiescence_check(fw_pool *pool);

/* The same for a seat's holder. Adding up all counters is slow, so it does only if it has closed
 * something since it last did. */
static inline void fw_quiescence_check_from(fw_seat *seat) {
    fw_counters *own = &seat->counters;
    uint64_t closed = fw_load(&own->completed, FW_RELAXED) + fw_load(&own->discarded, FW_RELAXED) +
                      fw_load(&own->abandoned, FW_RELAXED);
    if (closed == seat->closed_at_check) return;
    seat->closed_at_check = closed;
    fw_quiescence_check(seat->pool);
}

/* With `sealed`, waits for shutdown as well. */
fw_status fw_quiescence_await(fw_pool *pool, bool sealed, fw_instant deadline);

#endif
