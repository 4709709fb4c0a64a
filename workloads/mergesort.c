#include "support/sorting.h"
#include "support/summing.h"

#include <string.h>

static size_t threshold;
static uint64_t *scratch;

static size_t count_below(const uint64_t *keys, size_t count, uint64_t bound) {
    size_t low = 0;
    while (low < count) {
        size_t middle = low + (count - low) / 2;
        if (keys[middle] < bound)
            low = middle + 1;
        else
            count = middle;
    }
    return low;
}

/* Places the middle key of the longer run, which leaves two independent merges. */
FW_VOID_TASK(merge, (uint64_t *, out), (const uint64_t *, a), (size_t, a_count),
             (const uint64_t *, b), (size_t, b_count)) {
    if (a_count + b_count <= threshold) {
        merge_keys(out, a, a_count, b, b_count);
    } else if (a_count < b_count) {
        FW_CALL(merge, out, b, b_count, a, a_count);
    } else {
        size_t a_low = a_count / 2;
        size_t b_low = count_below(b, b_count, a[a_low]);
        out[a_low + b_low] = a[a_low];
        FW_HANDLE(merge) high;
        FW_FORK(high, merge, out + a_low + b_low + 1, a + a_low + 1, a_count - a_low - 1, b + b_low,
                b_count - b_low);
        FW_CALL(merge, out, a, a_low, b, b_low);
        FW_JOIN(high, merge);
    }
}

/* The levels take turns between the two arrays, so that a merge is never copied back. */
FW_VOID_TASK(sort, (uint64_t *, keys), (uint64_t *, spare), (size_t, count), (bool, into_spare)) {
    if (count <= threshold) {
        sort_keys(keys, count);
        if (into_spare) memcpy(spare, keys, count * sizeof *keys);
        return;
    }
    size_t half = count / 2;
    FW_HANDLE(sort) high;
    FW_FORK(high, sort, keys + half, spare + half, count - half, !into_spare);
    FW_CALL(sort, keys, spare, half, !into_spare);
    FW_JOIN(high, sort);
    const uint64_t *halves = into_spare ? keys : spare;
    FW_CALL(merge, into_spare ? spare : keys, halves, half, halves + half, count - half);
}

static const char *setup(fw_trial *trial) {
    threshold = (size_t)trial->threshold;
    scratch = fw_trial_alloc(trial, (size_t)trial->size, sizeof *scratch);
    fw_trial_count(trial, "leaves", (double)leaves_of_halving(trial->size, trial->threshold));
    return setup_keys(trial);
}

static fw_status run(fw_trial *trial) {
    sort_state *state = trial->state;
    return FW_RUN(trial->pool, NULL, sort, state->keys, scratch, (size_t)trial->size, false);
}

FW_WORKLOAD(.name = "mergesort",
            .summary = "sorts 64-bit keys with a parallel merge: work after the join",
            SORTING_FIELDS, .setup = setup, .run = run)
