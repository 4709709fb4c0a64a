/* The seat that a loop's caller holds unseen between loops. */
#include "actions.h"

#include <pthread.h>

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
