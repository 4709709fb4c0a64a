/* Stealing forks from a split stack. docs/internals.md explains the protocol.
 *
 *   bottom         head            split             top            end
 *     | stolen or   | shared: a thief | private: the   | free         |
 *     | joined      | may claim these | owner's alone  |              |
 *
 * A private fork and its join are the inlined code alone. A shared record has a mark, which sends
 * its join out of line, and goes to whoever first swaps its marks. No steal takes a lock. */
#ifndef FW_SCHEDULERS_SPLIT_FORKS_H
#define FW_SCHEDULERS_SPLIT_FORKS_H

#include "schedulers/scheduler.h"

enum {
    FW_SHARED = FW_SCHEDULER_MARK,         /* every record below the split */
    FW_PASSED = FW_SCHEDULER_MARK << 1,    /* shared, but no longer a fork to take */
    FW_PENDING = FW_SCHEDULER_MARK << 2,   /* a thief is sharing it without the owner */
    FW_TENTATIVE = FW_SCHEDULER_MARK << 3, /* its thief has yet to check that it may take it */
    FW_SPLIT_NEXT_MARK = FW_SCHEDULER_MARK << 4
};

/* The forks above a record tell its size, since each roughly halves what is left. A record is young
 * until it has this many, and may be too small to repay a steal. Its `hint` is then FW_YOUNG, or
 * the time at which a thief first saw it; and otherwise 0. */
enum { FW_FORKS_TO_MATURE = 3, FW_YOUNG = 1 };

/* A batch is at most this fraction of the shared forks, so only a wide fork gives one. */
#ifndef FW_BATCH_SHARE
#define FW_BATCH_SHARE 16
#endif

/* A stack's mode. It changes under the lock. */
enum {
    FW_SHARING, /* the guards are zero and nothing is private: each fork is shared as it is made */
    FW_PRIVATE, /* the guards are open */
    FW_ASKED    /* another thread has zeroed them, and the owner has yet to answer */
};

/* A worker's state, or the start of it. */
typedef struct fw_split {
    /* Under the lock. */
    fw_lock lock;
    fw_guards *guards;         /* of the thread that opened them last */
    FW_ATOMIC(uint64_t) stamp; /* of the barrier that confirms the question */
    fw_record *pending_begin, *pending_end;
    uint64_t pending_stamp;

    /* The owner's, but for the split while a question is unanswered. */
    FW_ALIGNED(FW_CACHE_LINE) FW_ATOMIC(fw_record *) split;
    unsigned credit; /* the forks left before it stops sharing */
    fw_stopwatch since_credited;
    bool was_robbed;      /* since its last root began */
    size_t most_recorded; /* forks this far above the head go out of line even so */
    fw_record *recorded_end;
    uint64_t depth_limit;
} fw_split;

static inline bool fw_split_is_private(fw_worker_queues *worker) {
    return fw_load(&worker->forks.mode, FW_RELAXED) == FW_PRIVATE;
}

bool fw_split_init(fw_worker_queues *worker);
void fw_split_begin(fw_worker_queues *worker, fw_record *top, bool is_stolen);
void fw_split_suspend(fw_worker_queues *worker);
void fw_split_fork(fw_worker_queues *worker, fw_record *record);
uint32_t fw_split_join(fw_worker_queues *worker, fw_record *record, fw_record *top);
void fw_split_retract(fw_worker_queues *worker, fw_record *top);
bool fw_split_take_own(fw_worker_queues *worker, const fw_thief *self, fw_theft *theft);
bool fw_split_steal(fw_worker_queues *victim, const fw_thief *thief, fw_theft *theft);
fw_peek fw_split_peek(fw_worker_queues *worker, bool asks);

/* The calls that a table takes as they are. */
#define FW_SPLIT_FORKS                                                                 \
    .begin = fw_split_begin, .suspend = fw_split_suspend, .retract = fw_split_retract, \
    .take_own = fw_split_take_own, .steal = fw_split_steal, .peek = fw_split_peek

/* The owner. Applies a change to `most_recorded`, and expires every plain frame if `expires`. */
void fw_split_retune(fw_worker_queues *worker, bool expires);

/* --- Between split_owner.c and split_thief.c --- */

static inline fw_record *fw_split_of(fw_worker_queues *worker) {
    return fw_load(&((fw_split *)worker->state)->split, FW_RELAXED);
}

/* Moves the split up from `first`, over records that have been marked as shared. */
void fw_split_raise(fw_worker_queues *worker, fw_record *first, fw_record *split);

/* How many of a stack's private forks to share at once. */
size_t fw_split_share_of(const fw_worker_queues *worker, size_t private_forks);

/* Claims the oldest shared fork from `first` up. */
bool fw_split_take(fw_worker_queues *victim, fw_record *first, const fw_thief *thief,
                   fw_theft *theft);

/* These need the lock. */
void fw_split_zero_guards(fw_split *self);
void fw_split_cancel_pending(fw_split *self);

#endif
