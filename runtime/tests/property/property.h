/* The property test. A round makes a pool with random options, and several threads make random
 * calls on it. Every task has a cell, in which it counts its runs and its caller notes how many
 * there must be; every result is compared with that of plain serial code. The seed fixes the
 * options, the calls and the trees, and the threads' timing is left to chance. */
#ifndef FW_TESTS_PROPERTY_H
#define FW_TESTS_PROPERTY_H

#include "check.h"
#include "dice.h"

typedef enum expectation {
    NEVER,       /* unused or refused */
    ONCE,        /* its outcome says that it ran */
    AT_MOST_ONCE /* it may have been cancelled or discarded */
} expectation;

typedef struct cell {
    atomic_uchar runs, cleanups;
    unsigned char expected_runs, expected_cleanups;
    unsigned char witness; /* plain, for ThreadSanitizer to check what the runtime orders */
} cell;

static inline void note_run(cell *own) {
    atomic_fetch_add_explicit(&own->runs, 1, memory_order_relaxed);
    own->witness = 1;
}

/* A tree of `size` tasks, whose shape follows from the seed. */
typedef struct tree {
    uint64_t seed;
    cell *cells;
    uint32_t size;
    bool submits; /* some children are futures */
} tree;

/* Each gives a hash of the whole tree, which depends on the order of every task's children. */
FW_DECLARE_TASK(uint64_t, grow, (tree, self));
uint64_t grow_serially(tree self);

/* One of a round's threads. */
typedef struct caller {
    fw_pool *pool;
    const fw_pool_options *options;
    bool may_drop; /* the pool discards when full, or is about to be shut down at once */
    dice dice;
    cell *cells; /* those that it has not used yet */
    uint32_t cells_left;
} caller;

/* Makes one call, with at least one of the cells. */
void make_random_call(caller *self);

/* Now and then sets the policies of stealing and waking at random. */
void choose_tuning(fw_pool_options *options, dice *choices);

/* Each plays the round with that seed, and returns the number of tasks that ran. */
typedef uint64_t round_player(fw_scheduler scheduler, dice seed);
round_player play_round_of_calls, play_round_of_waits;

#endif
