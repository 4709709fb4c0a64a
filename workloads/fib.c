#include <forkwise/workload.h>

static uint64_t plain_fib(int n) {
    return n < 2 ? (uint64_t)n : plain_fib(n - 1) + plain_fib(n - 2);
}

/* Threshold 1: the textbook program, which does nothing but fork and join. */
FW_TASK(uint64_t, fib, (int, n)) {
    if (n < 2) return (uint64_t)n;
    FW_HANDLE(fib) left;
    FW_FORK(left, fib, n - 1);
    uint64_t right = FW_CALL(fib, n - 2);
    return FW_JOIN(left, fib) + right;
}

FW_TASK(uint64_t, fib_with_cutoff, (int, n), (int, cutoff)) {
    if (n <= cutoff) return plain_fib(n);
    FW_HANDLE(fib_with_cutoff) left;
    FW_FORK(left, fib_with_cutoff, n - 1, cutoff);
    uint64_t right = FW_CALL(fib_with_cutoff, n - 2, cutoff);
    return FW_JOIN(left, fib_with_cutoff) + right;
}

static uint64_t fib_by_loop(int64_t n) {
    uint64_t current = 0, next = 1;
    for (int64_t i = 0; i < n; i++) {
        next += current;
        current = next - current;
    }
    return current;
}

static const char *setup(fw_trial *trial) {
    int64_t levels = trial->size - trial->threshold;
    fw_trial_count(trial, "leaves", levels > 0 ? (double)fib_by_loop(levels + 2) : 1);
    trial->expected = fib_by_loop(trial->size);
    return NULL;
}

static fw_status run(fw_trial *trial) {
    int n = (int)trial->size;
    if (trial->threshold == 1) return FW_RUN(trial->pool, &trial->answer, fib, n);
    return FW_RUN(trial->pool, &trial->answer, fib_with_cutoff, n, (int)trial->threshold);
}

static void serial(fw_trial *trial) {
    trial->answer = plain_fib((int)trial->size);
}

FW_WORKLOAD(.name = "fib", .summary = "doubly recursive Fibonacci: the cost of a fork",
            .size_unit = "n", .size = {27, 0, 60}, .threshold_unit = "n",
            .threshold = {1, 1, 1000000}, .setup = setup, .run = run, .serial = serial)
