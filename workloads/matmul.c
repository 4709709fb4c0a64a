#include <forkwise/workload.h>

#include <string.h>

enum { DOUBLES_PER_LINE = 8, SERIAL_TILE = 32 };

/* Adds the product of a (rows by inner) and b (inner by columns) to c. */
typedef struct block {
    double *c;
    const double *a, *b;
    int rows, inner, columns;
} block;

static block whole;
static double *reference;
static size_t stride;
static int threshold;

static block part_of(block of, int row, int rows, int step, int inner, int column, int columns) {
    return (block){of.c + row * stride + column,
                   of.a + row * stride + step,
                   of.b + step * stride + column,
                   rows,
                   inner,
                   columns};
}

/* Four rows of b at a time, so that c is loaded and stored a quarter as often. */
static void add_row(double *restrict c, const double *restrict a, const double *restrict b,
                    int inner, int columns) {
    int k = 0;
    for (; k + 4 <= inner; k += 4, b += 4 * stride)
        for (int j = 0; j < columns; j++)
            c[j] += (a[k] * b[j] + a[k + 1] * b[stride + j]) +
                    (a[k + 2] * b[2 * stride + j] + a[k + 3] * b[3 * stride + j]);
    for (; k < inner; k++, b += stride)
        for (int j = 0; j < columns; j++) c[j] += a[k] * b[j];
}

/* Not inlined, so that every runtime runs the same instructions here. */
__attribute__((noinline)) static void add_product(block part) {
    for (int i = 0; i < part.rows; i++)
        add_row(part.c + i * stride, part.a + i * stride, part.b, part.inner, part.columns);
}

/* The four products of one phase write to different quadrants of c. */
static block quadrant(block of, int phase, int index) {
    int top = of.rows / 2, first = of.inner / 2, left = of.columns / 2;
    bool lower = index & 2, right = index & 1;
    return part_of(of, lower ? top : 0, lower ? of.rows - top : top, phase ? first : 0,
                   phase ? of.inner - first : first, right ? left : 0,
                   right ? of.columns - left : left);
}

FW_VOID_TASK(multiply, (block, part)) {
    if (part.rows <= threshold && part.inner <= threshold && part.columns <= threshold) {
        add_product(part);
        return;
    }
    for (int phase = 0; phase < 2; phase++) {
        FW_HANDLE(multiply) others[3];
        for (int i = 0; i < 3; i++) FW_FORK(others[i], multiply, quadrant(part, phase, 3 - i));
        FW_CALL(multiply, quadrant(part, phase, 0));
        for (int i = 3; i-- > 0;) FW_JOIN(others[i], multiply);
    }
}

static double *new_matrix(fw_trial *trial) {
    return fw_trial_alloc(trial, (size_t)trial->size * stride, sizeof(double));
}

/* Small whole numbers, whose products add up exactly in any order. */
static const double *random_matrix(fw_trial *trial, uint64_t *random) {
    double *matrix = new_matrix(trial);
    for (size_t i = 0; i < (size_t)trial->size * stride; i++)
        matrix[i] = (double)(fw_random(random) % 16);
    return matrix;
}

static const char *setup(fw_trial *trial) {
    int side = (int)trial->size;
    threshold = (int)trial->threshold;
    /* An odd number of cache lines a row keeps a column out of a single cache set. */
    stride = (size_t)((side + DOUBLES_PER_LINE - 1) / DOUBLES_PER_LINE | 1) * DOUBLES_PER_LINE;
    uint64_t random = trial->seed;
    const double *a = random_matrix(trial, &random), *b = random_matrix(trial, &random);
    whole = (block){new_matrix(trial), a, b, side, side, side};
    reference = new_matrix(trial);
    for (int i = 0; i < side; i++)
        for (int k = 0; k < side; k++)
            for (int j = 0; j < side; j++)
                reference[i * stride + j] += a[i * stride + k] * b[k * stride + j];
    return NULL;
}

static size_t matrix_bytes(const fw_trial *trial) {
    return (size_t)trial->size * stride * sizeof(double);
}

static void reset(fw_trial *trial) {
    memset(whole.c, 0, matrix_bytes(trial));
}

static fw_status run(fw_trial *trial) {
    return FW_RUN(trial->pool, NULL, multiply, whole);
}

static int tile_at(int start, int side) {
    return side - start < SERIAL_TILE ? side - start : SERIAL_TILE;
}

static void serial(fw_trial *trial) {
    int side = (int)trial->size;
    for (int k = 0; k < side; k += SERIAL_TILE)
        for (int j = 0; j < side; j += SERIAL_TILE)
            add_product(part_of(whole, 0, side, k, tile_at(k, side), j, tile_at(j, side)));
}

static const char *check(fw_trial *trial) {
    for (size_t i = 0; i < matrix_bytes(trial) / sizeof(double); i++)
        if (whole.c[i] != reference[i]) return "the product differs from the triple loop's";
    return NULL;
}

FW_WORKLOAD(.name = "matmul", .summary = "multiplies matrices by quadrants: compute-bound",
            .size_unit = "side", .size = {256, 1, 16384}, .threshold_unit = "side",
            .threshold = {32, 1, 16384}, .setup = setup, .reset = reset, .run = run,
            .serial = serial, .check = check)
