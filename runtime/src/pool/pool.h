/* The pool's state, shared by the files of this folder and by nothing else. */
#ifndef FW_POOL_POOL_H
#define FW_POOL_POOL_H

#include "base/thread.h"
#include "pool/service.h"
#include "pool/sleep.h"
#include "schedulers/adaptive.h"
#include "schedulers/scheduler.h"

/* Where submissions are booked: one for each seat, and a few for outside threads. Every submission
 * is opened once and closed once, perhaps at another desk. Counts only grow, each has one writer at
 * a time, and the pool is idle when the sums are equal. */
typedef struct fw_desk {
    FW_ALIGNED(FW_CACHE_LINE) fw_lock lock; /* outside desks only; also guards the desk's lane */
    fw_station *station;                    /* of the seat, or NULL */
    unsigned lane;
    FW_ATOMIC(uint64_t) opened;
    FW_ATOMIC(uint64_t) completed, discarded, abandoned; /* the three ways to close */
    FW_ATOMIC(uint64_t) rejected;
} fw_desk;

/* The right to run tasks. It is held by its own thread, or by a borrower while that thread sleeps.
 * Seats outlive their threads, so thieves never meet freed memory. */
typedef struct fw_seat {
    fw_station station;
    fw_desk desk;

    /* Constant. */
    fw_pool *pool;
    int index;
    uint16_t *victims; /* the first `threads` seats, nearest first; or NULL */

    /* The holder's. */
    FW_ATOMIC(uint64_t) active, steals, parks, lock_waits, forks_recorded;
    unsigned takes;
    int patrolled;
    uint64_t patrolled_completed;
    unsigned blocking_depth;
    unsigned tiny_steals; /* in a row */
    fw_cooldown steal_rest;
    unsigned victim_seed;
    fw_adaptive adaptive;

    FW_ALIGNED(FW_CACHE_LINE) fw_sleeper sleeper;
    fw_parker join_parker;
    FW_ATOMIC(bool) is_join_parked; /* written by the holder */

    /* Under the crew's lock. */
    bool has_thread;
    bool is_in_reserve;
    fw_link reserve_link;
} fw_seat;

/* The threads. Written under the lock. */
typedef struct fw_crew {
    FW_ALIGNED(FW_CACHE_LINE) fw_lock lock;
    int core, most;
    int allowed;  /* how many may run tasks at once: from core to most */
    int enlisted; /* threads that are not in reserve */
    int blocked, stalled;
    int alive, peak;
    int starting; /* first threads whose start hook has not ended */
    fw_list reserve;
    fw_list watchers; /* waiting for `starting` or `alive` to reach zero */
    bool has_retired;
    fw_thread retired; /* the last thread to exit; the next one joins it */
    FW_ATOMIC(int) index_limit;
    FW_ATOMIC(bool) is_above_core, can_grow;
} fw_crew;

/* Accepted work that the scheduler has no room for, and runs that found no seat. */
typedef struct fw_overflow {
    FW_ALIGNED(FW_CACHE_LINE) fw_lock lock;
    fw_work *first, *last;
    FW_ATOMIC(size_t) size;
} fw_overflow;

typedef enum fw_phase { FW_RUNNING, FW_DRAINING, FW_STOPPING } fw_phase;

struct fw_pool {
    /* Constant. */
    fw_pool_options options;
    char name[16];
    unsigned generation;
    const fw_scheduler_table *scheduler;
    fw_queues *queues;
    fw_desk *outside_desks;
    unsigned lane_count;
    bool has_barrier;
    bool can_block; /* a submitter may wait for room */
    fw_scope scope;
    void (*work)(fw_seat *seat); /* the loop that its threads run */

    /* Rarely written. */
    FW_ATOMIC(fw_phase) phase;        /* under `lock` */
    fw_stop stop;                     /* requested by shutdown-now */
    FW_ATOMIC(bool) has_surplus;      /* under the crew's lock: a thread should step aside */
    FW_ATOMIC(bool) is_dismissing;    /* under the crew's lock: all should exit */
    FW_ATOMIC(bool) is_seat_wanted;   /* a hint: the first seat should sleep, not search */
    FW_ATOMIC(int) seat_count;        /* under the crew's lock; its release publishes the seats */
    FW_ATOMIC(int) idle_waiter_count; /* under `lock` */
    FW_ATOMIC(bool) has_room_waiters; /* under `lock` */
    FW_ATOMIC(fw_service *) services; /* under `lock` */

    fw_idle idle;
    fw_crew crew;
    fw_overflow overflow;
    FW_ALIGNED(FW_CACHE_LINE) fw_barrier barrier;

    FW_ALIGNED(FW_CACHE_LINE) fw_lock lock; /* taken after a desk's, never before */
    bool is_sealed;                         /* shut down, and no desk can have missed it */
    fw_list idle_waiters, room_waiters;
    uint64_t room_round; /* grows each time that the room waiters are woken */

    fw_seat *seats[2 * FW_MAX_THREADS]; /* workers and spares */
};

typedef struct fw_visitor {
    fw_seat *seat;   /* held by this thread, or NULL */
    fw_pool *served; /* the pool whose task it runs without a seat, as the caller; or NULL */
    unsigned number; /* picks its outside desk; 0 until it needs one */
} fw_visitor;

extern FW_THREAD_LOCAL fw_visitor fw_this_thread;

static inline fw_status fw_check(const fw_pool *pool) {
    return !pool ? FW_NULL_ARGUMENT : pool->generation != fw_generation ? FW_INHERITED : FW_OK;
}

static inline fw_seat *fw_seat_in(const fw_pool *pool) {
    fw_seat *seat = fw_this_thread.seat;
    return seat && seat->pool == pool ? seat : NULL;
}

static inline int fw_seat_count(fw_pool *pool) {
    return fw_load(&pool->seat_count, FW_ACQUIRE);
}

static inline fw_seat *fw_seat_of(fw_fork_stack *stack) {
    return FW_CONTAINER_OF(stack, fw_seat, station.forks);
}

static inline void fw_report_activity(fw_seat *seat, fw_activity activity) {
    const fw_pool_options *options = &seat->pool->options;
    if (options->on_activity) options->on_activity(options->context, seat->index, activity);
}

#endif
