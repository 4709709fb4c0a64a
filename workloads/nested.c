#include "support/totals.h"

static fw_pool *pool;
static size_t columns;

/* Not inlined, so that every runtime runs the same instructions here. */
__attribute__((noinline)) static void fill(void *context, size_t begin, size_t end) {
    uint32_t *values = ((totals *)context)->values;
    for (size_t i = begin; i < end; i++) values[i] += 2 * (uint32_t)i + 1;
}

/* A loop that fails leaves its totals wrong. */
static void fill_rows(void *context, size_t begin, size_t end) {
    for (size_t row = begin; row < end; row++)
        (void)fw_for(pool, row * columns, (row + 1) * columns, FW_AUTO_GRAIN, fill, context);
}

static fw_status run(fw_trial *trial) {
    if (pool != trial->pool) pool = trial->pool; /* once, since the other threads read it */
    return fw_for(pool, 0, (size_t)trial->size, (size_t)trial->threshold, fill_rows,
                  next_run(trial));
}

static void serial(fw_trial *trial) {
    totals *state = next_run(trial);
    for (size_t row = 0; row < (size_t)trial->size; row++)
        fill(state, row * columns, (row + 1) * columns);
}

static const char *setup(fw_trial *trial) {
    columns = (size_t)trial->parameters[0];
    return setup_totals(trial, (size_t)trial->size * columns, serial);
}

FW_WORKLOAD(.name = "nested", .summary = "a loop over rows, each of which is a loop of its own",
            .size_unit = "rows", .size = {1000, 1, 1000000000}, LOOP_GRAIN("rows"),
            .parameters = {{.name = "columns",
                            .summary = "the length of a row",
                            .integers = {64, 1, 1000000000}}},
            .setup = setup, .run = run, .serial = serial, .report = check_totals)
