/* A worker's stack of forked tasks. The owner pushes and pops without a lock or a fence, in
 * forkwise/detail/fork.h; everything here is the rare remainder, under the stack's lock.
 *
 *   bottom        head           split          marked          top            end
 *     | stolen or  | thieves may  | marked, but  | the owner's   | free         |
 *     | joined     | take these   | unconfirmed  | alone         |              |
 *
 * Every record below `marked` carries FW_SHARED, which sends its join to the lock. A mark is
 * confirmed once the owner has been to the lock, or a heavy barrier has passed. */
#ifndef FW_QUEUES_FORK_STACK_H
#define FW_QUEUES_FORK_STACK_H

#include "base/barrier.h"
#include "base/float_mode.h"
#include "base/list.h"

#include <forkwise/detail/fork.h>

/* A record's marks. */
enum {
    FW_SHARED = 1,
    FW_STOLEN = 2,
    FW_DONE = 4,       /* the result is in the record */
    FW_LISTED = 8,     /* in the central list */
    FW_TIMED = 16,     /* the adaptive scheduler wants to time it */
    FW_ALARM = 32,     /* or to hear of its join */
    FW_THIEF_SHIFT = 8 /* once it is stolen, the rest is the number of the thief's stack */
};

typedef struct fw_fork_stack fw_fork_stack;

/* The central scheduler's list of every pending fork, oldest first. Its lock serves all stacks. */
typedef struct fw_fork_list {
    fw_lock lock;
    fw_list forks;
    FW_ATOMIC(bool) is_empty; /* a hint */
} fw_fork_list;

/* What every task of a run takes from its root. */
typedef struct fw_run_state {
    const struct fw_scope *scope;
    fw_float_mode float_mode;
} fw_run_state;

/* Where the records from `base` up come from: a stolen fork, or the root of a run. It lives on its
 * thread's C stack, and a parent outlives its children because every fork is joined. */
typedef struct fw_lineage {
    const struct fw_lineage *parent; /* of the stolen fork, or of the enclosing task */
    struct fw_lineage *below;        /* on the same stack */
    size_t generation;               /* the number of ancestors */
    fw_record *base;
    fw_run_state run;
    fw_fork_stack *victim; /* these three are NULL for a root */
    fw_record *stolen;
    fw_thunk *thunk;
} fw_lineage;

/* Who is stealing. With a `frame`, it takes only descendants of its own records from there up. */
typedef struct fw_thief {
    fw_fork_stack *stack;
    fw_record *top;
    const fw_record *frame;
    bool insists; /* it has asked long enough, and will pay for a heavy barrier */
} fw_thief;

struct fw_fork_stack {
    /* Constant. */
    fw_record *bottom, *end;
    uint32_t number;
    fw_lock *lock;
    fw_barrier *barrier; /* NULL: there is none, so each fork is shared under the lock */
    fw_fork_list *list;  /* or NULL */
    struct fw_listing *listings;
    bool diverts_all; /* every fork goes out of line */

    /* Written under the lock; the atomic ones are also read without it, as hints. */
    FW_ALIGNED(FW_CACHE_LINE) fw_lock own_lock;
    FW_ATOMIC(bool) is_asked; /* the guards are zero, so the next fork answers */
    bool is_watched;          /* a parked join wants to hear of that answer */
    FW_ATOMIC(fw_record *) head;
    FW_ATOMIC(fw_record *) split;
    fw_record *marked;
    FW_ATOMIC(uint64_t) stamp; /* confirms the latest ask or marks; 0 once they are confirmed */
    fw_guards *guards;         /* of the thread that answered last */
    FW_ATOMIC(fw_lineage *) lineage; /* the innermost; the owner may push without the lock */

    /* The owner's. */
    FW_ALIGNED(FW_CACHE_LINE) size_t exposed; /* forks beyond this many go out of line */
    fw_record *exposed_end;
    uint64_t depth_limit;
};

/* Whom the owner must wake, having shared forks. */
typedef enum fw_wake_hint { FW_WAKE_NOBODY, FW_WAKE_SLEEPER, FW_WAKE_JOINS_TOO } fw_wake_hint;

/* The stack must be zeroed. False when out of memory; destroy it even then. */
bool fw_fork_stack_init(fw_fork_stack *stack, size_t capacity, fw_barrier *barrier,
                        fw_fork_list *list);
void fw_fork_stack_destroy(fw_fork_stack *stack);

static inline bool fw_fork_stack_is_asked(fw_fork_stack *stack) {
    return fw_load(&stack->is_asked, FW_RELAXED);
}

/* For a thread that holds no stack: with these guards its forks all go out of line, or else its
 * plain copies never end. */
static inline void fw_guards_reset(bool is_always_plain) {
    fw_store(&fw_this_guards.record_limit, 0, FW_RELAXED);
    fw_store(&fw_this_guards.depth_limit, is_always_plain ? UINT64_MAX : 0, FW_RELAXED);
    fw_this_guards.entry_depth = 0;
}

/* --- The owner. After any wake hint the caller must fence before it looks for sleepers. --- */

fw_record *fw_fork_stack_top(fw_fork_stack *stack);

/* After a fork that met its guard. */
fw_wake_hint fw_fork_stack_offer(fw_fork_stack *stack, fw_record *forked);

/* After withdrawing a marked record; `top` is the top without it. Returns its marks. If they say
 * stolen and not done nothing has changed, and the call must be repeated once it is done. */
uint32_t fw_fork_stack_reclaim(fw_fork_stack *stack, fw_record *record, fw_record *top,
                               fw_wake_hint *hint);

/* Steals the owner's own oldest fork, for a join that waits. */
fw_record *fw_fork_stack_take_own(fw_fork_stack *stack, fw_record *top, fw_thunk **thunk);

/* For an owner that leaves its tasks for a while: shares every fork, and lets go of the thread's
 * guards until its next fork. True if there is a fork to steal. */
bool fw_fork_stack_suspend(fw_fork_stack *stack);

/* Applies a change to `exposed`, and expires every plain frame if `expire_plain`. */
void fw_fork_stack_retune(fw_fork_stack *stack, bool expire_plain);

/* A steal enters its own lineage. Leaving the outermost one leaves the stack asked. */
void fw_fork_stack_enter_root(fw_fork_stack *stack, fw_lineage *root, fw_record *base,
                              fw_run_state run);
void fw_fork_stack_leave(fw_fork_stack *stack, fw_lineage *lineage);

/* --- Everyone else. --- */

/* Takes the victim's oldest fork and enters `theft`; or else asks the victim for one. */
bool fw_fork_stack_steal(fw_fork_stack *victim, const fw_thief *thief, fw_lineage *theft);
bool fw_fork_list_steal(fw_fork_list *list, const fw_thief *thief, fw_lineage *theft);

typedef enum fw_peek {
    FW_QUIET,       /* nothing to steal, and the next fork will wake a worker */
    FW_UNCONFIRMED, /* that cannot be known before a heavy barrier */
    FW_STEALABLE
} fw_peek;

/* A look without side effects. The caller has fenced. */
fw_peek fw_fork_stack_peek(fw_fork_stack *stack);

/* Asks, and looks. A `watcher` with a frame cares only for its descendants. */
fw_peek fw_fork_stack_watch(fw_fork_stack *stack, const fw_thief *watcher);

#endif
