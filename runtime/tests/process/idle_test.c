/* Waiting costs next to no CPU, and yet no wake-up is lost. Load on the machine stretches the wall
 * clock and barely adds to CPU time; what it does add, a second try takes away. */
#include "process.h"
#include "tasks.h"

#include <stdio.h>

/* `measure` returns the CPU time that it used. */
static void check_cpu(fw_duration (*measure)(void *), void *arg, fw_duration limit) {
    enum { TRIES = 5 };
    for (int tried = 0; tried < TRIES; tried++) {
        fw_duration used = measure(arg);
        if (used <= limit * SLOWDOWN) return;
        fprintf(stderr, "used %lld ns of CPU, not %lld\n", (long long)used, (long long)limit);
    }
    check_failed(__FILE__, __LINE__, "no try was within the limit");
}

static int nothing(void *arg, void **value) {
    (void)arg, (void)value;
    return 0;
}

static fw_duration idle_second(void *unused) {
    (void)unused;
    fw_duration before = cpu_time();
    sleep_for(FW_SECOND);
    return cpu_time() - before;
}

/* All eight pools together get the allowance of one. */
TEST(an_idle_second_costs_at_most_two_milliseconds) {
    enum { POOLS = 8 };
    fw_pool *pools[POOLS];
    for (int i = 0; i < POOLS; i++) {
        pools[i] = create_pool((fw_pool_options){.scheduler = (fw_scheduler)(FW_CENTRAL + i % 4),
                                                 .threads = i < 4 ? 1 : 8});
        CHECK_EQUAL(run_fib(pools[i], 20), 6765);
        CHECK_OK(fw_schedule(pools[i], NULL, &(fw_action){.function = nothing}, 3600 * FW_SECOND));
    }
    check_cpu(idle_second, NULL, 2 * FW_MILLISECOND);
    for (int i = 0; i < POOLS; i++) {
        CHECK_OK(fw_pool_shutdown_now(pools[i], NULL));
        CHECK_OK(fw_pool_destroy(pools[i]));
    }
}

enum { DRIPS = 20 };
#define DRIP_PERIOD (5 * FW_MILLISECOND)

static fw_duration trickle(void *pool) {
    atomic_int done = 0;
    fw_duration before = cpu_time();
    for (int drip = 0; drip < DRIPS; drip++) {
        CHECK_OK(fw_execute(pool, increment, &done));
        sleep_for(DRIP_PERIOD);
    }
    CHECK_OK(fw_pool_wait_idle(pool, FW_FOREVER));
    CHECK_EQUAL(done, DRIPS);
    return cpu_time() - before;
}

POOL_TEST(a_task_every_five_milliseconds_costs_at_most_a_twentieth_of_a_core) {
    fw_pool *pool = create_pool(options);
    check_cpu(trickle, pool, DRIPS * DRIP_PERIOD / 20);
    CHECK_OK(fw_pool_destroy(pool));
}

#define NAP (100 * FW_MILLISECOND)

FW_VOID_TASK(nap, (atomic_int *, arrivals)) {
    meet(arrivals);
    sleep_for(NAP);
}

FW_TASK(fw_duration, join_a_sleeper) {
    atomic_int arrivals = 0;
    FW_HANDLE(nap) sleeper;
    FW_FORK(sleeper, nap, &arrivals);
    meet(&arrivals);
    fw_duration before = cpu_time();
    FW_JOIN(sleeper, nap);
    return cpu_time() - before;
}

static fw_duration waiting_join(void *pool) {
    fw_duration used = FW_FOREVER;
    CHECK_OK(FW_RUN(pool, &used, join_a_sleeper));
    return used;
}

POOL_TEST(a_join_on_a_sleeping_task_parks) {
    if (options.threads == 1) return;
    fw_pool *pool = create_pool(options);
    check_cpu(waiting_join, pool, NAP / 50);
    CHECK_OK(fw_pool_destroy(pool));
}

/* 3,000 cycles in all, at full speed. */
POOL_TEST(create_submit_destroy_always_ends) {
    for (int cycle = 0; cycle < 250 / SLOWDOWN; cycle++) {
        atomic_int done = 0;
        fw_pool *pool = create_pool(options);
        for (int task = 0; task < cycle % 4; task++) CHECK_OK(fw_execute(pool, increment, &done));
        if (cycle % 3 == 0) await_at_least(&done, cycle % 4); /* before destroy wakes anyone */
        CHECK_OK(fw_pool_destroy(pool));
        CHECK_EQUAL(done, cycle % 4);
    }
}

/* The gaps sweep across the moment at which a worker stops searching and lies down. */
POOL_TEST(a_submission_wakes_a_worker_that_is_falling_asleep) {
    fw_pool *pool = create_pool(options);
    atomic_int done = 0;
    for (int task = 1; task <= 200; task++) {
        CHECK_OK(fw_execute(pool, increment, &done));
        for (int64_t until = fw_now() + 40 * FW_MICROSECOND + task * 150; fw_now() < until;)
            continue;
        if (task % 2 == 0) await_at_least(&done, task);
    }
    CHECK_OK(fw_pool_destroy(pool));
}
