/* How far a stop request reaches, and when a cancelled task is over. */
#include "waits.h"

#include <pthread.h>

typedef struct stopped {
    way_to_wait *wait;
    fw_pool *pool;
    atomic_int started;
    fw_status status;
} stopped;

static void poll_for_stop(void *started) {
    increment(started);
    while (!fw_stop_requested()) sleep_for(50 * FW_MICROSECOND);
}

static void sleep_until_stop(void *started) {
    increment(started);
    await_stop();
}

static fw_function *subtask_function;

static int wait_until_stopped(void *a_stopped, void **value) {
    (void)value;
    stopped *self = a_stopped;
    self->status = self->wait(&(subtask){self->pool, subtask_function, &self->started});
    return 0;
}

static fw_status cancel_a_waiter(fw_pool *pool, fw_pool *subtasks_pool, way_to_wait *wait) {
    stopped waiter = {.wait = wait, .pool = subtasks_pool};
    fw_future *future = submit(pool, wait_until_stopped, &waiter);
    await_at_least(&waiter.started, 1);
    CHECK_OK(fw_future_cancel(future));
    CHECK_STATUS(finish(future), FW_CANCELLED);
    return waiter.status;
}

/* Whether the waiter runs the subtask or sleeps. A join cannot be cut short, but its forks stop. */
POOL_TEST(a_cancellation_ends_every_wait_and_reaches_what_the_waiter_runs) {
    fw_pool *pool = create_pool(options), *other = create_pool(options);
    for (int sleeps = 0; sleeps <= 1; sleeps++) {
        subtask_function = sleeps ? sleep_until_stop : poll_for_stop;
        FOR_EACH_WAY(each) {
            fw_status expected = each->queues ? FW_STOPPED : FW_OK;
            CHECK_STATUS(cancel_a_waiter(pool, pool, each->wait), expected);
            CHECK_STATUS(cancel_a_waiter(pool, other, each->wait), expected);
        }
        begin_case("timed get");
        CHECK_STATUS(cancel_a_waiter(pool, pool, by_timed_get), FW_STOPPED);
    }
    CHECK_OK(fw_pool_destroy(pool));
    CHECK_OK(fw_pool_destroy(other));
}

static fw_status by_invoking_one(subtask *self) {
    fw_future *future;
    fw_status status =
        fw_invoke_any(self->pool, &future, ACTION(run_subtask, self), 1, NULL, FW_FOREVER);
    CHECK_STATUS(finish(future), FW_CANCELLED);
    return status;
}

static fw_status by_three_nested_gets(subtask *self);

static int get_one_deeper(void *a_subtask, void **value) {
    (void)value;
    CHECK_STATUS(by_three_nested_gets(a_subtask), FW_STOPPED);
    return 0;
}

/* Only the innermost runs the subtask, so the stop comes when all three are waiting. */
static fw_status by_three_nested_gets(subtask *self) {
    static _Thread_local int depth;
    fw_future *future = submit(self->pool, ++depth < 3 ? get_one_deeper : run_subtask, self);
    fw_status status = fw_future_get(future, NULL, FW_FOREVER);
    depth--;
    return end_futures(status, &future, 1);
}

SCHEDULER_TEST(a_waiter_that_must_run_the_work_itself_is_still_stopped) {
    options.threads = 1;
    options.max_spares = FW_NONE;
    fw_pool *pool = create_pool(options);
    subtask_function = poll_for_stop;
    way_to_wait *waits[] = {by_any_of, by_invoke_any, by_invoking_one, by_three_nested_gets};
    for (int i = 0; i < 4; i++) CHECK_STATUS(cancel_a_waiter(pool, pool, waits[i]), FW_STOPPED);
    CHECK_OK(fw_pool_destroy(pool));
}

typedef struct helped {
    probe probe;
    fw_future *future;
    fw_status wait;
} helped;

static int help(void *a_helped, void **value) {
    helped *self = a_helped;
    self->future = submit_probe(fw_current_pool(), &self->probe);
    self->wait = fw_future_get(self->future, value, FW_FOREVER);
    return 0;
}

SCHEDULER_TEST(a_helped_future_is_cancelled_only_if_it_sees_its_waiters_stop) {
    options.threads = 1;
    fw_pool *pool = create_pool(options);
    for (int looks = 0; looks <= 1; looks++) {
        helped inner = {.probe = {.gate = &(gate){0}, .awaits_stop = looks}};
        fw_future *waiter = submit(pool, help, &inner);
        await_at_least(&inner.probe.gate->arrived, 1);
        CHECK_OK(fw_future_cancel(waiter));
        open_gate(inner.probe.gate);
        CHECK_STATUS(finish(waiter), FW_CANCELLED);
        CHECK_STATUS(inner.wait, looks ? FW_STOPPED : FW_OK);
        CHECK_STATUS(finish(inner.future), looks ? FW_CANCELLED : FW_OK);
    }
    CHECK_OK(fw_pool_destroy(pool));
}

SCHEDULER_TEST(cancelling_a_helped_future_leaves_its_waiter_alone) {
    options.threads = 1;
    fw_pool *pool = create_pool(options);
    helped inner = {.probe.awaits_stop = true};
    fw_future *waiter = submit(pool, help, &inner);
    await_at_least(&inner.probe.runs, 1);
    CHECK_OK(fw_future_cancel(inner.future));
    CHECK_OK(finish(waiter));
    CHECK_STATUS(inner.wait, FW_CANCELLED);
    fw_future_release(inner.future);
    CHECK_OK(fw_pool_destroy(pool));
}

/* --- A cleanup that runs on its canceller's thread --- */

static void clean_up_slowly(void *a_gate) {
    CHECK_STATUS(fw_pool_wait_idle(fw_current_pool(), FW_FOREVER), FW_OWN_WORKER);
    wait_at_gate(a_gate);
}

static void *cancel(void *future) {
    CHECK_OK(fw_future_cancel(future));
    return NULL;
}

POOL_TEST(no_wait_returns_while_a_cancelled_tasks_cleanup_runs) {
    enum { SUBMISSION, TIMER, PERIODIC_TIMER, CONTINUATION, KINDS };
    for (int kind = 0; kind < KINDS; kind++) {
        fw_pool *pool = create_pool(options);
        gate busy = {0}, cleaning = {0};
        occupy(pool, options.threads, &busy);
        fw_action action = {succeed, &cleaning, clean_up_slowly, 0};
        fw_promise *promise;
        fw_future *input, *future = NULL;
        CHECK_OK(fw_promise_create(&promise, &input));
        if (kind == SUBMISSION) CHECK_OK(fw_submit(pool, &future, &action));
        if (kind == TIMER) CHECK_OK(fw_schedule(pool, &future, &action, AN_HOUR));
        if (kind == PERIODIC_TIMER)
            CHECK_OK(fw_schedule_every(pool, &future, &action, AN_HOUR, AN_HOUR, FW_FIXED_RATE));
        if (kind == CONTINUATION) CHECK_OK(fw_future_then(input, pool, &future, &action));
        pthread_t canceller;
        CHECK(pthread_create(&canceller, NULL, cancel, future) == 0);
        await_at_least(&cleaning.arrived, 1);
        open_gate(&busy);
        CHECK_STATUS(fw_pool_wait_idle(pool, 2 * FW_MILLISECOND), FW_TIMED_OUT);
        CHECK_OK(fw_pool_shutdown_now(pool, NULL));
        CHECK_STATUS(fw_pool_await_termination(pool, FW_MILLISECOND), FW_TIMED_OUT);
        CHECK_STATUS(fw_future_get(future, NULL, FW_NO_WAIT), FW_TIMED_OUT);
        open_gate(&cleaning);
        CHECK_OK(fw_pool_destroy(pool));
        CHECK_STATUS(fw_future_get(future, NULL, FW_NO_WAIT), FW_CANCELLED);
        CHECK(pthread_join(canceller, NULL) == 0);
        fw_future_release(future);
        fw_future_release(input);
        fw_promise_release(promise);
    }
}
