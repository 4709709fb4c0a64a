/* Verifies loops that run back to back, without touching their data between runs.
 *
 * Each run adds the same amount to an index's total. So an index that any run skipped or repeated
 * is still wrong after the last, when all are checked. */
#ifndef WORKLOADS_TOTALS_H
#define WORKLOADS_TOTALS_H

#include <forkwise/workload.h>

/* The fields of a workload whose threshold is the grain of its loop, and 0 is FW_AUTO_GRAIN. */
#define LOOP_GRAIN(unit) .threshold_unit = (unit), .threshold = {0, 0, 0}

/* A workload's state, and the context of its loop's body. */
typedef struct totals {
    uint32_t *values;
    const uint32_t *gains; /* of one run */
    size_t count;
    FW_ALIGNED(128) uint32_t runs; /* away from what the other threads read */
} totals;

/* Ends a setup: makes `count` totals the trial's state, and learns their gains from `serial`. */
const char *setup_totals(fw_trial *trial, size_t count, void (*serial)(fw_trial *));

/* Begins a run, and returns the context for its loop. */
static inline totals *next_run(fw_trial *trial) {
    totals *state = (totals *)trial->state;
    state->runs++;
    trial->answer = trial->expected;
    return state;
}

/* For fw_workload.report: answers with the number of totals that are right. */
void check_totals(fw_trial *trial);

#endif
