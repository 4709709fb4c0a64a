#include "support/totals.h"

static const uint32_t *points; /* with one more at each end */

/* Not inlined, so that every runtime runs the same instructions here. */
__attribute__((noinline)) static void smooth(void *context, size_t begin, size_t end) {
    uint32_t *restrict sums = ((totals *)context)->values;
    const uint32_t *restrict in = points;
    for (size_t i = begin; i < end; i++) sums[i] += in[i] + 2 * in[i + 1] + in[i + 2];
}

static fw_status run(fw_trial *trial) {
    return fw_for(trial->pool, 0, (size_t)trial->size, (size_t)trial->threshold, smooth,
                  next_run(trial));
}

static void serial(fw_trial *trial) {
    smooth(next_run(trial), 0, (size_t)trial->size);
}

static const char *setup(fw_trial *trial) {
    size_t count = (size_t)trial->size;
    uint32_t *values = fw_trial_alloc(trial, count + 2, sizeof *values);
    uint64_t random = trial->seed;
    for (size_t i = 0; i < count + 2; i++) values[i] = (uint32_t)fw_random(&random);
    points = values;
    return setup_totals(trial, count, serial);
}

FW_WORKLOAD(.name = "stencil", .summary = "a loop over a three-point stencil: bound by memory",
            .size_unit = "points", .size = {100000, 1, 0}, LOOP_GRAIN("points"), .setup = setup,
            .run = run, .serial = serial, .report = check_totals)
