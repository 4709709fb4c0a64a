#include "summing.h"

/* With one total, each addition waits for the last, and short tasks, which the processor overlaps,
 * would beat the plain loop on one thread. Below this length they overlap enough by themselves. */
enum { LANES = 16, LONG_RANGE = 256 };

static uint64_t add_in_order(const uint32_t *values, size_t count) {
    uint64_t total = 0;
    for (size_t i = 0; i < count; i++) total += values[i];
    return total;
}

__attribute__((noinline)) static uint64_t add_in_lanes(const uint32_t *values, size_t count) {
    uint64_t lanes[LANES] = {0};
    for (; count >= LANES; values += LANES, count -= LANES)
        for (size_t lane = 0; lane < LANES; lane++) lanes[lane] += values[lane];
    uint64_t total = add_in_order(values, count);
    for (size_t lane = 0; lane < LANES; lane++) total += lanes[lane];
    return total;
}

uint64_t add_many_values(const uint32_t *values, size_t count) {
    return count < LONG_RANGE ? add_in_order(values, count) : add_in_lanes(values, count);
}

const char *setup_values(fw_trial *trial) {
    uint64_t count = (uint64_t)trial->size;
    uint32_t *values = fw_trial_alloc(trial, count, sizeof *values);
    for (uint64_t i = 0; i < count; i++) values[i] = (uint32_t)i;
    trial->state = values;
    trial->expected = count * (count - 1) / 2;
    return NULL;
}

void add_all_values(fw_trial *trial) {
    trial->answer = add_values(trial->state, (size_t)trial->size);
}

/* The ranges of one level differ in length by at most 1, so only the last level is uneven. */
int64_t leaves_of_halving(int64_t count, int64_t threshold) {
    int64_t ranges = 1;
    while (count / ranges > threshold) ranges *= 2;
    return count / ranges == threshold ? ranges + count % ranges : ranges;
}
