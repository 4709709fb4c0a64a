/* How a thread's stack is divided. Tasks get the pool's stack_size; helping gets room of its own on
 * top of that, so that it can never cause an overflow.
 *
 * A thief must also be able to go as deep as an outside caller that it steals from. So the pool
 * keeps the size of its callers' largest stack, and a worker that finds its own smaller passes its
 * seat to a new thread. */
#ifndef FW_POOL_STACKS_H
#define FW_POOL_STACKS_H

#include "base/stack.h"
#include "pool/pool.h"

/* For the frames between a join that waits and the forks that it runs meanwhile. Those forks are
 * its descendants, so their own frames take no more than the serial recursion's would. */
static inline size_t fw_stack_for_joins(const fw_pool *pool) {
    return pool->options.stack_size / 16;
}

/* For tasks that wait for a future, beneath the work that they run meanwhile. */
static inline size_t fw_stack_for_waits(const fw_pool *pool) {
    return pool->options.stack_size / 4;
}

static inline size_t fw_thread_stack_size(const fw_pool *pool, size_t for_tasks) {
    return for_tasks + fw_stack_for_joins(pool) + fw_stack_for_waits(pool);
}

/* For an outside caller. Whoever acquires a part of its run then sees this too. */
static inline void fw_stack_announce(fw_pool *pool) {
    if (FW_UNLIKELY(!fw_this_thread.stack)) fw_this_thread.stack = fw_stack_space().size;
    size_t own = fw_this_thread.stack, largest = fw_load(&pool->callers_stack, FW_RELAXED);
    while (FW_UNLIKELY(own > largest) && pool->options.borrow_seats == FW_ON &&
           !fw_compare_exchange(&pool->callers_stack, &largest, own, FW_RELAXED, FW_RELAXED))
        continue;
}

/* For a worker that has found work. */
static inline bool fw_stack_is_outgrown(fw_pool *pool) {
    return fw_load(&pool->callers_stack, FW_RELAXED) > fw_this_thread.stack;
}

/* An outside caller's stack has no such room, so it is spared all but a few kilobytes. */
static inline size_t fw_most_helping_joins(const fw_seat *seat) {
    enum { FRAMES_OF_ONE = 512, ON_A_CALLERS_STACK = 32 };
    return seat->is_held_by_caller ? ON_A_CALLERS_STACK
                                   : fw_stack_for_joins(seat->pool) / FRAMES_OF_ONE;
}

#endif
