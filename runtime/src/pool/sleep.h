/* Who searches for work, who sleeps, and who wakes them. docs/internals.md has the argument.
 *
 * A pool's `idle` word counts its searchers, and the threads that are wakeable: asleep or yet to be
 * started, with a permit free for each. A producer publishes work and then reads the word; a worker
 * changes the word and then takes a last look for work. Both are sequentially consistent, so one of
 * them sees the other. */
#ifndef FW_POOL_SLEEP_H
#define FW_POOL_SLEEP_H

#include "pool/permits.h"

static inline uint32_t fw_searchers(uint32_t idle) {
    return idle % FW_ONE_WAKEABLE;
}

/* A hint. */
static inline unsigned fw_wakeable(fw_pool *pool) {
    return fw_load(&pool->idle, FW_RELAXED) / FW_ONE_WAKEABLE;
}

static inline bool fw_needs_wake(fw_pool *pool) {
    uint32_t idle = fw_load(&pool->idle, FW_SEQ_CST);
    return idle >= FW_ONE_WAKEABLE && fw_searchers(idle) == 0;
}

void fw_wake_searcher(fw_pool *pool);

/* After publishing work with a sequentially consistent store, or a fence. */
static inline void fw_notify(fw_pool *pool) {
    uint32_t idle = fw_load(&pool->idle, FW_SEQ_CST);
    if (__builtin_expect(idle >= FW_ONE_WAKEABLE, false) &&
        (fw_searchers(idle) == 0 || fw_load(&pool->waking, FW_RELAXED) > 0))
        fw_wake_searcher(pool);
}

/* For a thread that has been woken. */
void fw_note_awake(fw_seat *seat);

/* Wakes a thread to run `job`; false if none is wakeable. */
bool fw_hand_over(fw_pool *pool, fw_job job);

/* The same, with a permit more. FW_REJECTED at max_threads. */
fw_status fw_grow(fw_pool *pool, fw_job job);

/* For a worker that is searching, at the start and now and then: counts it as a searcher if that is
 * of use to producers. */
void fw_search_announce(fw_seat *seat, fw_duration searched);

/* Whether this searcher should leave stealing to others, because it is counted and they are not and
 * have nothing to do. If it stopped searching it might have to wake a sleeper, for nothing. */
bool fw_stands_by(fw_seat *seat);

/* For a counted searcher that has found work. It passes the search on if there may be more. */
void fw_search_end(fw_seat *seat, bool has_fork);

/* Wakes a searcher if there is work that nobody is looking for. If there is none, forks made later
 * are sure to notify. */
void fw_take_last_look(fw_pool *pool);

/* Gives the seat back, and takes any last look. Its thread then parks on the seat's parker. */
void fw_lie_down(fw_seat *seat);

/* The same, if the pool still has a surplus. */
bool fw_step_aside(fw_seat *seat);

/* For a holder that leaves its seat for a while: other workers take what it holds before they take
 * new work. */
void fw_leave_unattended(fw_seat *seat);

#endif
