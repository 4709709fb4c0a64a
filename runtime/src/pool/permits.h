/* Permits: how many threads may run tasks at once.
 *
 * A worker needs a permit while it is awake. One that sleeps or blocks gives its permit up, and the
 * next producer of work passes it to a sleeping thread, or else to a new one: a spare. One that
 * stops blocking takes a permit whether or not one is free, and some worker then steps aside
 * between tasks. Everything here needs the threads' lock. */
#ifndef FW_POOL_PERMITS_H
#define FW_POOL_PERMITS_H

#include "pool/pool.h"

/* The units of a pool's `idle` word. */
enum { FW_ONE_SEARCHER = 1, FW_ONE_WAKEABLE = 1 << 16 };

/* How many pools of the process have a shortage. */
extern FW_ATOMIC(int) fw_short_pools;

static inline void fw_permits_lock(fw_pool *pool) {
    fw_lock_acquire(&pool->threads.lock);
}

/* Publishes what follows from the numbers, with a change in the count of searchers, and unlocks.
 * True if a producer may have woken nobody that it now would: the caller must take a last look. */
bool fw_permits_unlock(fw_pool *pool, int searchers_change);

void fw_seat_set_state(fw_seat *seat, fw_seat_state state);

/* Negative if there is a surplus. */
int fw_permits_free(fw_pool *pool);

/* The most seats that may be occupied at once. */
static inline int fw_seat_limit(const fw_pool *pool) {
    return pool->threads.permits + pool->options.max_spares;
}

#endif
