#include "actions.h"

#include <pthread.h>
#include <stdlib.h>

typedef struct coverage {
    unsigned char *visits;
    size_t offset, grain;
} coverage;

static void visit(void *context, size_t begin, size_t end) {
    coverage *self = context;
    CHECK(begin < end && (self->grain == FW_AUTO_GRAIN || end - begin <= self->grain));
    CHECK(fw_worker_index() >= 0);
    for (size_t i = begin; i < end; i++) self->visits[i - self->offset]++;
}

POOL_TEST(a_loop_covers_each_index_once) {
    static const size_t counts[] = {0, 1, 2, 63, 1000, 300000 / SLOWDOWN + 1},
                        grains[] = {FW_AUTO_GRAIN, 1, 77};
    fw_pool *pool = create_pool(options);
    for (size_t c = 0; c < sizeof counts / sizeof *counts; c++) {
        for (size_t g = 0; g < sizeof grains / sizeof *grains; g++) {
            coverage state = {calloc(counts[c] + 1, 1), SIZE_MAX - counts[c], grains[g]};
            CHECK(state.visits);
            CHECK_OK(fw_for(pool, state.offset, SIZE_MAX, state.grain, visit, &state));
            for (size_t i = 0; i <= counts[c]; i++) CHECK_EQUAL(state.visits[i], i < counts[c]);
            free(state.visits);
        }
    }
    CHECK_OK(fw_pool_destroy(pool));
}

/* Joining ranges is associative but does not commute. */
typedef struct range {
    size_t begin, end;
} range;

static void join_ranges(void *context, void *left, const void *right) {
    (void)context;
    range *first = left;
    const range *second = right;
    if (first->begin == first->end) first->begin = first->end = second->begin;
    CHECK_EQUAL(first->end, second->begin);
    first->end = second->end;
}

static void fold_range(void *context, size_t begin, size_t end, void *accumulator) {
    if (context) {
        range inner = {0, 0};
        static const fw_reducer reducer = {sizeof inner, fold_range, join_ranges};
        for (size_t i = begin; i < end; i++, inner.end = inner.begin = 0) {
            CHECK_OK(fw_reduce(context, 0, i + 1, 5, &reducer, NULL, &inner));
            CHECK_EQUAL(inner.end, i + 1);
        }
    }
    join_ranges(NULL, accumulator, &(range){begin, end});
}

POOL_TEST(nested_reductions_combine_in_order) {
    const fw_reducer reducer = {sizeof(range), fold_range, join_ranges};
    fw_pool *pool = create_pool(options);
    for (size_t grain = FW_AUTO_GRAIN; grain < 4; grain++) {
        range all = {0, 0};
        CHECK_OK(fw_reduce(pool, 3, 400, grain, &reducer, pool, &all));
        CHECK(all.begin == 3 && all.end == 400);
    }
    CHECK_OK(fw_pool_destroy(pool));
}

static void fold_harmonic(void *context, size_t begin, size_t end, void *sum) {
    (void)context;
    for (size_t i = begin; i < end; i++) *(float *)sum += 1.0F / (float)i;
}

static void add_floats(void *context, void *left, const void *right) {
    (void)context;
    *(float *)left += *(const float *)right;
}

POOL_TEST(a_fixed_grain_repeats_floating_point_exactly) {
    static float first_answer; /* across schedulers and thread counts too */
    const fw_reducer reducer = {sizeof(float), fold_harmonic, add_floats};
    fw_pool *pool = create_pool(options);
    for (int run = 0; run < 5; run++) {
        float sum = 0;
        CHECK_OK(fw_reduce(pool, 1, 200000, 37, &reducer, NULL, &sum));
        if (first_answer == 0) first_answer = sum;
        CHECK(sum == first_answer && sum > 12.78F && sum < 12.79F);
    }
    CHECK_OK(fw_pool_destroy(pool));
}

/* The accumulator's first word counts indices, and the context is its alignment. */
static void count_aligned(void *alignment, size_t begin, size_t end, void *count) {
    CHECK_EQUAL((uintptr_t)count % *(size_t *)alignment, 0);
    *(size_t *)count += end - begin;
}

static void add_aligned(void *alignment, void *left, const void *right) {
    CHECK_EQUAL((uintptr_t)right % *(size_t *)alignment, 0);
    count_aligned(alignment, 0, *(const size_t *)right, left);
}

POOL_TEST(accumulators_are_aligned_as_the_callers_is) {
    constexpr size_t LARGEST = 8 * FW_MAX_ACCUMULATOR;
    fw_pool *pool = create_pool(options);
    for (size_t alignment = sizeof(size_t); alignment <= LARGEST; alignment *= 2) {
        alignas(LARGEST) size_t count[LARGEST / sizeof(size_t)] = {};
        const fw_reducer reducer = {alignment, count_aligned, add_aligned};
        CHECK_OK(fw_reduce(pool, 0, 1000, 3, &reducer, &alignment, count));
        CHECK_EQUAL(count[0], 1000);
        count[0] = 0;
        CHECK_OK(fw_reduce(pool, 0, 50, FW_AUTO_GRAIN, &reducer, &alignment, count));
        CHECK_EQUAL(count[0], 50);
    }
    CHECK_OK(fw_pool_destroy(pool));
}

static void meet_the_others(void *arrived, size_t begin, size_t end) {
    CHECK_EQUAL(end - begin, 1);
    increment(arrived);
    await_at_least(arrived, 2);
}

TEST(a_loop_of_few_slow_indices_starts_them_together) {
    fw_pool *pool = create_pool((fw_pool_options){.scheduler = FW_STEAL, .threads = 2});
    atomic_int arrived = 0;
    CHECK_OK(fw_for(pool, 0, 2, FW_AUTO_GRAIN, meet_the_others, &arrived));
    CHECK_EQUAL(arrived, 2);
    CHECK_OK(fw_pool_destroy(pool));
}

static void add_lengths(void *total, size_t begin, size_t end) {
    atomic_fetch_add((atomic_size_t *)total, end - begin);
}

POOL_TEST(a_loop_may_cover_every_size_t) {
    fw_pool *pool = create_pool(options);
    static const size_t ends[] = {UINT32_MAX / 2, UINT32_MAX / 2 + 2, UINT32_MAX, SIZE_MAX};
    for (size_t run = 0; run < 12; run++) {
        atomic_size_t total = 0;
        CHECK_OK(fw_for(pool, 0, ends[run % 4], FW_AUTO_GRAIN, add_lengths, &total));
        CHECK(total == ends[run % 4]);
    }
    CHECK_OK(fw_pool_destroy(pool));
}

/* --- Loops that others must help with: one index waits for an index of the other end. --- */

typedef struct meeting {
    size_t count, waiter;
    bool is_armed;
    atomic_int far_end_ran;
} meeting;

static void meet(meeting *self, size_t begin, size_t end) {
    size_t far_end = self->waiter < self->count / 2 ? self->count - 1 : 0;
    if (begin <= far_end && far_end < end) increment(&self->far_end_ran);
    if (self->is_armed && begin <= self->waiter && self->waiter < end) {
        CHECK(end - begin < self->count);
        await_at_least(&self->far_end_ran, 1);
    }
}

static void meet_in_loop(void *a_meeting, size_t begin, size_t end) {
    meet(a_meeting, begin, end);
}

/* The owner is stuck in its first piece, so only the watchdog can call for help. */
POOL_TEST(a_loop_that_was_quick_is_shared_when_it_turns_slow) {
    if (options.threads == 1) return;
    fw_pool *pool = create_pool(options);
    for (int run = 0; run < 3000; run++) {
        if (run == 2000) sleep_for(50 * FW_MILLISECOND); /* the watchdog has stood down */
        meeting state = {.count = 1000, .is_armed = run % 1000 == 0 && run > 0};
        CHECK_OK(fw_for(pool, 0, state.count, FW_AUTO_GRAIN, meet_in_loop, &state));
        CHECK_EQUAL(state.far_end_ran, 1);
    }
    CHECK_OK(fw_pool_destroy(pool));
}

static void wait_for_the_last(void *latch, size_t begin, size_t end) {
    if (end == 1000) fw_latch_count_down(latch);
    if (begin == 0) CHECK_OK(fw_latch_wait(latch, FW_FOREVER));
}

static void hold_worker(void *latch) {
    CHECK_OK(fw_latch_wait(latch, FW_FOREVER));
}

/* No thread sleeps, so there is no watchdog. */
SCHEDULER_TEST(a_spare_takes_over_the_loop_of_a_blocked_owner) {
    options.threads = 2;
    fw_pool *pool = create_pool(options);
    fw_latch *latch;
    CHECK_OK(fw_latch_create(&latch, 1));
    for (int i = 0; i < 2; i++) CHECK_OK(fw_execute(pool, hold_worker, latch));
    let_others_go_first();
    CHECK_OK(fw_for(pool, 0, 1000, FW_AUTO_GRAIN, wait_for_the_last, latch));
    CHECK_OK(fw_pool_destroy(pool));
    fw_latch_destroy(latch);
}

typedef struct nest {
    fw_pool *pool;
    atomic_int outer_started;
    int owner;
} nest;

static void run_inner_loop_elsewhere(void *a_nest, size_t begin, size_t end) {
    nest *self = a_nest;
    meet_the_others(&self->outer_started, begin, end);
    if (fw_worker_index() == self->owner) return;
    atomic_int arrived = 0;
    CHECK_OK(fw_for(self->pool, 0, 2, FW_AUTO_GRAIN, meet_the_others, &arrived));
}

static void run_outer_loop(void *a_nest) {
    nest *self = a_nest;
    self->owner = fw_worker_index();
    CHECK_OK(fw_for(self->pool, 0, 2, FW_AUTO_GRAIN, run_inner_loop_elsewhere, self));
}

/* There is no third thread, so the inner loop's two indices need the outer loop's owner. */
SCHEDULER_TEST(an_owner_that_waits_helps_with_a_helpers_loop) {
    options.threads = 2;
    options.max_spares = FW_NONE;
    fw_pool *pool = create_pool(options);
    for (int run = 0; run < 5; run++) {
        nest state = {.pool = pool};
        CHECK_OK(fw_execute(pool, run_outer_loop, &state));
        CHECK_OK(fw_pool_wait_idle(pool, FW_FOREVER));
    }
    CHECK_OK(fw_pool_destroy(pool));
}

static void descend(void *depth_left, size_t begin, size_t) {
    if (begin > 0) return;
    int deeper = *(int *)depth_left - 1;
    if (deeper == 0) return;
    CHECK_OK(fw_for(fw_current_pool(), 0, 2, FW_AUTO_GRAIN, descend, &deeper));
    *(int *)depth_left = deeper;
}

POOL_TEST(loops_nest_deeper_than_a_seat_has_workshares) {
    fw_pool *pool = create_pool(options);
    int depth = 200;
    CHECK_OK(fw_for(pool, 0, 2, FW_AUTO_GRAIN, descend, &depth));
    CHECK_EQUAL(depth, 1);
    CHECK_OK(fw_pool_destroy(pool));
}

/* --- A seat that a loop's caller holds unseen --- */

typedef struct held_loop {
    fw_pool *pool;
    gate inside;
    atomic_int ended;
} held_loop;

static void wait_inside(void *a_held, size_t begin, size_t) {
    held_loop *self = a_held;
    if (!self || begin > 0) return;
    wait_at_gate(&self->inside);
    increment(&self->ended);
}

static void *loop_twice(void *a_held) {
    held_loop *self = a_held;
    CHECK_OK(fw_for(self->pool, 0, 1, FW_AUTO_GRAIN, wait_inside, nullptr));
    CHECK_OK(fw_for(self->pool, 0, 1, FW_AUTO_GRAIN, wait_inside, self));
    return nullptr;
}

POOL_TEST(waits_for_the_pool_see_a_callers_second_loop) {
    held_loop state = {.pool = create_pool(options)};
    pthread_t caller;
    CHECK_EQUAL(pthread_create(&caller, nullptr, loop_twice, &state), 0);
    await_at_least(&state.inside.arrived, 1);
    CHECK_STATUS(fw_pool_wait_idle(state.pool, FW_NO_WAIT), FW_TIMED_OUT);
    CHECK_OK(fw_pool_shutdown(state.pool));
    CHECK_STATUS(fw_pool_await_termination(state.pool, FW_NO_WAIT), FW_TIMED_OUT);
    open_gate(&state.inside);
    CHECK_OK(fw_pool_await_termination(state.pool, FW_FOREVER));
    CHECK_EQUAL(state.ended, 1);
    CHECK_EQUAL(pthread_join(caller, nullptr), 0);
    CHECK_EQUAL(counts_of(state.pool).completed, 2);
    CHECK_OK(fw_pool_destroy(state.pool));
}

POOL_TEST(shutdown_refuses_the_next_loop_of_the_same_caller) {
    fw_pool *pool = create_pool(options);
    for (int run = 0; run < 3; run++)
        CHECK_OK(fw_for(pool, 0, 1, FW_AUTO_GRAIN, wait_inside, nullptr));
    CHECK_OK(fw_pool_wait_idle(pool, FW_FOREVER));
    CHECK_EQUAL(counts_of(pool).completed, 3);
    CHECK_OK(fw_for(pool, 0, 1, FW_AUTO_GRAIN, wait_inside, nullptr));
    CHECK_OK(fw_pool_shutdown(pool));
    CHECK_STATUS(fw_for(pool, 0, 1, FW_AUTO_GRAIN, wait_inside, nullptr), FW_SHUT_DOWN);
    CHECK_OK(fw_pool_destroy(pool));
}

typedef struct cancelling {
    fw_pool *pool;
    fw_future *timer;
} cancelling;

static void cancel_timer(void *a_cancelling, size_t, size_t) {
    if (a_cancelling) CHECK_OK(fw_future_cancel(((cancelling *)a_cancelling)->timer));
}

static void *wait_until_idle(void *pool) {
    CHECK_OK(fw_pool_wait_idle(pool, FW_FOREVER));
    return nullptr;
}

SCHEDULER_TEST(a_loop_that_ends_the_last_submission_ends_a_wait_for_idle) {
    cancelling state = {.pool = create_pool(options)};
    CHECK_OK(
        fw_schedule(state.pool, &state.timer, &(fw_action){.function = succeed}, 3600 * FW_SECOND));
    pthread_t waiter;
    CHECK_EQUAL(pthread_create(&waiter, nullptr, wait_until_idle, state.pool), 0);
    let_others_go_first();
    CHECK_OK(fw_for(state.pool, 0, 1, FW_AUTO_GRAIN, cancel_timer, nullptr));
    CHECK_OK(fw_for(state.pool, 0, 1, FW_AUTO_GRAIN, cancel_timer, &state));
    CHECK_EQUAL(pthread_join(waiter, nullptr), 0);
    fw_future_release(state.timer);
    CHECK_OK(fw_pool_destroy(state.pool));
}

/* --- Stopping --- */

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

/* --- Tiles --- */

typedef struct grid {
    size_t rows, columns; /* the most in a tile */
    unsigned char visits[210][140];
} grid;

static void visit_tile(void *a_grid, fw_tile tile) {
    grid *self = a_grid;
    CHECK(tile.row_begin < tile.row_end && tile.column_begin < tile.column_end);
    CHECK(!self->rows || tile.row_end - tile.row_begin <= self->rows);
    CHECK(!self->columns || tile.column_end - tile.column_begin <= self->columns);
    for (size_t row = tile.row_begin; row < tile.row_end; row++)
        for (size_t column = tile.column_begin; column < tile.column_end; column++)
            self->visits[row][column]++;
}

POOL_TEST(tiles_cover_each_cell_once) {
    static const fw_tile areas[] = {
        {3, 203, 5, 136}, {7, 8, 0, 140}, {0, 210, 9, 10}, {4, 4, 0, 9}};
    static const size_t sides[] = {FW_AUTO_GRAIN, 1, 17, SIZE_MAX};
    fw_pool *pool = create_pool(options);
    for (size_t shape = 0; shape < 64; shape++) {
        fw_tile area = areas[shape / 16];
        grid state = {.rows = sides[shape % 4], .columns = sides[shape / 4 % 4]};
        CHECK_OK(fw_for_tiles(pool, area, state.rows, state.columns, visit_tile, &state));
        for (size_t row = 0; row < 210; row++)
            for (size_t column = 0; column < 140; column++)
                CHECK_EQUAL(state.visits[row][column],
                            row >= area.row_begin && row < area.row_end &&
                                column >= area.column_begin && column < area.column_end);
    }
    CHECK_STATUS(fw_for_tiles(pool, (fw_tile){0, 1, 2, 1}, 1, 1, visit_tile, nullptr),
                 FW_BAD_RANGE);
    CHECK_STATUS(fw_for_tiles(pool, (fw_tile){0, SIZE_MAX, 0, 2}, 1, 1, visit_tile, nullptr),
                 FW_BAD_RANGE);
    CHECK_OK(fw_pool_destroy(pool));
}

/* --- Scans, of ranges, which shows the order too --- */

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

typedef struct histogram {
    size_t bins[4096];
} histogram;

static void fill_bins(void *a_meeting, size_t begin, size_t end, void *a_histogram) {
    meet(a_meeting, begin, end);
    for (size_t i = begin; i < end; i++) ((histogram *)a_histogram)->bins[i % 4096]++;
}

static void add_bins(void *, void *left, const void *right) {
    for (size_t bin = 0; bin < 4096; bin++)
        ((histogram *)left)->bins[bin] += ((const histogram *)right)->bins[bin];
}

POOL_TEST(an_accumulator_may_be_large) {
    const fw_reducer reducer = {sizeof(histogram), fill_bins, add_bins};
    fw_pool *pool = create_pool(options);
    for (size_t grain = FW_AUTO_GRAIN; grain <= 9000; grain += 9000) {
        histogram result = {};
        meeting state = {.count = (size_t)25 * 4096,
                         .is_armed = options.threads > 1 && grain == FW_AUTO_GRAIN};
        CHECK_OK(fw_reduce(pool, 0, state.count, grain, &reducer, &state, &result));
        for (size_t bin = 0; bin < 4096; bin++) CHECK_EQUAL(result.bins[bin], 25);
    }
    CHECK_OK(fw_pool_destroy(pool));
}

TEST(bad_loops_are_refused_with_the_cause) {
    fw_pool *pool = create_pool((fw_pool_options){.threads = 1});
    float sum = 0;
    fw_reducer reducer = {0, fold_harmonic, add_floats};
    CHECK_STATUS(fw_for(pool, 2, 1, 1, visit, NULL), FW_BAD_RANGE);
    CHECK_STATUS(fw_for(pool, 0, 1, 1, NULL, NULL), FW_NULL_ARGUMENT);
    CHECK_STATUS(fw_for(NULL, 0, 1, 1, visit, NULL), FW_NULL_ARGUMENT);
    CHECK_STATUS(fw_reduce(pool, 0, 1, 1, &reducer, NULL, &sum), FW_BAD_ACCUMULATOR);
    CHECK_STATUS(fw_reduce(pool, 0, 1, 1, NULL, NULL, &sum), FW_NULL_ARGUMENT);
    CHECK_OK(fw_pool_destroy(pool));
}
