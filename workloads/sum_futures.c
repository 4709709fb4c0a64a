#include "support/summing.h"

#include <stdatomic.h>

static fw_pool *pool;
static size_t threshold;
static _Atomic fw_status failure;

/* Keeps the first failure, which also ends the recursion everywhere. */
static bool succeeded(fw_status status) {
    fw_status none = FW_OK;
    if (status != FW_OK) atomic_compare_exchange_strong(&failure, &none, status);
    return status == FW_OK;
}

FW_TASK(uint64_t, sum, (const uint32_t *, values), (size_t, count)) {
    if (failure != FW_OK) return 0;
    if (count <= threshold) return add_values(values, count);
    size_t half = count / 2;
    fw_future *halves[2] = {NULL, NULL};
    if (succeeded(FW_SUBMIT(pool, &halves[0], sum, values, half)))
        succeeded(FW_SUBMIT(pool, &halves[1], sum, values + half, count - half));
    uint64_t total = 0;
    for (int i = 0; i < 2; i++) {
        uint64_t part = 0;
        if (halves[i] && succeeded(FW_GET(halves[i], &part, sum, FW_FOREVER))) total += part;
        fw_future_release(halves[i]);
    }
    return total;
}

static const char *setup(fw_trial *trial) {
    threshold = (size_t)trial->threshold;
    failure = FW_OK;
    double leaves = (double)leaves_of_halving(trial->size, trial->threshold);
    fw_trial_count(trial, "leaves", leaves);
    /* First in, first out starts the leaves last, when each of the leaves-1 inner tasks already
     * holds a thread; and one more has to run them. */
    fw_trial_count(trial, "threads_needed", leaves);
    return setup_values(trial);
}

static fw_status run(fw_trial *trial) {
    pool = trial->pool;
    const uint32_t *values = trial->state;
    fw_future *root = NULL;
    if (succeeded(FW_SUBMIT(pool, &root, sum, values, (size_t)trial->size)))
        succeeded(FW_GET(root, &trial->answer, sum, FW_FOREVER));
    fw_future_release(root);
    return failure;
}

FW_WORKLOAD(.name = "sum-futures",
            .summary = "sum by submitting both halves and waiting for their futures",
            .style = FW_SUBMITTING, SUMMED_ELEMENTS(100000), .threshold_unit = "elements",
            .threshold = {1000, 1, 0}, .setup = setup, .run = run, .serial = add_all_values)
