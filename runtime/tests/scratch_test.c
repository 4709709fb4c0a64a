#include "check.h"

#include "base/system.h"

#include <string.h>

/* A copy that is no atomic, so that sharing one loses counts and is a race. */
typedef struct tally {
    long count;
    int worker;
} tally;

typedef struct census {
    fw_scratch *scratch;
    atomic_int made, destroyed;
    int visited;
    long total;
} census;

static bool make_tally(void *a_census, void *copy) {
    CHECK_EQUAL(((tally *)copy)->count, 0);
    ((tally *)copy)->worker = fw_worker_index();
    increment(&((census *)a_census)->made);
    return true;
}

static void destroy_tally(void *a_census, void *) {
    increment(&((census *)a_census)->destroyed);
}

static void begin(census *self) {
    const fw_scratch_type type = {sizeof(tally), .init = make_tally, .destroy = destroy_tally};
    CHECK_OK(fw_scratch_create(&self->scratch, &type, self));
}

static void count(void *a_census) {
    tally *own = fw_scratch_get(((census *)a_census)->scratch);
    CHECK(own && own->worker == fw_worker_index());
    own->count++;
}

static void add_up(void *a_census, void *copy) {
    ((census *)a_census)->visited++;
    ((census *)a_census)->total += ((tally *)copy)->count;
}

/* Returns the number of copies. */
static int finish(census *self, long total) {
    CHECK_OK(fw_scratch_visit(self->scratch, add_up, self));
    CHECK_EQUAL(self->total, total);
    CHECK_EQUAL(self->visited, self->made);
    CHECK_EQUAL(self->destroyed, 0);
    fw_scratch_destroy(self->scratch);
    CHECK_EQUAL(self->destroyed, self->made);
    return self->made;
}

static void count_each(void *a_census, size_t from, size_t to) {
    for (; from < to; from++) count(a_census);
}

POOL_TEST(loops_and_submissions_count_in_their_own_copies) {
    census all = {};
    begin(&all);
    fw_pool *pool = create_pool(options);
    CHECK_EQUAL(all.made, 0);
    for (int i = 0; i < 1000; i++) CHECK_OK(fw_execute(pool, count, &all));
    CHECK_OK(fw_for(pool, 0, 100000, 10, count_each, &all));
    int workers = fw_worker_count(pool);
    CHECK_OK(fw_pool_destroy(pool));
    CHECK(finish(&all, 101000) <= workers);
}

typedef struct meeting {
    census all;
    gate gate;
} meeting;

static void count_and_meet(void *a_meeting) {
    meeting *self = a_meeting;
    count(&self->all);
    wait_at_gate(&self->gate);
    count(&self->all);
}

/* More of them than the table has buckets. */
TEST(the_workers_of_two_pools_have_a_copy_each) {
    enum { THREADS = SLOWDOWN > 1 ? 8 : 150 };
    meeting self = {};
    begin(&self.all);
    fw_pool *pools[2];
    for (int p = 0; p < 2; p++) {
        pools[p] = create_pool((fw_pool_options){FW_CENTRAL, .threads = THREADS});
        for (int i = 0; i < THREADS; i++) CHECK_OK(fw_execute(pools[p], count_and_meet, &self));
    }
    await_at_least(&self.gate.arrived, 2 * THREADS);
    open_gate(&self.gate);
    for (int p = 0; p < 2; p++) CHECK_OK(fw_pool_destroy(pools[p]));
    CHECK_EQUAL(finish(&self.all, 4 * THREADS), 2 * THREADS);
}

FW_VOID_TASK(count_in_a_run, (census *, all)) {
    count(all);
}

TEST(a_caller_that_borrows_a_seat_uses_its_copy) {
    census all = {};
    begin(&all);
    fw_pool *pool = create_pool((fw_pool_options){.threads = 1, .max_spares = FW_NONE});
    CHECK_OK(FW_RUN(pool, NULL, count_in_a_run, &all));
    CHECK_OK(fw_execute(pool, count, &all));
    CHECK_OK(fw_pool_destroy(pool));
    CHECK_EQUAL(finish(&all, 2), 1);
}

static void count_in_a_hook(void *a_meeting, int) {
    count(&((meeting *)a_meeting)->all);
}

TEST(hooks_and_callers_without_a_seat_have_their_threads_copy) {
    meeting self = {};
    begin(&self.all);
    fw_pool *pool = create_pool((fw_pool_options){
        FW_CENTRAL, .threads = 2, .capacity = 1, .when_full = FW_CALLER_RUNS, .context = &self,
        .on_thread_start = count_in_a_hook, .on_thread_exit = count_in_a_hook});
    CHECK_EQUAL(self.all.made, 2);
    for (int i = 1; i <= 2; i++) {
        CHECK_OK(fw_execute(pool, wait_at_gate, &self.gate));
        await_at_least(&self.gate.arrived, i);
    }
    CHECK_OK(fw_execute(pool, do_nothing, NULL));
    CHECK_OK(fw_execute(pool, count, &self.all));
    CHECK_EQUAL(((tally *)fw_scratch_get(self.all.scratch))->count, 1);
    open_gate(&self.gate);
    CHECK_OK(fw_pool_destroy(pool));
    CHECK_EQUAL(finish(&self.all, 5), 3);
}

TEST(a_copy_is_zeroed_and_aligned_and_has_whole_lines) {
    for (size_t alignment = 0; alignment <= 1 << 21; alignment = alignment ? 2 * alignment : 1) {
        for (size_t size = 1; size < 10000; size = 5 * size + 3) {
            fw_scratch *scratch;
            CHECK_OK(fw_scratch_create(
                &scratch, &(fw_scratch_type){.size = size, .alignment = alignment}, NULL));
            unsigned char *copy = fw_scratch_get(scratch);
            CHECK(copy && (uintptr_t)copy % FW_CACHE_LINE == 0);
            CHECK(!alignment || (uintptr_t)copy % alignment == 0);
            for (size_t at = 0; at < size; at++) CHECK_EQUAL(copy[at], 0);
            memset(copy, 0xFF, size + -size % FW_CACHE_LINE);
            CHECK(fw_scratch_get(scratch) == copy);
            fw_scratch_destroy(scratch);
        }
    }
}

static bool refuse_at_first(void *a_census, void *copy) {
    static bool has_refused;
    if (has_refused) return make_tally(a_census, copy);
    has_refused = true;
    return false;
}

TEST(a_copy_that_cannot_be_made_is_tried_again) {
    census all = {};
    const fw_scratch_type type = {sizeof(tally), .init = refuse_at_first, .destroy = destroy_tally};
    CHECK_OK(fw_scratch_create(&all.scratch, &type, &all));
    CHECK(!fw_scratch_get(all.scratch));
    count(&all);
    CHECK_EQUAL(finish(&all, 1), 1);
}

static fw_status create(size_t size, size_t alignment) {
    fw_scratch *scratch;
    return fw_scratch_create(&scratch, &(fw_scratch_type){.size = size, .alignment = alignment},
                             NULL);
}

TEST(bad_scratch_is_refused_with_the_cause) {
    CHECK_STATUS(create(0, 8), FW_BAD_SIZE);
    CHECK_STATUS(create(SIZE_MAX - 8, 8), FW_BAD_SIZE);
    CHECK_STATUS(create(8, SIZE_MAX / 2 + 1), FW_BAD_SIZE);
    CHECK_STATUS(create(8, 24), FW_BAD_ALIGNMENT);
    fw_scratch *scratch;
    CHECK_STATUS(fw_scratch_create(NULL, &(fw_scratch_type){.size = 1}, NULL), FW_NULL_ARGUMENT);
    CHECK_STATUS(fw_scratch_create(&scratch, NULL, NULL), FW_NULL_ARGUMENT);
    CHECK(!scratch && !fw_scratch_get(scratch));
    CHECK_STATUS(fw_scratch_visit(scratch, add_up, NULL), FW_NULL_ARGUMENT);
    fw_scratch_destroy(scratch);
}
