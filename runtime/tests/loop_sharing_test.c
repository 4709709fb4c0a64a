/* Loops that other threads must help with. */
#include "loop_bodies.h"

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
