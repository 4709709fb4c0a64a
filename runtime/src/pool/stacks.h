/* How a thread's stack is divided. Tasks get the pool's stack_size; helping gets room of its own on
 * top of that, so that it can never cause an overflow. */
#ifndef FW_POOL_STACKS_H
#define FW_POOL_STACKS_H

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

static inline size_t fw_thread_stack_size(const fw_pool *pool) {
    return pool->options.stack_size + fw_stack_for_joins(pool) + fw_stack_for_waits(pool);
}

/* An outside caller's stack has no such room, so it is spared all but a few kilobytes. */
static inline size_t fw_most_helping_joins(const fw_seat *seat) {
    enum { FRAMES_OF_ONE = 512, ON_A_CALLERS_STACK = 32 };
    return seat->is_held_by_caller ? ON_A_CALLERS_STACK
                                   : fw_stack_for_joins(seat->pool) / FRAMES_OF_ONE;
}

#endif
