/* Stalls: the tasks of the process that sleep, with no timeout, until some pool's work has run.
 *
 * A stalled task counts as blocked, and normally a spare runs what it waits for. When a pool is
 * short of threads, a review goes through the stalls. It hands queued work to a task that depends
 * on it, and if every thread that could run some work waits for ever, it ends a wait for that work
 * with FW_STARVED. docs/internals.md has the argument. */
#ifndef FW_POOL_STALL_H
#define FW_POOL_STALL_H

#include "pool/service.h"

typedef struct fw_stall fw_stall;

typedef struct fw_review {
    bool is_last_resort; /* no thread of the pool runs, so any work that may help is worth a try */
    fw_list unwanted;    /* stale work, which is dropped once the review holds no lock */
} fw_review;

typedef enum fw_prospect {
    FW_MAY_END,
    FW_WAITS_FOR_HOPELESS, /* for a task whose own wait is hopeless */
    FW_WAITS_FOR_STARVED   /* for queued work that no thread will take */
} fw_prospect;

/* Both run during a review, on any thread. */
typedef struct fw_stall_type {
    /* Optional. Looks for queued work that fw_stall_may_run allows, and calls fw_stall_hand. */
    void (*find_work)(fw_stall *stall, fw_review *review);
    fw_prospect (*prospect)(fw_stall *stall, fw_review *review);
} fw_stall_type;

/* On the waiting thread's stack. Set the first two fields, and zero the rest. */
struct fw_stall {
    const fw_stall_type *type; /* NULL for a join */
    fw_record *stolen;         /* what a join waits for */
    fw_work *handed;           /* after the wait: claimed work, which the thread must run */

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

/* After anything that may leave a stall's work without a thread. No lock may be held. */
void fw_stalls_review(void);

/* The same a little later, for a caller that is out of memory. */
void fw_stalls_review_later(void);

/* --- During a review. None of these touches a pool in which no stalled task holds a seat. --- */

/* The wait, other than a join, that holds up that worker; or NULL if it is getting on. */
fw_stall *fw_stall_holding_up(const fw_pool *pool, int worker);

bool fw_stall_may_run(const fw_stall *stall, const fw_pool *pool, const fw_review *review);
void fw_stall_hand(fw_stall *stall, const fw_pool *pool, fw_work *work);

/* Whether every thread that the pool can have is in a hopeless wait. */
bool fw_is_pool_stuck(const fw_pool *pool);

/* For the child of a fork(), where the other threads are gone. */
void fw_stalls_forget(void);

#endif
