#include "support/sorting.h"

FW_VOID_TASK(quicksort, (uint64_t *, keys), (size_t, count), (size_t, threshold)) {
    if (count <= threshold) {
        sort_keys(keys, count);
        return;
    }
    key_split split = partition_keys(keys, count);
    FW_HANDLE(quicksort) high;
    FW_FORK(high, quicksort, keys + split.high_begin, count - split.high_begin, threshold);
    FW_CALL(quicksort, keys, split.low_end, threshold);
    FW_JOIN(high, quicksort);
}

static fw_status run(fw_trial *trial) {
    sort_state *state = trial->state;
    return FW_RUN(trial->pool, NULL, quicksort, state->keys, (size_t)trial->size,
                  (size_t)trial->threshold);
}

FW_WORKLOAD(.name = "quicksort", .summary = "sorts 64-bit keys: uneven splits", SORTING_FIELDS,
            .setup = setup_keys, .run = run)
