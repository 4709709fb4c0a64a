/* A stop request ends a loop, a reduction or a scan early. */
#include "loop_bodies.h"

typedef struct search {
    fw_stop found;
    atomic_size_t seen;
} search;

static void stop_at_once(void *a_search, size_t begin, size_t end) {
    search *self = a_search;
    add_lengths(&self->seen, begin, end);
    fw_stop_request(&self->found);
}

static void fold_and_stop(void *a_search, size_t begin, size_t end, void *count) {
    stop_at_once(a_search, begin, end);
    *(size_t *)count += end - begin;
}

static void add_counts(void *, void *left, const void *right) {
    *(size_t *)left += *(const size_t *)right;
}

POOL_TEST(a_stop_request_ends_a_loop_early) {
    constexpr size_t COUNT = 1000000;
    fw_pool *pool = create_pool(options);
    for (size_t grain = FW_AUTO_GRAIN; grain <= 10; grain += 10) {
        search state = {};
        CHECK_STATUS(fw_for_stoppable(pool, &state.found, 0, COUNT, grain, stop_at_once, &state),
                     FW_STOPPED);
        CHECK(state.seen > 0 && state.seen < COUNT / 2);

        search again = {};
        size_t folded = 0;
        const fw_reducer reducer = {sizeof folded, fold_and_stop, add_counts};
        CHECK_STATUS(
            fw_reduce_stoppable(pool, &again.found, 0, COUNT, grain, &reducer, &again, &folded),
            FW_STOPPED);
        CHECK(folded == again.seen && folded < COUNT / 2);

        atomic_size_t all = 0;
        CHECK_OK(fw_for_stoppable(pool, nullptr, 0, 1000, grain, add_lengths, &all));
        CHECK_EQUAL(all, 1000);
    }
    CHECK_OK(fw_pool_destroy(pool));
}

typedef struct stopped_scan {
    meeting helped;
    search search;
} stopped_scan;

static void count_meeting(void *a_scan, size_t begin, size_t end, void *count) {
    meet(&((stopped_scan *)a_scan)->helped, begin, end);
    *(size_t *)count += end - begin;
}

/* With helpers it stops once they have folded the last index, which is then never scanned. */
static void scan_and_stop(void *a_scan, size_t begin, size_t end, void *count) {
    stopped_scan *self = a_scan;
    count_meeting(self, begin, end, count);
    stop_at_once(&self->search, begin, end);
}

POOL_TEST(a_stop_request_ends_a_scan_early) {
    constexpr size_t COUNT = 1000000;
    const fw_scanner scanner = {sizeof(size_t), count_meeting, add_counts, scan_and_stop};
    fw_pool *pool = create_pool(options);
    stopped_scan state = {.helped = {.count = COUNT, .is_armed = options.threads > 1}};
    size_t total = 0;
    CHECK_STATUS(fw_scan_stoppable(pool, &state.search.found, 0, COUNT, &scanner, &state, &total),
                 FW_STOPPED);
    CHECK(state.search.seen < COUNT);
    CHECK_OK(fw_pool_destroy(pool));
}
