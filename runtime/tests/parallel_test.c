#include "check.h"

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
    fw_pool *pool = create_pool(options);
    for (size_t alignment = sizeof(size_t); alignment <= FW_MAX_ACCUMULATOR; alignment *= 2) {
        _Alignas(FW_MAX_ACCUMULATOR) size_t count[FW_MAX_ACCUMULATOR / sizeof(size_t)] = {0};
        const fw_reducer reducer = {alignment, count_aligned, add_aligned};
        CHECK_OK(fw_reduce(pool, 0, 1000, 3, &reducer, &alignment, count));
        CHECK_EQUAL(count[0], 1000);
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

TEST(bad_loops_are_refused_with_the_cause) {
    fw_pool *pool = create_pool((fw_pool_options){.threads = 1});
    float sum = 0;
    fw_reducer reducer = {FW_MAX_ACCUMULATOR + 1, fold_harmonic, add_floats};
    CHECK_STATUS(fw_for(pool, 2, 1, 1, visit, NULL), FW_BAD_RANGE);
    CHECK_STATUS(fw_for(pool, 0, 1, 1, NULL, NULL), FW_NULL_ARGUMENT);
    CHECK_STATUS(fw_for(NULL, 0, 1, 1, visit, NULL), FW_NULL_ARGUMENT);
    CHECK_STATUS(fw_reduce(pool, 0, 1, 1, &reducer, NULL, &sum), FW_BAD_ACCUMULATOR);
    CHECK_STATUS(fw_reduce(pool, 0, 1, 1, NULL, NULL, &sum), FW_NULL_ARGUMENT);
    CHECK_OK(fw_pool_destroy(pool));
}
