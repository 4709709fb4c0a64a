/* Running other workers' forks, and hearing of new ones: the same for an idle worker and for a
 * waiting join. */
#ifndef FW_POOL_THEFT_H
#define FW_POOL_THEFT_H

#include "pool/pool.h"

/* Runs a stolen fork, whose own forks go at `top`, and hands the result to its owner. The seat's
 * stack must have a lineage reserved. */
void fw_theft_run(fw_seat *seat, const fw_theft *theft, fw_record *top);

/* False for a while after a run of steals that were not worth their cost. */
static inline bool fw_may_steal_forks(fw_seat *seat) {
    return fw_cooldown_is_over(&seat->steal_rest);
}

/* Asks every stack, or for a waiting join those that run its descendants: `thief` is the stack that
 * has its fork. Returns one that may have a fork to steal. If there is none, each is sure to
 * announce its next. */
fw_seat *fw_find_forks(fw_pool *pool, const fw_thief *join, const fw_fork_stack *thief);

/* Wakes the stack's join, if it is parked. */
void fw_wake_join(fw_fork_stack *stack);

/* For the pool's fw_host. */
void fw_announce_forks(fw_worker_queues *worker);
void fw_give_back_fork(fw_worker_queues *worker);

#endif
