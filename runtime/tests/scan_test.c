/* fw_scan, over ranges, which shows the order too. */
#include "loop_bodies.h"

#include <stdlib.h>

typedef struct scanned {
    meeting helped;
    unsigned char *visits;
} scanned;

static void fold_meeting(void *a_scanned, size_t begin, size_t end, void *accumulator) {
    scanned *self = a_scanned;
    meet(&self->helped, begin, end);
    join_ranges(nullptr, accumulator, &(range){begin, end});
}

static void scan_meeting(void *a_scanned, size_t begin, size_t end, void *accumulator) {
    const range *before = accumulator;
    CHECK(before->begin == 0 && before->end == begin);
    for (size_t i = begin; i < end; i++) ((scanned *)a_scanned)->visits[i]++;
    fold_meeting(a_scanned, begin, end, accumulator);
}

POOL_TEST(a_scan_gives_each_index_all_that_comes_before) {
    const fw_scanner scanner = {sizeof(range), fold_meeting, join_ranges, scan_meeting};
    fw_pool *pool = create_pool(options);
    for (size_t count = 0; count < 200000; count = 7 * count + 3) {
        for (int is_helped = 0; is_helped <= (options.threads > 1 && count > 0); is_helped++) {
            scanned state = {{.count = count, .is_armed = is_helped}, calloc(count + 1, 1)};
            CHECK(state.visits);
            range all = {};
            CHECK_OK(fw_scan(pool, 0, count, &scanner, &state, &all));
            CHECK(all.begin == 0 && all.end == count);
            for (size_t i = 0; i <= count; i++) CHECK_EQUAL(state.visits[i], i < count);
            free(state.visits);
        }
    }
    CHECK_OK(fw_pool_destroy(pool));
}

static void scan_and_shut_down(void *a_scanned, size_t begin, size_t end, void *accumulator) {
    if (begin == 0) CHECK_OK(fw_pool_shutdown(fw_current_pool()));
    scan_meeting(a_scanned, begin, end, accumulator);
}

SCHEDULER_TEST(a_scan_that_has_begun_outlasts_a_shutdown) {
    const fw_scanner scanner = {sizeof(range), fold_meeting, join_ranges, scan_and_shut_down};
    options.threads = 2;
    fw_pool *pool = create_pool(options);
    unsigned char visits[1000] = {};
    scanned state = {{.count = sizeof visits, .is_armed = true}, visits};
    CHECK_OK(fw_scan(pool, 0, sizeof visits, &scanner, &state, &(range){}));
    for (size_t i = 0; i < sizeof visits; i++) CHECK_EQUAL(visits[i], 1);
    CHECK_OK(fw_pool_destroy(pool));
}
