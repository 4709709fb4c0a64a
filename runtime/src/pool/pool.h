/* The pool's state, shared by the files of this folder and by nothing else. */
#ifndef FW_POOL_POOL_H
#define FW_POOL_POOL_H

#include "base/callback.h"
#include "base/inheritance.h"
#include "base/pinning.h"
#include "base/slab.h"
#include "base/thread.h"
#include "pool/service.h"
#include "queues/item_heap.h"
#include "schedulers/announcing.h"

/* Submission counters: one set for each seat, and a few for outside threads. Every submission is
 * opened once and closed once, perhaps in another set. Counts only grow, each has one writer at a
 * time, and the pool is idle when the sums are equal. */
typedef struct fw_counters {
    FW_ALIGNED(FW_CACHE_LINE) fw_lock lock; /* outside sets only; also guards the set's injector */
    fw_worker_queues *worker;               /* of the seat, or NULL */
    unsigned injector;
    FW_ATOMIC(uint64_t) opened;
    FW_ATOMIC(uint64_t) completed, discarded, abandoned; /* the three ways to close */
    FW_ATOMIC(uint64_t) rejected;
    FW_ATOMIC(int64_t) stale; /* towards the next sweep */
} fw_counters;

/* What a seat's holder is doing, as far as the number of running threads is concerned. */
typedef enum fw_seat_state {
    FW_SEAT_IDLE,          /* it has no holder, or its thread sleeps for want of work */
    FW_SEAT_RUNNING,       /* on a permit */
    FW_SEAT_WAITING,       /* on a permit, in a wait that gets no spare: plain blocking */
    FW_SEAT_GUEST,         /* an outside caller runs without a permit */
    FW_SEAT_BLOCKED,       /* it has given its permit up */
    FW_SEAT_BLOCKED_TIMED, /* the same, in a timed wait for the pool's own work */
    FW_SEAT_STATES
} fw_seat_state;

typedef struct fw_workshare fw_workshare;

/* See loans.h. */
typedef enum fw_loan { FW_NOT_OFFERED, FW_OFFERED, FW_TAKEN } fw_loan;
enum { FW_OFFERS = 64 };

/* The right to run tasks. It is held by its own thread, or lent to an outside caller while it has
 * none awake. Seats outlive their threads, so thieves never meet freed memory. */
struct fw_seat {
    fw_worker_queues queues;
    fw_counters counters;

    /* Constant. */
    fw_pool *pool;
    fw_fork_calls forks; /* the scheduler's, two loads nearer */
    int index;
    uint16_t *victims;                    /* the first `threads` seats, nearest first; or NULL */
    FW_ATOMIC(fw_workshare *) workshares; /* a list that only grows */

    /* The holder's. */
    FW_ALIGNED(FW_CACHE_LINE) FW_ATOMIC(uint64_t) active, steals, parks, lock_waits, forks_recorded;
    FW_ATOMIC(uint64_t) unseen_runs; /* completed on a loan that was never recalled */
    FW_ATOMIC(fw_loan) loan;         /* also written under the threads' lock */
    bool is_held_by_caller;
    bool has_helped; /* with a loop, just now */
    fw_stopwatch loop_ended;
    fw_duration loop_toll;     /* what sharing a loop has cost lately */
    fw_duration unshared_work; /* of its latest loops, for want of workers that are awake */
    unsigned takes, urgent_takes;
    struct fw_patrol {
        unsigned due, takes; /* at which take, and how many after the last */
        unsigned count;
        fw_stopwatch since;
        int seat;
        uint64_t completed; /* by that seat, at the last look */
    } patrol;
    unsigned blocking_depth, wait_depth;
    bool is_wait_timed;
    size_t helping_joins; /* on the holder's stack */
    unsigned tiny_steals; /* in a row */
    fw_cooldown steal_rest;
    uint32_t random;
    fw_seat *last_victim;
    uint64_t closed_at_check;       /* its submissions closed, when it last looked for quiescence */
    const fw_scope *waits_in_order; /* of the last task found to wait for its oldest submission */
    fw_slab_cache slabs;

    FW_ALIGNED(FW_CACHE_LINE) fw_parker parker;
    bool is_searching; /* counted as a searcher; a waker sets it, and otherwise the holder */
    bool was_woken;    /* the same; and it has found no work since */
    fw_job first_job;  /* a waker sets it */
    fw_parker join_parker;
    FW_ATOMIC(bool) is_join_parked; /* set by the holder; whoever wakes it clears it */
    FW_ATOMIC(bool) is_unattended;  /* its holder has left work behind */
    FW_ATOMIC(bool) is_displaced;   /* see permits.h; written under the threads' lock */

    /* Under the threads' lock. */
    fw_seat_state state;
    bool has_thread, is_lent, is_guest, is_listed;
    fw_link link; /* among the sleepers */
};

/* Whether the pool could use a thread that it cannot get. */
typedef enum fw_shortage { FW_NO_SHORTAGE, FW_TOO_FEW_RUN, FW_NONE_RUNS } fw_shortage;

/* Written under the lock. */
typedef struct fw_threads {
    FW_ALIGNED(FW_CACHE_LINE) fw_lock lock;
    FW_ATOMIC(int) core;
    int most;
    int permits; /* how many may run tasks at once: from core to most */
    int in_state[FW_SEAT_STATES];
    int displaced; /* of the running seats */
    int occupied;  /* seats that have a thread, or are lent */
    int callers;   /* outside callers that took a permit */
    int asleep;
    fw_list sleepers; /* woken from the end, where caches are warmest */
    int wakeable;     /* as last published */
    unsigned attention;
    uint64_t offers;              /* a bit for each of the pool's `offered` that is in force */
    FW_ATOMIC(uint64_t) recalled; /* loans that were taken, each of which is an open submission */
    fw_item_heap awaited;         /* see awaited.h */
    bool has_start_failed, is_stopping;
    int alive, peak;
    int starting;     /* first threads whose start hook has not ended */
    fw_list watchers; /* waiting for `starting` or `alive` to reach zero */
    bool has_retired;
    fw_thread retired; /* the last thread to exit; the next one joins it */
    FW_ATOMIC(int) index_limit;
    FW_ATOMIC(bool) can_grow;
    FW_ATOMIC(fw_shortage) shortage;
} fw_threads;

typedef struct fw_line {
    fw_list entries;
    FW_ATOMIC(size_t) size;
} fw_line;

/* See line.h. Written under the lock. */
typedef struct fw_lines {
    FW_ALIGNED(FW_CACHE_LINE) fw_lock lock;
    fw_line of[FW_LINES];
} fw_lines;

typedef enum fw_phase { FW_RUNNING, FW_DRAINING, FW_STOPPING } fw_phase;

/* What a worker must see to before it takes its next job. */
enum {
    FW_HAS_SURPLUS = 1, /* more threads run than there are permits */
    FW_MUST_EXIT = 2,
    FW_HAS_AWAITED = 4,
    FW_HAS_READY = 8, /* the line for a worker is not empty */
    FW_HAS_UNATTENDED = 16,
    FW_ONLY_AWAITED = 32, /* the spares that are kept for awaited work are in use */
    FW_HAS_DISPLACED = 64
};

enum { FW_CPU_SLOTS = 256 }; /* CPUs beyond this many share them */

struct fw_pool {
    /* Constant. */
    fw_pool_options options;
    char name[16];
    unsigned generation;
    const fw_scheduler_table *scheduler;
    fw_queues *queues;
    fw_counters *outside_counters;
    unsigned injector_count;
    fw_host host;
    fw_duration spin_limit;
    bool is_bounded; /* its queue can be full */
    bool can_block;  /* a submitter may wait for room */
    fw_scope scope;
    void *(*thread_main)(void *seat);
    const void *origin;

    /* Rarely written. */
    FW_ATOMIC(fw_phase) phase; /* under `lock` */
    fw_stop stop;              /* requested by shutdown-now */
    FW_ATOMIC(unsigned) attention;
    FW_ATOMIC(size_t) callers_stack;  /* see stacks.h */
    FW_ATOMIC(bool) is_seat_wanted;   /* a hint: the first seat should sleep, not search */
    FW_ATOMIC(int) seat_count;        /* under the threads' lock; its release publishes the seats */
    FW_ATOMIC(int) idle_waiter_count; /* under `lock` */
    FW_ATOMIC(fw_service *) services; /* under `lock` */
    FW_ATOMIC(fw_instant) shrink_at;  /* when to give memory back; 0 if little is held */
    FW_ATOMIC(bool) is_watched, has_watchdog; /* see watchdog.h */
    FW_ALIGNED(FW_CACHE_LINE) FW_ATOMIC(fw_workshare *) latest_loop;
    FW_ALIGNED(FW_CACHE_LINE) FW_ATOMIC(fw_seat *) offered[FW_OFFERS]; /* under the threads' lock */

    FW_ALIGNED(FW_CACHE_LINE) FW_ATOMIC(uint32_t) idle; /* see sleep.h */
    FW_ATOMIC(int) waking;        /* of its searchers, those that were woken and have yet to run */
    FW_ATOMIC(uint64_t) woken_at; /* a stopwatch: when the last of them was */
    /* A stopwatch: when an uncounted searcher last looked in vain while threads slept. */
    FW_ALIGNED(FW_CACHE_LINE) FW_ATOMIC(uint64_t) searched_at;
    fw_threads threads;
    fw_lines lines;
    FW_ALIGNED(FW_CACHE_LINE) fw_barrier barrier;

    FW_ALIGNED(FW_CACHE_LINE) fw_lock lock; /* taken after that of any counters, never before */
    bool is_sealed;                         /* shut down, and no submitter can have missed it */
    fw_list idle_waiters;
    fw_retry retry;             /* after a thread could not be started */
    fw_inheritance inheritance; /* constant */
    fw_pinning pinning;         /* constant */
    fw_slab_keeper keeper;

    FW_ATOMIC(fw_seat *) woken_on[FW_CPU_SLOTS]; /* a hint: the last seat to wake on each CPU */
    fw_seat *seats[2 * FW_MAX_THREADS];          /* workers and spares */
};

typedef struct fw_thread_state {
    fw_seat *seat;         /* of the innermost visit, or NULL */
    const fw_visit *visit; /* the innermost, or NULL */
    fw_seat *forking;      /* the seat that the thread's guards belong to, or NULL */
    unsigned number;       /* picks its outside counters; 0 until it needs them */
    size_t stack;          /* how deep its tasks may go; 0 until that is needed */
    bool has_successor;    /* it has passed its seat to a thread with a larger stack */
} fw_thread_state;

extern FW_THREAD_LOCAL fw_thread_state fw_this_thread;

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
    return FW_CONTAINER_OF(stack, fw_seat, queues.forks);
}

/* Around a stolen fork or a root, whose own forks go at `top`. The stack has a lineage reserved. */
static inline void fw_task_begin(fw_seat *seat, fw_record *top, const fw_theft *theft,
                                 fw_run_state run) {
    if (seat->forks.begin) seat->forks.begin(&seat->queues, top, theft != NULL);
    fw_lineage_enter(&seat->queues.forks, top, theft, run);
}

static inline void fw_forks_suspend(fw_seat *seat) {
    if (seat->forks.suspend) seat->forks.suspend(&seat->queues);
    fw_announce_next(&seat->queues);
}

static inline void fw_task_end(fw_seat *seat) {
    fw_lineage_leave(&seat->queues.forks);
    if (!fw_load(&seat->queues.forks.lineage, FW_RELAXED) && seat->forks.suspend)
        seat->forks.suspend(&seat->queues);
}

static inline unsigned fw_attention(fw_pool *pool) {
    return fw_load(&pool->attention, FW_RELAXED);
}

static inline void fw_report_activity(fw_seat *seat, fw_activity activity) {
    const fw_pool_options *options = &seat->pool->options;
    if (options->on_activity)
        FW_CALLBACK(options->on_activity(options->context, seat->index, activity));
}

#endif
