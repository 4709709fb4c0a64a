/* What the workloads that submit tasks share. */
#ifndef WORKLOADS_SUBMITTING_H
#define WORKLOADS_SUBMITTING_H

#include <forkwise/workload.h>

#include <sched.h>

static inline void *as_argument(uint64_t number) {
    return (void *)(uintptr_t)number; /* NOLINT(performance-no-int-to-ptr): never dereferenced */
}

/* From outside the pool. Tries again for as long as the queue is full, and counts how often. */
static inline fw_status submit_until_accepted(fw_pool *pool, fw_function *task, void *argument,
                                              uint64_t *refusals) {
    fw_status status;
    while ((status = fw_execute(pool, task, argument)) == FW_REJECTED) {
        ++*refusals;
        sched_yield();
    }
    return status;
}

/* Set-up for a run that answers with the number of tasks that ran. */
const char *expect_size_tasks(fw_trial *trial);

/* Sorts `waits`, and reports p50_ns, p99_ns, p999_ns and max_wait_ns. */
void report_waits(fw_trial *trial, int64_t *waits, size_t count);

#endif
