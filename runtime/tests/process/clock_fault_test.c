/* The library on a clock that is coarse, leaps, or is near an end of its range, and with sleeps
 * that end for no reason. It may never read the time of day, which can be set back. */
#include "actions.h"
#include "process.h"
#include "tasks.h"

#include "base/system.h"

#define HOUR (3600 * FW_SECOND)

/* The clock reads the real one plus `offset`, rounded down to a `tick`. */
static _Atomic int64_t offset, tick = 1;
static atomic_bool wakes_early;

WRAPPER(int, clock_gettime, clockid_t clock, struct timespec *now) {
    CHECK_EQUAL(clock, CLOCK_MONOTONIC);
    int64_t ahead = offset, step = tick;
    int result = __real_clock_gettime(clock, now);
    int64_t reading = (now->tv_sec * FW_SECOND + now->tv_nsec + ahead) / step * step;
    *now = (struct timespec){reading / FW_SECOND, reading % FW_SECOND};
    return result;
}

/* The kernel knows nothing of a leap, so each sleep is short, as if signals kept cutting it. */
WRAPPER(void, fw_futex_wait, uint32_t *word, uint32_t expected, fw_instant deadline) {
    (void)deadline;
    struct timespec now;
    __real_clock_gettime(CLOCK_MONOTONIC, &now);
    fw_duration longest = wakes_early ? 100 * FW_MICROSECOND : FW_MILLISECOND;
    __real_fw_futex_wait(word, expected, now.tv_sec * FW_SECOND + now.tv_nsec + longest);
}

static void set_clock(int64_t reading) {
    offset += reading - fw_now();
}

static int note_time(void *instant, void **value) {
    (void)value;
    *(int64_t *)instant = fw_now();
    return 0;
}

static void count_range(void *count, size_t begin, size_t end) {
    *(atomic_size_t *)count += end - begin;
}

static void check_nothing_is_early(fw_pool *pool) {
    const fw_duration timeout = 2 * FW_MILLISECOND;
    fw_future *timer;
    int64_t began = fw_now(), fired = 0;
    CHECK_OK(fw_schedule(pool, &timer, &(fw_action){note_time, &fired, NULL, 0}, timeout));
    CHECK_OK(finish(timer));
    CHECK(fired - began >= timeout);

    began = fw_now();
    CHECK_STATUS(fw_pool_await_termination(pool, timeout), FW_TIMED_OUT);
    CHECK(fw_now() - began >= timeout);
}

static void check_huge_timeouts_do_not_wrap(fw_pool *pool) {
    probe never = {0}, soon = {0};
    fw_future *distant, *near;
    CHECK_OK(fw_schedule(pool, &distant, PROBE(&never), FW_FOREVER - 1));
    CHECK_OK(fw_schedule(pool, &near, PROBE(&soon), FW_MILLISECOND));
    CHECK_OK(fw_future_get(near, NULL, FW_FOREVER - 1));
    CHECK_OK(fw_future_cancel(distant));
    CHECK_STATUS(finish(distant), FW_CANCELLED);
    fw_future_release(near);
    CHECK_PROBE(never, 0);
}

static void check_everything(fw_pool_options options) {
    fw_pool *pool = create_pool(options);
    CHECK_EQUAL(run_fib(pool, 18), 2584);
    atomic_size_t covered = 0;
    CHECK_OK(fw_for(pool, 0, 10000, FW_AUTO_GRAIN, count_range, &covered));
    CHECK_EQUAL(covered, 10000);
    check_nothing_is_early(pool);
    check_huge_timeouts_do_not_wrap(pool);
    CHECK_OK(fw_pool_destroy(pool));
}

POOL_TEST(sleeps_that_end_early_end_no_wait) {
    wakes_early = true;
    check_everything(options);
    wakes_early = false;
}

POOL_TEST(on_a_coarse_clock_most_intervals_are_zero) {
    tick = FW_MILLISECOND;
    check_everything(options);
    tick = 1;
}

POOL_TEST(the_clock_may_be_near_either_end) {
    set_clock(1);
    check_everything(options);
    set_clock(INT64_MAX - HOUR);
    check_everything(options);
    offset = 0;
}

POOL_TEST(a_leap_fires_what_is_due_once_and_nothing_else) {
    fw_pool *pool = create_pool(options);
    probe due = {0}, later = {0}, hourly = {0};
    CHECK_OK(fw_schedule(pool, NULL, PROBE(&due), 10 * HOUR));
    CHECK_OK(fw_schedule(pool, NULL, PROBE(&later), 101 * HOUR));
    CHECK_OK(fw_schedule_every(pool, NULL, PROBE(&hourly), HOUR, HOUR, FW_FIXED_RATE));
    offset += 100 * HOUR;
    await_at_least(&due.cleanups, 1);
    await_at_least(&hourly.ends, 1);
    check_nothing_is_early(pool);
    CHECK_OK(fw_pool_shutdown_now(pool, NULL));
    CHECK_OK(fw_pool_destroy(pool));
    CHECK_PROBE(due, 1);
    CHECK_PROBE(hourly, 1);
    CHECK_PROBE(later, 0);
    offset = 0;
}
