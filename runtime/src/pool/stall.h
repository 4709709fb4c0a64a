/* Stalls: the tasks of the process that sleep, with no timeout, until some pool's work has run.
 *
 * A stalled task counts as blocked, and normally a spare runs what it waits for. When a pool is
 * short of threads, a review goes through the stalls. It hands queued work to a task that depends
 * on it. If pools wait for each other's queued work with all their threads, it hands such work to
 * any task of the work's pool. If every thread that could run some work still waits for ever, it
 * ends a wait for that work with FW_STARVED. docs/internals.md has the argument. */
#ifndef FW_POOL_STALL_H
#define FW_POOL_STALL_H

#include "pool/service.h"

typedef struct fw_stall fw_stall;

typedef enum fw_urgency {
    FW_TOO_FEW_THREADS, /* a task runs what it cannot do without */
    FW_LAST_RESORT,     /* no thread of the pool runs, so any work that may help is worth a try */
    FW_DEADLOCK         /* none ever will, so a task also runs what another one waits for */
} fw_urgency;

typedef struct fw_review {
    fw_urgency urgency;
    fw_list unwanted; /* stale work, which is dropped once the review holds no lock */
    size_t steps;     /* how many waits and futures it has looked at */
} fw_review;

/* The wait with the worst one gets FW_STARVED, since its end is likeliest to free the others. */
typedef enum fw_prospect {
    FW_MAY_END,
    FW_WAITS_FOR_HOPELESS, /* for a task whose own wait is hopeless */
    FW_WAITS_FOR_STARVED,  /* for queued work that no thread will take */
    FW_STARVES_A_POOL,     /* the same, on a thread of another pool that is stuck */
    FW_STARVES_ITSELF      /* the same, on a thread of that work's pool */
} fw_prospect;

/* Claimed work, which the thread must run. */
typedef struct fw_handed {
    fw_work *work;
    void (*run)(fw_work *work);
    bool is_for_another; /* the thread's own wait does not depend on it */
} fw_handed;

/* Both run during a review, on any thread. */
typedef struct fw_stall_type {
    /* Optional. Looks for queued work that fw_stall_runner has a thread for, and is true if it has
     * called fw_stall_hand. */
    bool (*find_work)(fw_stall *stall, fw_review *review);
    fw_prospect (*prospect)(fw_stall *stall, fw_review *review);
} fw_stall_type;

/* On the waiting thread's stack. Set the first two fields, and zero the rest. */
struct fw_stall {
    const fw_stall_type *type; /* NULL for a join */
    fw_record *stolen;         /* what a join waits for */
    fw_handed handed;          /* after the wait */

    /* Under the lock of the list of stalls. */
    fw_link link;
    const fw_visit *visits;
    const fw_scope *scope;
    fw_stack stack;
    fw_parker *parker;
    fw_stop interruption;
    bool is_listed, is_starved;
    bool is_hopeless;     /* during a review: nothing is known that could end the wait */
    const fw_stall *seen; /* during a review: by the search for this stall's work */
};

/* Sleeps as fw_wait_asleep does, and counts as blocked. A wait with a deadline always ends, so it
 * is no stall; `is_for_own_pool` then says whether it is for work of the task's own pool. */
fw_status fw_stall_sleep(fw_stall *stall, fw_parker *parker, fw_instant deadline,
                         bool is_for_own_pool);

/* For a thread whose stall has been handed work, once it has left the wait. */
void fw_stall_run(const fw_handed *handed);

/* After anything that may leave a stall's work without a thread. No lock may be held. */
void fw_stalls_review(void);

/* The same a little later, for a caller that is out of memory. */
void fw_stalls_review_later(void);

/* --- During a review. None of these touches a pool in which no stalled task holds a seat. --- */

/* The wait, other than a join, that holds up that worker; or NULL if it is getting on. */
fw_stall *fw_stall_holding_up(const fw_pool *pool, int worker);

/* The stall that may run work of the pool for `stall`, which is usually that one; or NULL. */
fw_stall *fw_stall_runner(fw_stall *stall, const fw_pool *pool, const fw_review *review);
void fw_stall_hand(fw_stall *runner, const fw_pool *pool, fw_handed handed);

/* Of a wait for work that is queued in the pool. */
fw_prospect fw_prospect_of_queued(const fw_stall *stall, const fw_pool *pool);

/* For the child of a fork(), where the other threads are gone. */
void fw_stalls_forget(void);

#endif
