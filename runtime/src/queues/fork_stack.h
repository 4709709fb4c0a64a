/* A worker's stack of forked tasks: the part that every scheduler shares. The owner pushes and pops
 * in forkwise/detail/fork.h, and its scheduler decides how thieves get at the records. From the
 * bottom up, records are in use until the top and free after it. */
#ifndef FW_QUEUES_FORK_STACK_H
#define FW_QUEUES_FORK_STACK_H

#include "base/float_mode.h"
#include "base/system.h"

#include <forkwise/detail/fork.h>

/* A record's marks. */
enum {
    FW_STOLEN = 1,
    FW_DONE = 2,           /* the result is in the record */
    FW_SCHEDULER_MARK = 4, /* the first of seven bits that are the scheduler's */
    /* Once it is stolen: where on the thief's stack its forks begin, and that stack's number. */
    FW_BASE_SHIFT = 9,
    FW_THIEF_SHIFT = 19,
    FW_HIGHEST_BASE = (1 << (FW_THIEF_SHIFT - FW_BASE_SHIFT)) - 1
};

typedef struct fw_fork_stack fw_fork_stack;

/* What every task of a run takes from its root. */
typedef struct fw_run_state {
    const struct fw_scope *scope;
    fw_float_mode float_mode;
} fw_run_state;

/* Where a stack's records from `base` up come from: a stolen fork, or the root of a run. Lineages
 * last as long as their stack and are used again, so anyone may read one at any time. What it says
 * is true for as long as one of its records is unjoined, and then so is what its ancestors say. */
typedef struct fw_lineage {
    FW_ATOMIC(fw_record *) base;
    FW_ATOMIC(struct fw_lineage *) parent; /* of the stolen fork, or of the enclosing task */
    FW_ATOMIC(size_t) generation;          /* the number of ancestors */
    FW_ATOMIC(fw_fork_stack *) victim;     /* these two are NULL for a root */
    FW_ATOMIC(fw_record *) stolen;         /* off the stack, for a stint of a loop */
    fw_run_state run;
    struct fw_lineage *below; /* on the same stack; constant */
    struct fw_lineage *above; /* the owner's */
} fw_lineage;

/* Who is stealing. With a `frame`, it takes only descendants of its own records from there up. */
typedef struct fw_thief {
    fw_fork_stack *stack;
    fw_record *top;
    const fw_record *frame;
    bool is_hungry;        /* it has looked in vain for a while */
    const fw_record *loop; /* if it waits for a loop, whose helpers' forks it may take */
} fw_thief;

/* A fork that has been stolen. */
typedef struct fw_theft {
    fw_fork_stack *victim;
    fw_record *record;
    fw_thunk *thunk;
    fw_lineage *parent;
    uint32_t marks; /* those of the scheduler's that the record keeps when it is done */
} fw_theft;

struct fw_fork_stack {
    /* Constant. */
    fw_record *bottom, *end;
    uint32_t number;
    fw_lineage *outermost;

    /* Thieves poll these two lines and the record at the head. A newer fork changes none. */
    FW_ALIGNED(FW_CACHE_LINE) FW_ATOMIC(fw_lineage *) lineage; /* the innermost, or NULL */
    FW_ATOMIC(fw_record *) head; /* the records below it are stolen, as far as is known */

    /* Rarely written; see schedulers/split_forks.h. */
    FW_ALIGNED(FW_CACHE_LINE) FW_ATOMIC(int) mode;
    FW_ATOMIC(bool) is_wide;      /* enough for a batch, since the stack was last empty */
    FW_ATOMIC(uint64_t) asked_at; /* a stopwatch */
    FW_ATOMIC(uintptr_t) batch;
    FW_ATOMIC(fw_fork_stack *) batch_victim;

    /* Written by threads that are about to sleep. */
    FW_ALIGNED(FW_CACHE_LINE) FW_ATOMIC(uint64_t) stamp; /* see schedulers/announcing.h */
    FW_ATOMIC(bool) is_watched; /* a parked join wants to hear of the next announcement */
};

/* The stack must be zeroed. False when out of memory; destroy it even then. */
bool fw_fork_stack_init(fw_fork_stack *stack, uint32_t number, size_t capacity);
void fw_fork_stack_destroy(fw_fork_stack *stack);

static inline size_t fw_fork_stack_capacity(const fw_fork_stack *stack) {
    return (size_t)(stack->end - stack->bottom);
}

static inline bool fw_record_is_used(const fw_fork_stack *stack, fw_record *record) {
    return record < stack->end && fw_load(&record->task, FW_RELAXED) != FW_RECORD_FREE;
}

/* The first free record from `from` up. For anyone but the owner it is an estimate. */
fw_record *fw_fork_stack_top_from(const fw_fork_stack *stack, fw_record *from);
fw_record *fw_fork_stack_top(fw_fork_stack *stack);

static inline bool fw_is_with_thief(uint32_t marks) {
    return (marks & (FW_STOLEN | FW_DONE)) == FW_STOLEN;
}

/* The marks that a thief adds to the record that it takes. */
static inline uint32_t fw_marks_of(const fw_thief *thief) {
    ptrdiff_t base = thief->top - thief->stack->bottom;
    return FW_STOLEN | thief->stack->number << FW_THIEF_SHIFT |
           (uint32_t)(base < FW_HIGHEST_BASE ? base : FW_HIGHEST_BASE) << FW_BASE_SHIFT;
}

/* For a thread whose guards belong to no stack: with these its forks all go out of line, or else
 * its plain copies never end. */
static inline void fw_guards_reset(bool is_always_plain) {
    fw_store(&fw_this_guards.record_limit, 0, FW_RELAXED);
    fw_store(&fw_this_guards.depth_limit, is_always_plain ? UINT64_MAX : 0, FW_RELAXED);
    fw_this_guards.entry_depth = 0;
}

/* --- Lineages --- */

/* The owner. False if there is no memory for one more, which the outermost never lacks. */
bool fw_lineage_reserve(fw_fork_stack *stack);

/* The owner, after fw_lineage_reserve. A root has no `theft`. */
void fw_lineage_enter(fw_fork_stack *stack, fw_record *base, const fw_theft *theft,
                      fw_run_state run);
void fw_lineage_leave(fw_fork_stack *stack);

/* Anyone. Both are exact while the record is unjoined, and otherwise harmless. */
fw_lineage *fw_lineage_at(fw_fork_stack *stack, const fw_record *record);
bool fw_may_take(const fw_thief *thief, fw_lineage *lineage);

#endif
