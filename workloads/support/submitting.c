#include "submitting.h"

#include <stdlib.h>

const char *expect_size_tasks(fw_trial *trial) {
    fw_trial_count(trial, "tasks", (double)trial->size);
    trial->expected = (uint64_t)trial->size;
    return NULL;
}

static int compare_waits(const void *left, const void *right) {
    int64_t a = *(const int64_t *)left, b = *(const int64_t *)right;
    return (a > b) - (a < b);
}

void report_waits(fw_trial *trial, int64_t *waits, size_t count) {
    static const struct {
        const char *name;
        size_t per_mille;
    } ranks[] = {{"p50_ns", 500}, {"p99_ns", 990}, {"p999_ns", 999}, {"max_wait_ns", 1000}};
    qsort(waits, count, sizeof *waits, compare_waits);
    for (size_t i = 0; i < sizeof ranks / sizeof *ranks; i++) {
        size_t nearest_rank = (count * ranks[i].per_mille + 999) / 1000;
        fw_trial_count(trial, ranks[i].name, (double)waits[nearest_rank - 1]);
    }
}
