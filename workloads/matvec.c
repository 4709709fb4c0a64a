#include "support/totals.h"

/* Independent sums, which the compiler can keep in vector registers. */
enum { LANES = 16 };

static const float *matrix, *vector;
static size_t columns;

static float dot(const float *row) {
    float lanes[LANES] = {0}, sum = 0;
    size_t column = 0;
    for (; column + LANES <= columns; column += LANES)
        for (size_t lane = 0; lane < LANES; lane++)
            lanes[lane] += row[column + lane] * vector[column + lane];
    for (; column < columns; column++) sum += row[column] * vector[column];
    for (size_t lane = 0; lane < LANES; lane++) sum += lanes[lane];
    return sum;
}

/* Not inlined, so that every runtime runs the same instructions here. */
__attribute__((noinline)) static void multiply(void *context, size_t begin, size_t end) {
    uint32_t *products = ((totals *)context)->values;
    for (size_t row = begin; row < end; row++)
        products[row] += (uint32_t)dot(matrix + row * columns);
}

static fw_status run(fw_trial *trial) {
    return fw_for(trial->pool, 0, (size_t)trial->size, (size_t)trial->threshold, multiply,
                  next_run(trial));
}

static void serial(fw_trial *trial) {
    multiply(next_run(trial), 0, (size_t)trial->size);
}

/* Small whole numbers above 0, whose products add up exactly. */
static const float *random_rows(fw_trial *trial, size_t rows, uint64_t *random) {
    float *values = fw_trial_alloc(trial, rows, columns * sizeof *values);
    for (size_t i = 0; i < rows * columns; i++) values[i] = (float)(1 + fw_random(random) % 8);
    return values;
}

static const char *setup(fw_trial *trial) {
    uint64_t random = trial->seed;
    columns = (size_t)trial->parameters[0];
    matrix = random_rows(trial, (size_t)trial->size, &random);
    vector = random_rows(trial, 1, &random);
    return setup_totals(trial, (size_t)trial->size, serial);
}

FW_WORKLOAD(.name = "matvec", .summary = "a loop over the rows of a matrix times a vector",
            .size_unit = "rows", .size = {768, 1, 0}, LOOP_GRAIN("rows"),
            .parameters = {{.name = "columns",
                            .summary = "the length of a row",
                            .integers = {288, 1, 65536}}},
            .setup = setup, .run = run, .serial = serial, .report = check_totals)
