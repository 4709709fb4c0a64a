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

/* Ends every offer of a seat, so that the numbers are true; see loans.h. */
void fw_loans_recall(fw_pool *pool);

static inline void fw_permits_lock(fw_pool *pool) {
    fw_lock_acquire(&pool->threads.lock);
    if (pool->threads.offers) fw_loans_recall(pool);
}

static inline bool fw_permits_try_lock(fw_pool *pool) {
    fw_lock *lock = &pool->threads.lock;
    if (fw_load(&lock->state, FW_RELAXED) != FW_UNLOCKED || !fw_lock_try(lock)) return false;
    if (pool->threads.offers) fw_loans_recall(pool);
    return true;
}

/* Publishes what follows from the numbers, with a change in the count of searchers. True if a
 * producer may have woken nobody that it now would: the caller must take a last look. */
bool fw_permits_publish(fw_pool *pool, int searchers_change);

static inline bool fw_permits_unlock(fw_pool *pool, int searchers_change) {
    bool needs_look = fw_permits_publish(pool, searchers_change);
    fw_lock_release(&pool->threads.lock);
    return needs_look;
}

/* It also ends a displacement. */
void fw_seat_set_state(fw_seat *seat, fw_seat_state state);

/* For a thread that has woken; needs no lock. Returns the last seat to wake on its CPU, or NULL. */
fw_seat *fw_seat_note_cpu(fw_seat *seat);

/* For a thread that has stopped blocking. True if it has woken on the CPU of a running worker, and
 * taken that worker's permit. The worker is then *displaced*, and steps aside after its task. If
 * another did so instead, its CPU would be idle while these two shared one. */
bool fw_seat_displace(fw_seat *resumed);

/* Negative if there is a surplus. */
int fw_permits_free(fw_pool *pool);

/* The most seats that may be occupied at once. */
static inline int fw_seat_limit(const fw_pool *pool) {
    return pool->threads.permits + pool->options.max_spares;
}

#endif
