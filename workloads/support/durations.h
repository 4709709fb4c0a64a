/* Leaves that last a given time. */
#ifndef WORKLOADS_DURATIONS_H
#define WORKLOADS_DURATIONS_H

#include <forkwise/workload.h>

/* The fields of a workload whose threshold is how long each task lasts. */
#define TASK_DURATION(usual_ns) .threshold_unit = "ns", .threshold = {usual_ns, 0, 1000000000}

void spin_for(int64_t ns);
void sleep_for(int64_t ns);

/* Keeps a CPU busy for `ns`. An empty task does not even read the clock. */
static inline void work_for(int64_t ns) {
    if (ns > 0) spin_for(ns);
}

/* Set-up for a run that answers with the number of leaves that ran. */
const char *expect_size_leaves(fw_trial *trial);

/* The serial version of `size` tasks that each last `threshold`. Answers with their number. */
void work_in_a_loop(fw_trial *trial);

#endif
