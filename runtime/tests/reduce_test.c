/* fw_reduce: the order of combining, and accumulators. */
#include "loop_bodies.h"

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

TEST(bad_reductions_are_refused_with_the_cause) {
    fw_pool *pool = create_pool((fw_pool_options){.threads = 1});
    float sum = 0;
    fw_reducer reducer = {0, fold_harmonic, add_floats};
    CHECK_STATUS(fw_reduce(pool, 0, 1, 1, &reducer, NULL, &sum), FW_BAD_ACCUMULATOR);
    CHECK_STATUS(fw_reduce(pool, 0, 1, 1, NULL, NULL, &sum), FW_NULL_ARGUMENT);
    CHECK_OK(fw_pool_destroy(pool));
}
