/* The workload "@NAME@". As it stands it counts multiples in an array; put your own code in
 * its place, then measure it with `forkwise run`, `tune` or `profile` and --workload THIS_FILE. */
#include <forkwise/workload.h>

/* The leaf: plain code, shared by the parallel and the serial version. */
static uint64_t count_multiples(const uint32_t *values, size_t count, uint32_t divisor) {
    uint64_t found = 0;
    for (size_t i = 0; i < count; i++) found += values[i] % divisor == 0;
    return found;
}

/* The task: halves its range until a piece has at most `threshold` elements. */
FW_TASK(uint64_t, search, (const uint32_t *, values), (size_t, count), (uint32_t, divisor),
        (size_t, threshold)) {
    if (count <= threshold) return count_multiples(values, count, divisor);
    size_t half = count / 2;
    FW_HANDLE(search) upper;
    FW_FORK(upper, search, values + half, count - half, divisor, threshold);
    uint64_t lower = FW_CALL(search, values, half, divisor, threshold);
    return FW_JOIN(upper, search) + lower;
}

/* Parameters arrive in the order in which FW_WORKLOAD declares them. */
static uint32_t divisor_of(const fw_trial *trial) {
    return (uint32_t)trial->parameters[0];
}

/* Untimed, once: builds the input from the seed and says which answer is right. If a run changes
 * its input, add a .reset; if the result is more than a number, add a .check. */
static const char *setup(fw_trial *trial) {
    size_t count = (size_t)trial->size;
    uint32_t *values = fw_trial_alloc(trial, count, sizeof *values);
    uint64_t random = trial->seed;
    for (size_t i = 0; i < count; i++) values[i] = (uint32_t)fw_random(&random);
    trial->state = values;
    trial->expected = count_multiples(values, count, divisor_of(trial));
    fw_trial_count(trial, "multiples", (double)trial->expected); /* a column of the results */
    return NULL; /* or a sentence that says why this trial cannot run */
}

/* Timed: one whole parallel run. */
static fw_status run(fw_trial *trial) {
    const uint32_t *values = trial->state;
    return FW_RUN(trial->pool, &trial->answer, search, values, (size_t)trial->size,
                  divisor_of(trial), (size_t)trial->threshold);
}

/* Timed: the best plain code, against which speed-up is measured. */
static void serial(fw_trial *trial) {
    trial->answer = count_multiples(trial->state, (size_t)trial->size, divisor_of(trial));
}

/* Integers are {default, least, most}, where a most of 0 means no limit. Each parameter becomes an
 * axis, as in --param divisor=2,3; for words instead, give it .choices = "first,second". */
FW_WORKLOAD(.name = "@NAME@", .summary = "counts the multiples of a divisor in an array",
            .size_unit = "elements", .size = {1000000, 1, 0}, .threshold_unit = "elements",
            .threshold = {4096, 1, 0},
            .parameters = {{.name = "divisor",
                            .summary = "what to divide by",
                            .integers = {2, 1, 1000000}}},
            .setup = setup, .run = run, .serial = serial)
