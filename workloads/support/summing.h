/* The input and the kernel of the three ways to sum: sum, reduce and sum-futures. */
#ifndef WORKLOADS_SUMMING_H
#define WORKLOADS_SUMMING_H

#include <forkwise/workload.h>

#define SUMMED_ELEMENTS(usual) .size_unit = "elements", .size = {usual, 1, INT64_C(1) << 32}

/* One copy serves every runtime: inlined, this loop's speed varied by half with where it landed. */
FW_EXTERN __attribute__((pure)) uint64_t add_many_values(const uint32_t *values, size_t count);

static inline uint64_t add_values(const uint32_t *values, size_t count) {
    if (count >= 4) return add_many_values(values, count);
    uint64_t total = 0;
    for (size_t i = 0; i < count; i++) total += values[i];
    return total;
}

/* Leaves the values 0..size-1 in trial->state. */
const char *setup_values(fw_trial *trial);
void add_all_values(fw_trial *trial);

/* How many ranges are left when `count` is halved until none is longer than `threshold`. */
int64_t leaves_of_halving(int64_t count, int64_t threshold);

#endif
