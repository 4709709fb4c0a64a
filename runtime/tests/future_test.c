/* One future at a time: outcomes, cancellation, and the ways a worker waits. */
#include "actions.h"
#include "tasks.h"

#include "base/generation.h"

#include <limits.h>
#include <stdlib.h>

POOL_TEST(a_future_gives_its_value_after_the_cleanup) {
    fw_pool *pool = create_pool(options);
    gate held = {0};
    probe task = {.gate = &held};
    fw_future *future = submit_probe(pool, &task);
    void *value = NULL;
    int64_t started = fw_now();
    CHECK_STATUS(fw_future_get(future, &value, FW_MILLISECOND), FW_TIMED_OUT);
    CHECK(fw_now() - started >= FW_MILLISECOND);
    CHECK(!fw_future_poll(future));
    open_gate(&held);
    CHECK_OK(fw_future_get(future, &value, FW_FOREVER - 1));
    CHECK(value == &task && fw_future_poll(future));
    CHECK_PROBE(task, 1);
    CHECK_OK(fw_pool_destroy(pool));
    CHECK_STATUS(fw_future_cancel(future), FW_SETTLED);
    CHECK_OK(finish(future));
}

static int double_it(void *arg, void **value) {
    *(int *)arg *= 2;
    *value = arg;
    return 0;
}

POOL_TEST(writes_are_visible_and_all_can_be_freed_when_get_returns) {
    fw_pool *pool = create_pool(options);
    for (int i = 0; i < 200; i++) {
        int *number = malloc(sizeof *number);
        CHECK(number);
        *number = i;
        fw_future *future;
        CHECK_OK(fw_submit(pool, &future, &(fw_action){double_it, number, NULL, 0}));
        CHECK_OK(finish(future));
        CHECK_EQUAL(*number, 2 * i);
        free(number);
    }
    CHECK_OK(fw_pool_destroy(pool));
}

POOL_TEST(only_failures_that_nobody_observed_are_reported) {
    reports seen = {0};
    fw_pool *pool = create_reporting_pool(options, &seen);
    probe got = {.error = 1}, detached = {.error = 10}, ignored = {.error = 100};
    fw_future *observed = submit_probe(pool, &got), *unobserved = submit_probe(pool, &ignored);
    CHECK_OK(fw_submit(pool, NULL, PROBE(&detached)));
    CHECK_STATUS(fw_future_get(observed, NULL, FW_FOREVER), FW_FAILED);
    CHECK_EQUAL(fw_future_error(observed), 1);
    fw_future_release(observed);
    CHECK_OK(fw_pool_destroy(pool));
    CHECK_EQUAL(seen.sum, 10);
    fw_future_release(unobserved);
    CHECK_EQUAL(seen.sum, 110);
}

POOL_TEST(a_task_cancelled_before_its_start_never_runs) {
    fw_pool *pool = create_pool(options);
    gate busy = {0};
    occupy(pool, options.threads, &busy);
    probe task = {0};
    fw_future *future = submit_probe(pool, &task);
    CHECK_OK(fw_future_cancel(future));
    CHECK_STATUS(fw_future_cancel(future), FW_SETTLED);
    void *value = &task;
    CHECK_STATUS(fw_future_get(future, &value, FW_NO_WAIT), FW_CANCELLED);
    CHECK(value == NULL);
    fw_future_release(future);
    open_gate(&busy);
    CHECK_OK(fw_pool_destroy(pool));
    CHECK_PROBE(task, 0);
}

POOL_TEST(a_running_task_is_asked_to_stop_and_settles_only_when_it_has) {
    reports seen = {0};
    fw_pool *pool = create_reporting_pool(options, &seen);
    gate held = {0};
    probe task = {.gate = &held, .awaits_stop = true, .error = 5};
    fw_future *future = submit_probe(pool, &task);
    await_at_least(&held.arrived, 1);
    CHECK_OK(fw_future_cancel(future));
    CHECK(!fw_future_poll(future));
    open_gate(&held);
    void *value;
    CHECK_STATUS(fw_future_get(future, &value, FW_FOREVER), FW_CANCELLED);
    CHECK(value == &task && task.ends == 1);
    fw_future_release(future);
    CHECK_OK(fw_pool_destroy(pool));
    CHECK_EQUAL(seen.count, 0);
}

FW_TASK(int, answer_after, (gate *, held)) {
    wait_at_gate(held);
    return 42;
}

SCHEDULER_TEST(a_cancelled_typed_task_hands_over_its_result_if_it_ran) {
    options.threads = 1;
    fw_pool *pool = create_pool(options);
    gate held = {0};
    fw_future *running, *queued;
    CHECK_OK(FW_SUBMIT(pool, &running, answer_after, &held));
    await_at_least(&held.arrived, 1);
    CHECK_OK(FW_SUBMIT(pool, &queued, answer_after, &held));
    CHECK_OK(fw_future_cancel(queued));
    CHECK_OK(fw_future_cancel(running));
    int result = 0;
    CHECK_STATUS(FW_GET(running, &result, answer_after, FW_NO_WAIT), FW_TIMED_OUT);
    CHECK_STATUS(FW_GET(queued, &result, answer_after, FW_FOREVER), FW_CANCELLED);
    CHECK_EQUAL(result, 0);
    open_gate(&held);
    CHECK_STATUS(FW_GET(running, &result, answer_after, FW_FOREVER), FW_CANCELLED);
    CHECK_EQUAL(result, 42);
    fw_future_release(running);
    fw_future_release(queued);
    CHECK_OK(fw_pool_destroy(pool));
}

POOL_TEST(cancelling_races_to_exactly_one_outcome) {
    enum { TASKS = 500 };
    fw_pool *pool = create_pool(options);
    for (int i = 0; i < TASKS; i++) {
        probe task = {0};
        fw_future *future = submit_probe(pool, &task);
        for (int look = 0; look < i * 4; look++) fw_future_poll(future);
        bool is_cancelled = fw_future_cancel(future) == FW_OK;
        CHECK_STATUS(finish(future), is_cancelled ? FW_CANCELLED : FW_OK);
        CHECK(task.cleanups == 1 && task.runs == task.ends && (is_cancelled || task.runs == 1));
    }
    CHECK_OK(fw_pool_destroy(pool));
}

POOL_TEST(shutdown_now_settles_every_future) {
    fw_pool *pool = create_pool(options);
    gate busy = {0};
    occupy(pool, options.threads, &busy);
    probe queued = {0}, late = {0};
    fw_future *future = submit_probe(pool, &queued), *refused;
    size_t never_started;
    CHECK_OK(fw_pool_shutdown_now(pool, &never_started));
    CHECK_EQUAL(never_started, 1);
    CHECK_STATUS(finish(future), FW_CANCELLED);
    CHECK_STATUS(fw_submit(pool, &refused, PROBE(&late)), FW_SHUT_DOWN);
    open_gate(&busy);
    CHECK_OK(fw_pool_destroy(pool));
    CHECK_PROBE(queued, 0);
    CHECK(refused == NULL && late.runs == 0 && late.cleanups == 0);
}

static fw_pool *create_full_pool(fw_policy policy, gate *busy, probe *queued, fw_future **future) {
    fw_pool *pool = create_pool((fw_pool_options){
        .scheduler = FW_CENTRAL, .threads = 1, .capacity = 1, .when_full = policy});
    occupy(pool, 1, busy);
    *future = submit_probe(pool, queued);
    return pool;
}

TEST(cancelling_frees_a_slot_on_central_at_once) {
    gate busy = {0};
    probe first = {0}, second = {0};
    fw_future *future;
    fw_pool *pool = create_full_pool(FW_ABORT, &busy, &first, &future);
    CHECK_STATUS(fw_submit(pool, NULL, PROBE(&second)), FW_REJECTED);
    CHECK_OK(fw_future_cancel(future));
    fw_future_release(future);
    future = submit_probe(pool, &second);
    open_gate(&busy);
    CHECK_OK(finish(future));
    CHECK_PROBE(second, 1);
    CHECK_OK(fw_pool_destroy(pool));
}

TEST(a_discarded_task_settles_and_cleans_up) {
    for (fw_policy policy = FW_DISCARD; policy <= FW_DISCARD_OLDEST; policy++) {
        gate busy = {0};
        probe tasks[2] = {{0}};
        fw_future *futures[2];
        fw_pool *pool = create_full_pool(policy, &busy, &tasks[0], &futures[0]);
        futures[1] = submit_probe(pool, &tasks[1]);
        int lost = policy == FW_DISCARD;
        CHECK_STATUS(finish(futures[lost]), FW_DISCARDED);
        CHECK_PROBE(tasks[lost], 0);
        open_gate(&busy);
        CHECK_OK(finish(futures[!lost]));
        CHECK_OK(fw_pool_destroy(pool));
    }
}

FW_VOID_TASK(count_typed, (atomic_int *, counter)) {
    increment(counter);
}

TEST(caller_runs_serves_typed_tasks_too) {
    gate busy = {0};
    probe queued = {0};
    fw_future *future, *typed;
    fw_pool *pool = create_full_pool(FW_CALLER_RUNS, &busy, &queued, &future);
    long value = 0;
    CHECK_OK(FW_SUBMIT(pool, &typed, fib, 15));
    CHECK_OK(FW_GET(typed, &value, fib, FW_NO_WAIT));
    CHECK_EQUAL(value, 610);
    fw_future_release(typed);
    open_gate(&busy);
    CHECK_OK(finish(future));
    CHECK_OK(fw_pool_destroy(pool));
}

POOL_TEST(typed_tasks_fork_and_give_typed_results) {
    fw_pool *pool = create_pool(options);
    fw_future *future;
    atomic_int counter = 0;
    long value = 0;
    CHECK_OK(FW_SUBMIT(pool, NULL, count_typed, &counter));
    CHECK_OK(FW_SUBMIT(pool, &future, fib, 20));
    CHECK_STATUS(FW_GET(future, NULL, count_typed, FW_FOREVER), FW_WRONG_TYPE);
    CHECK_OK(FW_GET(future, &value, fib, FW_FOREVER));
    CHECK_EQUAL(value, 6765);
    fw_future_release(future);
    CHECK_OK(fw_pool_destroy(pool));
    CHECK_EQUAL(counter, 1);
}

FW_VOID_TASK(stoppable_tree, (int, depth), (atomic_int *, leaves)) {
    if (depth == 0) {
        increment(leaves);
        await_stop();
        return;
    }
    FW_HANDLE(stoppable_tree) left;
    FW_FORK(left, stoppable_tree, depth - 1, leaves);
    FW_CALL(stoppable_tree, depth - 1, leaves);
    FW_JOIN(left, stoppable_tree);
}

POOL_TEST(cancelling_a_typed_task_reaches_its_forks) {
    fw_pool *pool = create_pool(options);
    fw_future *future;
    atomic_int leaves = 0;
    CHECK_OK(FW_SUBMIT(pool, &future, stoppable_tree, 2, &leaves));
    await_at_least(&leaves, 1);
    CHECK_OK(fw_future_cancel(future));
    CHECK_STATUS(finish(future), FW_CANCELLED);
    CHECK_EQUAL(leaves, 4);
    CHECK_OK(fw_pool_destroy(pool));
}

/* The leaves of a tree whose nodes submit their halves and wait; negative if one starved. */
FW_TASK(long, leaves_by_futures, (int, depth)) {
    if (depth == 0) return 1;
    fw_future *halves[2];
    for (int i = 0; i < 2; i++)
        CHECK_OK(FW_SUBMIT(fw_current_pool(), &halves[i], leaves_by_futures, depth - 1));
    long sum = 0;
    for (int i = 0; i < 2; i++) {
        long half = -1;
        fw_status status = FW_GET(halves[i], &half, leaves_by_futures, FW_FOREVER);
        CHECK(status == FW_OK || status == FW_STARVED);
        sum = half < 0 || sum < 0 ? -1 : sum + half;
        fw_future_release(halves[i]);
    }
    return sum;
}

static long count_leaves(fw_pool_options options, int depth) {
    fw_pool *pool = create_pool(options);
    fw_future *root;
    long leaves = 0;
    CHECK_OK(FW_SUBMIT(pool, &root, leaves_by_futures, depth));
    CHECK_OK(FW_GET(root, &leaves, leaves_by_futures, FW_FOREVER));
    fw_future_release(root);
    CHECK_OK(fw_pool_destroy(pool));
    return leaves;
}

POOL_TEST(a_waiting_worker_runs_the_task_itself) {
    options.max_spares = FW_NONE;
    CHECK_EQUAL(count_leaves(options, 9), 512);
}

POOL_TEST(plain_blocking_reports_starvation_instead_of_hanging) {
    options.plain_blocking = FW_ON;
    CHECK(count_leaves(options, 9) < 0);
}

POOL_TEST(plain_blocking_with_one_thread_to_spare_never_starves) {
    options.plain_blocking = FW_ON;
    options.threads = 4; /* a tree of depth 2 has three nodes that wait */
    for (int round = 0; round < 10; round++) CHECK_EQUAL(count_leaves(options, 2), 4);
}

static int wait_for(void *future, void **value) {
    return (int)fw_future_get(future, value, FW_FOREVER);
}

static int complete(void *promise, void **value) {
    (void)value;
    return (int)fw_promise_complete(promise, promise);
}

POOL_TEST(a_worker_that_cannot_help_is_replaced_by_a_spare) {
    fw_pool *pool = create_pool(options);
    fw_promise *promise;
    fw_future *promised, *waiters[8];
    CHECK_OK(fw_promise_create(&promise, &promised));
    for (int i = 0; i < options.threads; i++)
        CHECK_OK(fw_submit(pool, &waiters[i], &(fw_action){wait_for, promised, NULL, 0}));
    CHECK_OK(fw_submit(pool, NULL, &(fw_action){complete, promise, NULL, 0}));
    for (int i = 0; i < options.threads; i++) CHECK_OK(finish(waiters[i]));
    fw_future_release(promised);
    fw_promise_release(promise);
    CHECK_OK(fw_pool_destroy(pool));
}

TEST(the_first_to_settle_a_promise_decides) {
    fw_promise *promise;
    fw_future *future;
    CHECK_OK(fw_promise_create(&promise, &future));
    CHECK_STATUS(fw_promise_fail(promise, 0), FW_BAD_ERROR);
    CHECK_OK(fw_promise_fail(promise, 7));
    CHECK_STATUS(fw_promise_complete(promise, NULL), FW_SETTLED);
    CHECK_STATUS(fw_future_cancel(future), FW_SETTLED);
    fw_promise_release(promise);
    CHECK_EQUAL(fw_future_error(future), 7);
    CHECK_STATUS(finish(future), FW_FAILED);

    CHECK_OK(fw_promise_create(&promise, &future));
    fw_promise_release(promise);
    CHECK_STATUS(finish(future), FW_CANCELLED);
}

/* A future keeps 16 bits of the count of fork() calls, in the word that holds its state. */
TEST(a_future_knows_its_process_across_the_wrap_of_the_generation) {
    static const unsigned generations[] = {UINT16_MAX, UINT16_MAX + 1, UINT_MAX, 0};
    for (int i = 0; i < 4; i++) {
        fw_promise *promise;
        fw_future *future;
        fw_generation = generations[i];
        CHECK_OK(fw_promise_create(&promise, &future));
        fw_generation++;
        CHECK_STATUS(fw_promise_fail(promise, 1), FW_INHERITED);
        fw_generation--;
        CHECK_OK(fw_promise_fail(promise, 1));
        CHECK_STATUS(finish(future), FW_FAILED);
        fw_promise_release(promise);
    }
}

typedef struct turn {
    atomic_int *next;
    int expected;
} turn;

static int take_turn(void *arg, void **value) {
    (void)value;
    turn *self = arg;
    CHECK_EQUAL(atomic_fetch_add(self->next, 1), self->expected);
    return 0;
}

TEST(a_priority_queue_runs_higher_priorities_first) {
    fw_pool *pool = create_pool(fw_scheduled_preset(1));
    gate busy = {0};
    occupy(pool, 1, &busy);
    atomic_int next = 0;
    turn turns[] = {{&next, 3}, {&next, 0}, {&next, 2}, {&next, 1}};
    static const int priorities[] = {-1, 5, 0, 5};
    for (int i = 0; i < 4; i++)
        CHECK_OK(fw_submit(pool, NULL, &(fw_action){take_turn, &turns[i], NULL, priorities[i]}));
    open_gate(&busy);
    CHECK_OK(fw_pool_destroy(pool));
    CHECK_EQUAL(next, 4);
}

TEST(missing_arguments_are_named) {
    fw_pool *pool = create_pool((fw_pool_options){.threads = 1});
    probe task = {0};
    CHECK_STATUS(fw_submit(NULL, NULL, PROBE(&task)), FW_NULL_ARGUMENT);
    CHECK_STATUS(fw_submit(pool, NULL, NULL), FW_NULL_ARGUMENT);
    CHECK_STATUS(fw_submit(pool, NULL, &(fw_action){0}), FW_NULL_ARGUMENT);
    CHECK_STATUS(fw_future_get(NULL, NULL, FW_FOREVER), FW_NULL_ARGUMENT);
    CHECK_STATUS(fw_future_cancel(NULL), FW_NULL_ARGUMENT);
    CHECK_STATUS(fw_future_then(NULL, pool, NULL, PROBE(&task)), FW_NULL_ARGUMENT);
    CHECK_STATUS(fw_future_all_of(NULL, (fw_future *[]){NULL}, 1), FW_NULL_ARGUMENT);
    CHECK_EQUAL(task.cleanups, 0);
    CHECK_OK(fw_pool_destroy(pool));
}
