#include "tasks.h"

#include <pthread.h>
#include <stdlib.h>

POOL_TEST(recursion_gives_the_serial_answer) {
    for (fw_switch membarrier = FW_ON; membarrier <= FW_OFF; membarrier++) {
        for (fw_switch borrow = FW_ON; borrow <= FW_OFF; borrow++) {
            options.membarrier = membarrier;
            options.borrow_seats = borrow;
            fw_pool *pool = create_pool(options);
            for (int run = 0; run < 10 / SLOWDOWN; run++) CHECK_EQUAL(run_fib(pool, 20), 6765);
            for (int run = 0; run < 50 / SLOWDOWN; run++) CHECK_EQUAL(run_fib(pool, 12), 144);
            CHECK_OK(fw_pool_destroy(pool));
        }
    }
}

TEST(many_more_threads_than_cores) {
    for (fw_scheduler scheduler = FW_CENTRAL; fw_scheduler_name(scheduler); scheduler++) {
        for (int threads = 64; threads <= 256; threads *= 4) {
            fw_pool *pool =
                create_pool((fw_pool_options){.scheduler = scheduler, .threads = threads});
            CHECK_EQUAL(run_fib(pool, 25), 75025);
            CHECK_OK(fw_pool_destroy(pool));
        }
    }
}

enum { WIDTH = 7 };

/* Counts its leaves. A stride that is prime to the width visits every handle: 1 is oldest first,
 * WIDTH - 1 newest first, and the others leave holes on both sides. */
FW_TASK(long, bush, (int, depth), (int, stride)) {
    if (depth == 0) return 1;
    FW_HANDLE(bush) children[WIDTH];
    for (int i = 0; i < WIDTH; i++) FW_FORK(children[i], bush, depth - 1, stride);
    long leaves = 0;
    for (int i = 1; i <= WIDTH; i++)
        leaves += FW_JOIN(children[(i * stride + (stride == 1 ? WIDTH - 1 : 0)) % WIDTH], bush);
    return leaves;
}

POOL_TEST(handles_join_in_any_order) {
    fw_pool *pool = create_pool(options);
    for (int stride = 1; stride < WIDTH; stride++) {
        long leaves = 0;
        CHECK_OK(FW_RUN(pool, &leaves, bush, SLOWDOWN > 1 ? 4 : 6, stride));
        CHECK_EQUAL(leaves, SLOWDOWN > 1 ? 2401 : 117649);
    }
    CHECK_OK(fw_pool_destroy(pool));
}

FW_TASK(long, forks_beyond, (long, value)) {
    return value % 1000 ? value : value + FW_CALL(bush, 2, 3) - 49;
}

FW_TASK(long, fork_all_then_join, (long, count), (bool, oldest_first)) {
    FW_HANDLE(forks_beyond) *handles = malloc((size_t)count * sizeof *handles);
    CHECK(handles);
    for (long i = 0; i < count; i++) FW_FORK(handles[i], forks_beyond, i);
    long sum = 0;
    for (long i = 0; i < count; i++) {
        long index = oldest_first ? i : count - 1 - i;
        long value = FW_JOIN(handles[index], forks_beyond);
        CHECK_EQUAL(value, index);
        sum += value;
    }
    free(handles);
    return sum + FW_CALL(fib, 15) - 610;
}

POOL_TEST(a_million_forks_before_the_first_join) {
    if (SLOWDOWN > 1 && options.threads != 2) return;
    const long count = SLOWDOWN > 1 ? 150000 : 1000000; /* more than there are records */
    fw_pool *pool = create_pool(options);
    for (int oldest_first = 0; oldest_first <= 1; oldest_first++) {
        long sum = 0;
        CHECK_OK(FW_RUN(pool, &sum, fork_all_then_join, count, oldest_first));
        CHECK_EQUAL(sum, count * (count - 1) / 2);
    }
    CHECK_OK(fw_pool_destroy(pool));
}

/* Each join leaves a hole below the newest fork, until the records run out and forks are calls. */
FW_TASK(long, sliding_window, (long, count)) {
    FW_HANDLE(forks_beyond) older, newer;
    FW_FORK(older, forks_beyond, 0);
    long sum = 0;
    for (long i = 1; i < count; i++) {
        FW_FORK(newer, forks_beyond, i);
        sum += FW_JOIN(older, forks_beyond);
        older = newer;
    }
    return sum + FW_JOIN(older, forks_beyond);
}

POOL_TEST(handles_may_be_moved) {
    fw_pool *pool = create_pool(options);
    const long count = 200000 / SLOWDOWN;
    long sum = 0;
    CHECK_OK(FW_RUN(pool, &sum, sliding_window, count));
    CHECK_EQUAL(sum, count * (count - 1) / 2);
    CHECK_EQUAL(run_fib(pool, 15), 610);
    CHECK_OK(fw_pool_destroy(pool));
}

FW_VOID_TASK(returns_early, (int, depth), (atomic_int *, visits)) {
    increment(visits);
    if (depth == 0) return;
    FW_HANDLE(returns_early) children[4];
    for (int i = 0; i < 4; i++) FW_FORK(children[i], returns_early, depth - 1, visits);
    FW_JOIN(children[1], returns_early);
    FW_JOIN_ALL();
}

POOL_TEST(join_all_waits_for_the_rest) {
    fw_pool *pool = create_pool(options);
    atomic_int visits = 0;
    CHECK_OK(FW_RUN(pool, NULL, returns_early, 7, &visits));
    CHECK_EQUAL(visits, 21845);
    CHECK_OK(fw_pool_destroy(pool));
}

/* Joins the forks whose bit is set in `joined`, and forgets the others. */
FW_TASK(int, forgets_some, (int, depth), (unsigned, joined), (atomic_int *, visits)) {
    increment(visits);
    if (depth == 0) return 0;
    FW_HANDLE(forgets_some) children[3];
    for (int i = 0; i < 3; i++) FW_FORK(children[i], forgets_some, depth - 1, joined, visits);
    for (int i = 0; i < 3; i++)
        if (joined >> i & 1) CHECK_EQUAL(FW_JOIN(children[i], forgets_some), depth - 1);
    return depth;
}

/* Here the compiler can count the forks. */
FW_VOID_TASK(forgets_one, (int, depth), (atomic_int *, visits)) {
    increment(visits);
    if (depth == 0) return;
    FW_HANDLE(forgets_one) first, second;
    FW_FORK(first, forgets_one, depth - 1, visits);
    if (depth == 1) return;
    FW_FORK(second, forgets_one, depth - 1, visits);
    if (depth % 2)
        FW_JOIN(first, forgets_one);
    else
        FW_JOIN(second, forgets_one);
}

FW_VOID_TASK(forgets_all, (int, count), (atomic_int *, visits)) {
    FW_HANDLE(call) handle;
    for (int i = 0; i < count; i++) FW_FORK(handle, call, increment, visits);
}

FW_VOID_TASK(calls_the_forgetful) {
    for (unsigned joined = 0; joined < 8; joined++) {
        atomic_int visits = 0;
        CHECK_EQUAL(FW_CALL(forgets_some, 8, joined, &visits), 8);
        CHECK_EQUAL(visits, 9841);
    }
    atomic_int visits = 0;
    FW_CALL(forgets_one, 14, &visits);
    CHECK_EQUAL(visits, 24575);
    visits = 0;
    FW_CALL(forgets_all, 150000, &visits); /* more than there are records */
    CHECK_EQUAL(visits, 150000);
}

POOL_TEST(a_task_that_returns_joins_the_forks_that_it_left) {
    fw_pool *pool = create_pool(options);
    CHECK_OK(FW_RUN(pool, NULL, calls_the_forgetful));
    CHECK_EQUAL(run_fib(pool, 15), 610);
    CHECK_OK(fw_pool_destroy(pool));
}

static long count_through_a_function(int depth);

FW_TASK(long, through_a_function, (int, depth)) {
    if (depth == 0) return 1;
    FW_HANDLE(through_a_function) left;
    FW_FORK(left, through_a_function, depth - 1);
    long right = count_through_a_function(depth - 1);
    return FW_JOIN(left, through_a_function) + right;
}

static long count_through_a_function(int depth) {
    long leaves = 0;
    CHECK_OK(FW_RUN(fw_current_pool(), &leaves, through_a_function, depth));
    return leaves;
}

POOL_TEST(an_ordinary_function_forks_through_a_nested_run) {
    fw_pool *pool = create_pool(options);
    long leaves = 0;
    CHECK_OK(FW_RUN(pool, &leaves, through_a_function, 16));
    CHECK_EQUAL(leaves, 65536);
    CHECK_OK(fw_pool_destroy(pool));
}

/* Plain memory, so that ThreadSanitizer judges the ordering. */
FW_VOID_TASK(double_each, (int *, values), (int, count)) {
    if (count == 1) {
        *values *= 2;
        return;
    }
    values[0]++;
    FW_HANDLE(double_each) left;
    FW_FORK(left, double_each, values, count / 2);
    FW_CALL(double_each, values + count / 2, count / 2);
    FW_JOIN(left, double_each);
    values[0] -= 2;
}

POOL_TEST(writes_cross_forks_and_joins) {
    enum { COUNT = 1 << 15 };
    static int values[COUNT];
    for (int i = 0; i < COUNT; i++) values[i] = i;
    fw_pool *pool = create_pool(options);
    CHECK_OK(FW_RUN(pool, NULL, double_each, values, COUNT));
    for (int i = 0; i < COUNT; i++) CHECK_EQUAL(values[i], 2 * i);
    CHECK_OK(fw_pool_destroy(pool));
}

/* The fib in between answers any open question, so that no thief has asked for these forks. */
FW_VOID_TASK(blocks_after_forking, (int, forks)) {
    atomic_int ran = 0;
    CHECK_EQUAL(FW_CALL(fib, 10), 55);
    FW_HANDLE(call) handle;
    for (int i = 0; i < forks; i++) FW_FORK(handle, call, increment, &ran);
    await_at_least(&ran, forks);
    FW_JOIN_ALL();
}

POOL_TEST(forks_of_a_blocked_owner_are_stolen) {
    if (options.threads == 1 || options.scheduler == FW_ADAPTIVE) return;
    for (fw_switch membarrier = FW_ON; membarrier <= FW_OFF; membarrier++) {
        options.membarrier = membarrier;
        fw_pool *pool = create_pool(options);
        for (int run = 0; run < 40; run += SLOWDOWN)
            CHECK_OK(FW_RUN(pool, NULL, blocks_after_forking, 1 + run * run));
        CHECK_OK(fw_pool_destroy(pool));
    }
}

enum { SIBLINGS = 200 };

FW_VOID_TASK(waits_for_its_siblings, (atomic_int *, started), (atomic_int *, ran)) {
    increment(started);
    await_at_least(ran, SIBLINGS);
}

/* The thief is let go once every fork is shared, so it reserves a batch with the oldest. */
FW_VOID_TASK(joins_the_oldest_first, (gate *, thief)) {
    atomic_int started = 0, ran = 0;
    FW_HANDLE(waits_for_its_siblings) oldest;
    FW_HANDLE(call) sibling;
    FW_FORK(oldest, waits_for_its_siblings, &started, &ran);
    for (int i = 0; i < SIBLINGS; i++) FW_FORK(sibling, call, increment, &ran);
    fw_blocking_begin();
    fw_blocking_end();
    open_gate(thief);
    await_at_least(&started, 1);
    FW_JOIN(oldest, waits_for_its_siblings);
    FW_JOIN_ALL();
}

TEST(a_join_takes_its_forks_back_from_a_blocked_thiefs_batch) {
    fw_pool *pool = create_pool((fw_pool_options){.threads = 2, .max_spares = FW_NONE});
    gate thief = {};
    CHECK_OK(fw_execute(pool, wait_at_gate, &thief));
    await_at_least(&thief.arrived, 1);
    CHECK_OK(FW_RUN(pool, NULL, joins_the_oldest_first, &thief));
    CHECK_OK(fw_pool_destroy(pool));
}

FW_VOID_TASK(forks_once_its_owner_is_parked, (atomic_int *, started), (uint64_t, parks)) {
    increment(started);
    while (counts_of(fw_current_pool()).parks == parks) sleep_for(FW_MILLISECOND);
    FW_CALL(blocks_after_forking, 3);
}

FW_VOID_TASK(waits_for_its_thief) {
    atomic_int started = 0;
    FW_HANDLE(forks_once_its_owner_is_parked) child;
    FW_FORK(child, forks_once_its_owner_is_parked, &started, counts_of(fw_current_pool()).parks);
    await_at_least(&started, 1);
    FW_JOIN(child, forks_once_its_owner_is_parked);
}

POOL_TEST(a_parked_join_wakes_to_help_its_thief) {
    if (options.threads != 2 || options.scheduler == FW_ADAPTIVE) return;
    fw_pool *pool = create_pool(options);
    for (int run = 0; run < 10; run++) CHECK_OK(FW_RUN(pool, NULL, waits_for_its_thief));
    CHECK_OK(fw_pool_destroy(pool));
}

static _Thread_local int holder; /* the run whose lock this thread holds across a join, or 0 */

FW_TASK(long, locked_tree, (int, run), (int, depth)) {
    CHECK(holder == 0 || holder == run);
    if (depth == 0) return FW_CALL(fib, 8) - 20;
    int outer = holder;
    holder = run;
    FW_HANDLE(locked_tree) left;
    FW_FORK(left, locked_tree, run, depth - 1);
    long leaves = FW_CALL(locked_tree, run, depth - 1);
    leaves += FW_JOIN(left, locked_tree);
    holder = outer;
    return leaves;
}

static void *run_locked_trees(void *pool) {
    static atomic_int last_run;
    for (int i = 0; i < 20 / SLOWDOWN; i++) {
        long leaves = 0;
        CHECK_OK(FW_RUN(pool, &leaves, locked_tree, ++last_run, 7));
        CHECK_EQUAL(leaves, 128);
    }
    return NULL;
}

POOL_TEST(a_waiting_join_runs_no_stranger) {
    fw_pool *pool = create_pool(options);
    pthread_t callers[3];
    for (int i = 0; i < 3; i++) CHECK(!pthread_create(&callers[i], NULL, run_locked_trees, pool));
    for (int i = 0; i < 3; i++) CHECK(!pthread_join(callers[i], NULL));
    CHECK_OK(fw_pool_destroy(pool));
}

/* Endless, unless the leaf that it reaches first stops it. */
FW_VOID_TASK(until_stopped, (int, depth), (fw_stop *, stop)) {
    if (fw_stop_requested()) return;
    if (depth == 0) {
        sleep_for(FW_MILLISECOND);
        fw_stop_request(stop);
        return;
    }
    FW_HANDLE(until_stopped) left;
    FW_FORK(left, until_stopped, depth - 1, stop);
    FW_CALL(until_stopped, depth - 1, stop);
    FW_JOIN(left, until_stopped);
}

FW_TASK(bool, is_stopped_after_a_nested_stop) {
    fw_stop stop = {0};
    CHECK_OK(FW_RUN_STOPPABLE(fw_current_pool(), &stop, NULL, until_stopped, 60, &stop));
    return fw_stop_requested();
}

POOL_TEST(a_stop_reaches_every_task_of_its_run_and_no_other) {
    fw_pool *pool = create_pool(options);
    fw_stop stop = {0};
    CHECK_OK(FW_RUN_STOPPABLE(pool, &stop, NULL, until_stopped, 60, &stop));
    bool is_stopped = true;
    CHECK_OK(FW_RUN(pool, &is_stopped, is_stopped_after_a_nested_stop));
    CHECK(!is_stopped);
    CHECK_OK(fw_pool_destroy(pool));
}

POOL_TEST(forks_are_counted_on_request) {
    options.count_forks = FW_ON;
    fw_pool *pool = create_pool(options);
    CHECK_EQUAL(run_fib(pool, 25), 75025);
    uint64_t recorded = counts_of(pool).forks_recorded;
    if (options.scheduler == FW_ADAPTIVE)
        CHECK(recorded > 0 && recorded <= 121392);
    else
        CHECK_EQUAL(recorded, 121392);
    CHECK_OK(fw_pool_destroy(pool));
}
