#include "support/summing.h"

static void fold(void *values, size_t begin, size_t end, void *total) {
    *(uint64_t *)total += add_values((const uint32_t *)values + begin, end - begin);
}

static void combine(void *values, void *left, const void *right) {
    (void)values;
    *(uint64_t *)left += *(const uint64_t *)right;
}

static fw_status run(fw_trial *trial) {
    static const fw_reducer adder = {sizeof trial->answer, fold, combine};
    trial->answer = 0;
    return fw_reduce(trial->pool, 0, (size_t)trial->size, FW_AUTO_GRAIN, &adder, trial->state,
                     &trial->answer);
}

FW_WORKLOAD(.name = "reduce", .summary = "sum through the parallel loop, with no threshold at all",
            SUMMED_ELEMENTS(1000000), .setup = setup_values, .run = run, .serial = add_all_values)
