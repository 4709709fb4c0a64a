#include "actions.h"

static int check_not_early(void *due, void **value) {
    (void)value;
    CHECK(fw_now() >= *(int64_t *)due);
    return 0;
}

POOL_TEST(no_timer_is_early_or_lost) {
    enum { TIMERS = 200 };
    fw_pool *pool = create_pool(options);
    probe distant = {0};
    fw_future *never, *futures[TIMERS];
    CHECK_OK(fw_schedule(pool, &never, PROBE(&distant), FW_FOREVER - 1));
    int64_t dues[TIMERS];
    for (int i = 0; i < TIMERS; i++) {
        fw_duration delay = i * 37 % TIMERS * 20 * FW_MICROSECOND;
        dues[i] = fw_now() + delay;
        CHECK_OK(fw_schedule(pool, &futures[i], &(fw_action){check_not_early, &dues[i], NULL, 0},
                             delay));
    }
    for (int i = 0; i < TIMERS; i++) CHECK_OK(finish(futures[i]));
    CHECK_OK(fw_future_cancel(never));
    CHECK_STATUS(finish(never), FW_CANCELLED);
    CHECK_PROBE(distant, 0);
    CHECK_OK(fw_pool_destroy(pool));
}

enum { TIED_TIMERS = 300 };
static char places[TIED_TIMERS];
static int next_place;

static int check_place(void *place, void **value) {
    (void)value;
    CHECK_EQUAL((char *)place - places, next_place++);
    return 0;
}

POOL_TEST(equal_deadlines_run_in_submission_order) {
    options.threads = 1;
    fw_pool *pool = create_pool(options);
    int64_t due = fw_now() + 3 * FW_MILLISECOND;
    next_place = 0;
    for (int i = 0; i < TIED_TIMERS; i++)
        CHECK_OK(fw_schedule_at(pool, NULL, &(fw_action){check_place, &places[i], NULL, 0}, due));
    CHECK_OK(fw_pool_destroy(pool));
    CHECK_EQUAL(next_place, TIED_TIMERS);
}

POOL_TEST(cancelling_frees_a_timer_at_once) {
    options.capacity = 1;
    fw_pool *pool = create_pool(options);
    for (int i = 0; i < 3; i++) {
        probe task = {0};
        fw_future *future;
        CHECK_OK(i % 2 ? fw_schedule(pool, &future, PROBE(&task), AN_HOUR)
                       : fw_schedule_every(pool, &future, PROBE(&task), AN_HOUR, 1, FW_FIXED_RATE));
        CHECK_STATUS(fw_schedule(pool, NULL, PROBE(&task), AN_HOUR), FW_REJECTED);
        CHECK_STATUS(fw_pool_wait_idle(pool, FW_NO_WAIT), i % 2 ? FW_TIMED_OUT : FW_OK);
        CHECK_OK(fw_future_cancel(future));
        CHECK_PROBE(task, 0);
        CHECK_OK(fw_pool_wait_idle(pool, FW_FOREVER));
        fw_future_release(future);
    }
    CHECK_OK(fw_pool_destroy(pool));
}

POOL_TEST(cancelling_races_safely_with_firing) {
    fw_pool *pool = create_pool(options);
    for (int i = 0; i < 200 / SLOWDOWN; i++) {
        probe task = {0};
        fw_future *future;
        CHECK_OK(i % 2 ? fw_schedule(pool, &future, PROBE(&task), 0)
                       : fw_schedule_every(pool, &future, PROBE(&task), 0, 1, FW_FIXED_RATE));
        for (int look = 0; look < i * 100; look++) fw_future_poll(future);
        bool is_cancelled = fw_future_cancel(future) == FW_OK;
        CHECK_STATUS(finish(future), is_cancelled ? FW_CANCELLED : FW_OK);
        CHECK_PROBE(task, task.ends);
    }
    CHECK_OK(fw_pool_destroy(pool));
}

#define PERIOD FW_MILLISECOND
enum { RUNS = 5 };

/* The first run overruns by several periods. Its fields are plain, since runs never overlap. */
typedef struct ticker {
    fw_future *future;
    fw_duration overrun;
    int runs;
    bool is_running;
    int64_t starts[RUNS], ends[RUNS];
} ticker;

static int tick(void *arg, void **value) {
    (void)value;
    ticker *self = arg;
    CHECK(!self->is_running && self->runs < RUNS);
    self->is_running = true;
    self->starts[self->runs] = fw_now();
    if (self->runs == 0) sleep_for(self->overrun);
    self->ends[self->runs++] = fw_now();
    if (self->runs == RUNS) CHECK_OK(fw_future_cancel(self->future));
    self->is_running = false;
    return 0;
}

static ticker run_ticker(fw_pool *pool, fw_repeat repeat) {
    ticker self = {.overrun = RUNS * PERIOD};
    int64_t started = fw_now();
    CHECK_OK(fw_schedule_every(pool, &self.future, &(fw_action){tick, &self, NULL, 0}, PERIOD,
                               PERIOD, repeat));
    CHECK_STATUS(finish(self.future), FW_CANCELLED);
    CHECK_EQUAL(self.runs, RUNS);
    for (int i = 0; i < RUNS; i++) CHECK(self.starts[i] >= started + (i + 1) * PERIOD);
    return self;
}

POOL_TEST(fixed_delay_counts_from_the_end_and_fixed_rate_skips_missed_runs) {
    fw_pool *pool = create_pool(options);
    ticker delayed = run_ticker(pool, FW_FIXED_DELAY), skipping = run_ticker(pool, FW_FIXED_RATE);
    for (int i = 1; i < RUNS; i++) {
        CHECK(delayed.starts[i] >= delayed.ends[i - 1] + PERIOD);
        CHECK(skipping.starts[i] >= skipping.ends[0] + (i - 1) * PERIOD);
    }
    CHECK_OK(fw_pool_destroy(pool));
}

TEST(catching_up_makes_the_missed_runs) {
    fw_pool *pool = create_pool(fw_scheduled_preset(1));
    gate held = {0};
    probe behind = {.gate = &held};
    fw_future *periodic;
    CHECK_OK(fw_schedule_every(pool, &periodic, PROBE(&behind), 0, PERIOD, FW_FIXED_RATE_CATCH_UP));
    /* Only a timer that catches up can come level with the clock after this. */
    await_at_least(&held.arrived, 1);
    int64_t started = fw_now();
    sleep_for(20 * PERIOD);
    open_gate(&held);
    while (behind.runs < (fw_now() - started) / PERIOD) sleep_for(PERIOD / 10);
    CHECK_OK(fw_pool_destroy(pool));
    CHECK_STATUS(finish(periodic), FW_CANCELLED);
}

POOL_TEST(a_failed_run_is_reported_and_the_timer_goes_on) {
    reports seen = {0};
    fw_pool *pool = create_reporting_pool(options, &seen);
    probe task = {.error = 2};
    CHECK_OK(fw_schedule_every(pool, NULL, PROBE(&task), 0, FW_MICROSECOND, FW_FIXED_DELAY));
    await_at_least(&seen.count, 3);
    CHECK_OK(fw_pool_destroy(pool));
    CHECK_PROBE(task, seen.count);
    CHECK_EQUAL(seen.sum, 2 * seen.count);
}

POOL_TEST(shutdown_cancels_periodic_timers_and_shutdown_now_the_rest) {
    fw_pool *pool = create_pool(options);
    probe periodic = {0}, soon = {0}, distant = {0};
    fw_future *futures[3];
    CHECK_OK(fw_schedule_every(pool, &futures[0], PROBE(&periodic), AN_HOUR, 1, FW_FIXED_RATE));
    CHECK_OK(fw_schedule(pool, &futures[1], PROBE(&soon), FW_MILLISECOND));
    CHECK_OK(fw_schedule(pool, &futures[2], PROBE(&distant), AN_HOUR));
    CHECK_OK(fw_pool_shutdown(pool));
    CHECK_STATUS(fw_schedule(pool, NULL, PROBE(&soon), 0), FW_SHUT_DOWN);
    CHECK_STATUS(finish(futures[0]), FW_CANCELLED);
    CHECK_OK(finish(futures[1]));
    size_t never_started;
    CHECK_OK(fw_pool_shutdown_now(pool, &never_started));
    CHECK_EQUAL(never_started, 1);
    CHECK_STATUS(finish(futures[2]), FW_CANCELLED);
    CHECK_OK(fw_pool_destroy(pool));
    CHECK_PROBE(periodic, 0);
    CHECK_PROBE(soon, 1);
    CHECK_PROBE(distant, 0);
}

static int wait_for_own_timer(void *task, void **value) {
    (void)value;
    fw_future *future;
    int64_t started = fw_now();
    CHECK_OK(fw_schedule(fw_current_pool(), &future, PROBE(task), FW_MILLISECOND));
    CHECK_OK(finish(future));
    CHECK(fw_now() - started >= FW_MILLISECOND);
    return 0;
}

POOL_TEST(a_waiting_worker_does_not_run_a_timer_before_it_is_due) {
    fw_pool *pool = create_pool(options);
    probe task = {0};
    CHECK_OK(fw_submit(pool, NULL, &(fw_action){wait_for_own_timer, &task, NULL, 0}));
    CHECK_OK(fw_pool_destroy(pool));
    CHECK_PROBE(task, 1);
}

TEST(impossible_timers_are_refused) {
    fw_pool *pool = create_pool((fw_pool_options){.threads = 1});
    probe task = {0};
    CHECK_STATUS(fw_schedule(NULL, NULL, PROBE(&task), 0), FW_NULL_ARGUMENT);
    CHECK_STATUS(fw_schedule(pool, NULL, PROBE(&task), -1), FW_BAD_DURATION);
    CHECK_STATUS(fw_schedule_every(pool, NULL, PROBE(&task), 0, 0, FW_FIXED_RATE), FW_BAD_DURATION);
    CHECK_STATUS(fw_schedule_every(pool, NULL, PROBE(&task), 0, 1, (fw_repeat)3), FW_BAD_REPEAT);
    CHECK_OK(fw_pool_destroy(pool));
    CHECK_EQUAL(task.cleanups, 0);
}
