/* A run's tasks use its caller's floating-point mode, and submissions that of the pool's creator.
 */
#include "actions.h"
#include "tasks.h"

#include <fenv.h>

/* fegetround reads only one of x86-64's two units. */
static void check_rounding(int expected) {
    volatile double one = 1, tiny = 1e-30;
    volatile double above = one + tiny, below = one - tiny;
    CHECK_EQUAL(fegetround(), expected);
    CHECK_EQUAL(above > 1, expected == FE_UPWARD);
    CHECK_EQUAL(below < 1, expected == FE_DOWNWARD);
}

static void meet_rounding_upward(void *arrivals, size_t begin, size_t end) {
    (void)begin, (void)end;
    check_rounding(FE_UPWARD);
    increment(arrivals);
    fw_blocking_begin();
    await_at_least(arrivals, 4);
    fw_blocking_end();
}

static int round_to_nearest(void *unused, void **value) {
    (void)unused, (void)value;
    check_rounding(FE_TONEAREST);
    return 0;
}

POOL_TEST(stolen_forks_and_queued_runs_round_as_their_caller_does) {
    for (options.borrow_seats = FW_ON; options.borrow_seats <= FW_OFF; options.borrow_seats++) {
        fw_pool *pool = create_pool(options);
        CHECK(fesetround(FE_UPWARD) == 0);
        atomic_int arrivals = 0;
        CHECK_OK(fw_for(pool, 0, 4, 1, meet_rounding_upward, &arrivals));
        check_rounding(FE_UPWARD);
        for (int i = 0; i < 20; i++) CHECK_OK(finish(submit(pool, round_to_nearest, NULL)));
        CHECK(fesetround(FE_TONEAREST) == 0);
        CHECK_OK(fw_pool_destroy(pool));
    }
}

static int help_while_rounding_upward(void *unused, void **value) {
    (void)unused, (void)value;
    CHECK(fesetround(FE_UPWARD) == 0);
    CHECK_OK(finish(submit(fw_current_pool(), round_to_nearest, NULL)));
    check_rounding(FE_UPWARD);
    atomic_int arrivals = 0;
    CHECK_OK(fw_for(fw_current_pool(), 0, 4, 1, meet_rounding_upward, &arrivals));
    return fesetround(FE_TONEAREST);
}

POOL_TEST(a_future_does_not_round_as_the_waiter_that_runs_it) {
    fw_pool *pool = create_pool(options);
    CHECK_OK(finish(submit(pool, help_while_rounding_upward, NULL)));
    CHECK_OK(fw_pool_destroy(pool));
}

static void round_downward_at_gate(void *a_gate) {
    check_rounding(FE_DOWNWARD);
    fw_blocking_begin();
    wait_at_gate(a_gate);
    fw_blocking_end();
}

POOL_TEST(workers_and_spares_round_as_the_pools_creator_did) {
    CHECK(fesetround(FE_DOWNWARD) == 0);
    fw_pool *pool = create_pool(options);
    CHECK(fesetround(FE_TONEAREST) == 0);
    gate held = {0};
    for (int i = 1; i <= options.threads + 2; i++) {
        CHECK_OK(fw_execute(pool, round_downward_at_gate, &held));
        await_at_least(&held.arrived, i);
    }
    open_gate(&held);
    CHECK_OK(fw_pool_destroy(pool));
}
