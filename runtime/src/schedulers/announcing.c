#include "schedulers/announcing.h"

void fw_announce(fw_worker_queues *worker) {
    fw_store(&worker->forks.stamp, FW_NOT_ASKED, FW_RELAXED);
    fw_full_fence();
    worker->host->announce(worker);
}

/* The stamp must be taken after the question is visible. If the owner answers between the two swaps
 * and another thread asks again, the second swap must not succeed, so each asker has its own mark.
 */
static void ask(fw_fork_stack *stack, fw_barrier *barrier) {
    uint64_t stamp = FW_NOT_ASKED, mark = FW_NOT_ASKED - (uintptr_t)&fw_this_guards;
    if (!fw_compare_exchange(&stack->stamp, &stamp, barrier ? mark : 0, FW_RELAXED, FW_RELAXED))
        return;
    if (barrier)
        fw_compare_exchange(&stack->stamp, &mark, fw_barrier_stamp(barrier), FW_RELAXED,
                            FW_RELAXED);
}

/* A broken barrier confirms nothing, and looking again would only spin. */
bool fw_is_announcing(fw_worker_queues *worker, bool asks) {
    fw_fork_stack *stack = &worker->forks;
    fw_barrier *barrier = worker->host->barrier;
    if (asks && fw_load(&stack->stamp, FW_RELAXED) == FW_NOT_ASKED) ask(stack, barrier);
    uint64_t stamp = fw_load(&stack->stamp, FW_ACQUIRE);
    if (!barrier) fw_full_fence();
    return stamp == 0 || (barrier && stamp != FW_NOT_ASKED &&
                          (fw_barrier_has_passed(barrier, stamp) || fw_barrier_is_broken(barrier)));
}
