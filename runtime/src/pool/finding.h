/* Where a worker looks for its next work, and in what order. */
#ifndef FW_POOL_FINDING_H
#define FW_POOL_FINDING_H

#include "pool/victims.h"
#include "pool/workshare.h"

/* One take in this many prefers outside work, as does each patrol, so that no chain of local
 * submissions starves it. */
enum { FW_OUTSIDE_TURN = 32 };

typedef struct fw_found {
    enum { FW_FOUND_JOB, FW_FOUND_FORK, FW_FOUND_LOOP, FW_FOUND_AWAITED, FW_FOUND_UNWANTED } kind;
    fw_job job;
    fw_theft theft;
    fw_opening opening;
} fw_found;

static inline fw_thief fw_idle_thief(fw_seat *seat, bool is_hungry) {
    fw_fork_stack *stack = &seat->queues.forks;
    return (fw_thief){.stack = stack, .top = stack->bottom, .is_hungry = is_hungry};
}

/* A job of a worker that is stuck in a task or has more, or FW_NO_JOB. */
fw_job fw_patrol(fw_seat *seat);

/* The first job of a line, or FW_NO_JOB. */
fw_job fw_take_from_lines(fw_pool *pool);

/* The seat's own job or an outside one; or FW_NO_JOB. */
static inline fw_job fw_take_job(fw_pool *pool, fw_seat *seat) {
    unsigned turn = ++seat->takes;
    if (FW_UNLIKELY(turn == seat->patrol.due)) {
        fw_job job = fw_patrol(seat);
        if (fw_is_job(job)) return job;
        turn = 0;
    }
    fw_job job = pool->scheduler->take(pool->queues, &seat->queues, turn % FW_OUTSIDE_TURN == 0);
    return FW_LIKELY(fw_is_job(job)) ? job : fw_take_from_lines(pool);
}

/* How many of the next takes neither patrol nor prefer outside work. */
static inline unsigned fw_plain_takes(const fw_seat *seat) {
    unsigned to_outside = ~seat->takes % FW_OUTSIDE_TURN,
             to_patrol = seat->patrol.due - seat->takes - 1;
    return to_outside < to_patrol ? to_outside : to_patrol;
}

/* Work that goes before fw_take_job's, if the pool's `attention` shows any. */
bool fw_find_urgent(fw_seat *seat, unsigned attention, fw_found *found);

/* For a worker that has just helped with a loop: polls for more of it or for the next, briefly. */
bool fw_await_next_loop(fw_seat *seat, fw_found *found);

/* The rest of a batch of forks, or more from the last victim if it had many. */
bool fw_steal_again(fw_seat *seat, fw_found *found);

/* Part of the latest loop; or a fork, a loop or a job of one of the next `count` victims. */
bool fw_steal(fw_victims *victims, unsigned count, fw_found *found);

#endif
