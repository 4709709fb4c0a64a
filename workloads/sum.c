#include "support/summing.h"

static size_t threshold;

FW_TASK(uint64_t, sum, (const uint32_t *, values), (size_t, count)) {
    if (count <= threshold) return add_values(values, count);
    size_t half = count / 2;
    FW_HANDLE(sum) upper;
    FW_FORK(upper, sum, values + half, count - half);
    uint64_t lower = FW_CALL(sum, values, half);
    return FW_JOIN(upper, sum) + lower;
}

static const char *setup(fw_trial *trial) {
    threshold = (size_t)trial->threshold;
    fw_trial_count(trial, "leaves", (double)leaves_of_halving(trial->size, trial->threshold));
    return setup_values(trial);
}

static fw_status run(fw_trial *trial) {
    const uint32_t *values = trial->state;
    return FW_RUN(trial->pool, &trial->answer, sum, values, (size_t)trial->size);
}

FW_WORKLOAD(.name = "sum", .summary = "adds up an array, halving it down to the threshold",
            SUMMED_ELEMENTS(1000000), .threshold_unit = "elements", .threshold = {1000, 1, 0},
            .setup = setup, .run = run, .serial = add_all_values)
