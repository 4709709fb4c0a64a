/* Futures that depend on others: then, after, all-of, any-of, invoke-all and invoke-any. */
#include "actions.h"

#include <pthread.h>

static int advance(void *arg, void **value) {
    (void)arg;
    *value = (char *)*value + 1;
    return 0;
}

enum { LONG_CHAIN = 1000000 / SLOWDOWN };
static char track[LONG_CHAIN + 1];

static fw_future *extend(fw_future *first, fw_pool *pool, int links) {
    fw_future *last = first;
    for (int i = 0; i < links; i++) {
        fw_future *previous = last;
        CHECK_OK(fw_future_then(previous, pool, &last, &(fw_action){advance, NULL, NULL, 0}));
        if (previous != first) fw_future_release(previous);
    }
    return last;
}

POOL_TEST(then_passes_values_along_before_and_after_the_input_settles) {
    fw_pool *pool = create_pool(options);
    pledge start = make_pledge();
    fw_future *middle = extend(start.future, pool, 100);
    CHECK_OK(fw_promise_complete(start.promise, track));
    fw_future *inline_part = extend(middle, NULL, 100), *last = extend(inline_part, pool, 100);
    void *value;
    CHECK_OK(fw_future_get(last, &value, FW_FOREVER));
    CHECK(value == track + 300);
    CHECK_OK(finish(middle));
    CHECK_OK(finish(inline_part));
    fw_future_release(last);
    release_pledge(start);
    CHECK_OK(fw_pool_destroy(pool));
}

POOL_TEST(a_continuation_does_not_pass_a_waiting_task_and_is_counted) {
    options.threads = 1;
    fw_pool *pool = create_pool(options);
    gate first_held = {0}, next_held = {0};
    probe first = {.gate = &first_held}, next = {.gate = &next_held}, waiting = {0};
    fw_future *input = submit_probe(pool, &first), *then;
    await_at_least(&first.runs, 1);
    CHECK_OK(fw_future_then(input, pool, &then, PROBE(&next)));
    fw_future *last = extend(then, pool, 10), *other = submit_probe(pool, &waiting);
    open_gate(&first_held);
    if (options.scheduler != FW_CENTRAL) open_gate(&next_held); /* these prefer their own work */
    CHECK_OK(finish(other));
    open_gate(&next_held);
    CHECK_OK(finish(last));
    CHECK_OK(fw_pool_wait_idle(pool, FW_FOREVER));
    CHECK_EQUAL(counts_of(pool).completed, 13);
    fw_future_release(input);
    fw_future_release(then);
    CHECK_OK(fw_pool_destroy(pool));
}

static void *settle_long_chains(void *unused) {
    pledge start = make_pledge();
    fw_future *last = extend(start.future, NULL, LONG_CHAIN);
    CHECK_OK(fw_promise_complete(start.promise, track));
    void *value;
    CHECK_OK(fw_future_get(last, &value, FW_NO_WAIT));
    CHECK(value == track + LONG_CHAIN);
    fw_future_release(last);
    release_pledge(start);

    fw_pool *pool = create_pool((fw_pool_options){.threads = 1});
    start = make_pledge();
    last = extend(start.future, pool, LONG_CHAIN / 20);
    for (int i = 0; i < LONG_CHAIN / 20; i++) {
        fw_future *previous = last;
        CHECK_OK(fw_future_all_of(&last, &previous, 1));
        fw_future_release(previous);
    }
    release_pledge(start);
    CHECK_STATUS(finish(last), FW_CANCELLED);
    CHECK_OK(fw_pool_destroy(pool));
    return unused;
}

TEST(a_million_continuations_settle_on_a_small_stack) {
    pthread_attr_t small;
    pthread_t thread;
    CHECK_EQUAL(pthread_attr_init(&small), 0);
    CHECK_EQUAL(pthread_attr_setstacksize(&small, 1 << 20), 0);
    CHECK_EQUAL(pthread_create(&thread, &small, settle_long_chains, NULL), 0);
    pthread_join(thread, NULL);
    pthread_attr_destroy(&small);
}

POOL_TEST(a_failure_skips_then_but_not_after_and_is_reported_once) {
    reports seen = {0};
    fw_pool *pool = create_reporting_pool(options, &seen);
    probe failing = {.error = 3}, skipped = {0}, anyway = {0};
    fw_future *failed = submit_probe(pool, &failing), *then, *after;
    CHECK_OK(fw_future_then(failed, NULL, &then, PROBE(&skipped)));
    CHECK_OK(fw_future_after(then, pool, &after, PROBE(&anyway)));
    CHECK_OK(finish(after));
    CHECK_PROBE(skipped, 0);
    CHECK_PROBE(anyway, 1);
    CHECK_OK(fw_pool_destroy(pool));
    fw_future_release(failed);
    CHECK_EQUAL(seen.count, 0);
    fw_future_release(then);
    CHECK(seen.count == 1 && seen.sum == 3);
}

static int return_its_error(void *input, void **value) {
    (void)value;
    return fw_future_error(input) + 1;
}

POOL_TEST(an_action_can_look_at_its_input_after_the_handle_is_released) {
    reports seen = {0};
    fw_pool *pool = create_reporting_pool(options, &seen);
    gate held = {0};
    probe failing = {.gate = &held, .error = 3};
    fw_future *input = submit_probe(pool, &failing), *afters[4];
    for (int i = 0; i < 4; i++)
        CHECK_OK(fw_future_after(input, i < 2 ? pool : NULL, &afters[i],
                                 ACTION(return_its_error, input)));
    fw_future_release(input);
    open_gate(&held);
    for (int i = 0; i < 4; i++) {
        CHECK_STATUS(fw_future_get(afters[i], NULL, FW_FOREVER), FW_FAILED);
        CHECK_EQUAL(fw_future_error(afters[i]), 4);
        fw_future_release(afters[i]);
    }
    CHECK_OK(fw_pool_destroy(pool));
    CHECK_EQUAL(seen.count, 0);
}

POOL_TEST(shutdown_finishes_a_waiting_continuation_and_shutdown_now_cancels_it) {
    fw_pool *pool = create_pool(options);
    pledge kept = make_pledge(), never = make_pledge();
    probe ran = {0}, cancelled = {0}, abandoned = {0};
    fw_future *futures[3];
    CHECK_OK(fw_future_then(kept.future, pool, &futures[0], PROBE(&ran)));
    CHECK_OK(fw_future_then(never.future, pool, &futures[1], PROBE(&cancelled)));
    CHECK_OK(fw_future_then(never.future, pool, &futures[2], PROBE(&abandoned)));
    CHECK_OK(fw_pool_shutdown(pool));
    CHECK_STATUS(fw_future_then(kept.future, pool, NULL, PROBE(&ran)), FW_SHUT_DOWN);
    CHECK_OK(fw_promise_complete(kept.promise, NULL));
    CHECK_OK(finish(futures[0]));
    CHECK_OK(fw_future_cancel(futures[1]));
    CHECK_STATUS(fw_pool_await_termination(pool, FW_NO_WAIT), FW_TIMED_OUT);
    size_t never_started;
    CHECK_OK(fw_pool_shutdown_now(pool, &never_started));
    CHECK_EQUAL(never_started, 1);
    CHECK_OK(fw_pool_destroy(pool));
    CHECK_OK(fw_promise_complete(never.promise, NULL));
    for (int i = 1; i < 3; i++) CHECK_STATUS(finish(futures[i]), FW_CANCELLED);
    CHECK_PROBE(ran, 1);
    CHECK_PROBE(cancelled, 0);
    CHECK_PROBE(abandoned, 0);
    release_pledge(kept);
    release_pledge(never);
}

static int complete_and_wait(void *arg, void **value) {
    pledge *inner = arg;
    fw_future *dependent = extend(inner->future, NULL, 1);
    CHECK_OK(fw_promise_complete(inner->promise, track));
    CHECK_OK(fw_future_get(dependent, value, FW_NO_WAIT));
    fw_future_release(dependent);
    return 0;
}

TEST(a_continuation_can_wait_for_a_chain_that_it_starts) {
    pledge outer = make_pledge(), inner = make_pledge();
    fw_future *future;
    CHECK_OK(fw_future_then(outer.future, NULL, &future,
                            &(fw_action){complete_and_wait, &inner, NULL, 0}));
    CHECK_OK(fw_promise_complete(outer.promise, NULL));
    CHECK_OK(finish(future));
    release_pledge(outer);
    release_pledge(inner);
}

POOL_TEST(cancelling_a_dependent_races_safely_with_its_input) {
    fw_pool *pool = create_pool(options);
    for (int i = 0; i < 300; i++) {
        probe first = {0}, second = {0};
        fw_future *inputs[2] = {submit_probe(pool, &first)}, *both;
        CHECK_OK(fw_future_then(inputs[0], i % 2 ? pool : NULL, &inputs[1], PROBE(&second)));
        CHECK_OK((i % 3 ? fw_future_any_of : fw_future_all_of)(&both, inputs, 2));
        for (int look = 0; look < i * 4; look++) fw_future_poll(both);
        bool is_cancelled = fw_future_cancel(both) == FW_OK;
        CHECK_STATUS(finish(both), is_cancelled ? FW_CANCELLED : FW_OK);
        is_cancelled = fw_future_cancel(inputs[1]) == FW_OK;
        CHECK_STATUS(finish(inputs[1]), is_cancelled ? FW_CANCELLED : FW_OK);
        CHECK_OK(finish(inputs[0]));
        CHECK_EQUAL(second.cleanups, 1);
    }
    CHECK_OK(fw_pool_destroy(pool));
}

TEST(all_of_waits_for_every_input_even_after_a_failure) {
    pledge a = make_pledge(), b = make_pledge(), c = make_pledge();
    fw_future *all;
    CHECK_OK(fw_future_all_of(&all, (fw_future *[]){a.future, b.future, c.future, a.future}, 4));
    CHECK_OK(fw_promise_fail(c.promise, 3));
    CHECK_OK(fw_promise_fail(b.promise, 2));
    CHECK(!fw_future_poll(all));
    CHECK_OK(fw_promise_complete(a.promise, NULL));
    CHECK_EQUAL(fw_future_error(all), 2);
    CHECK_STATUS(finish(all), FW_FAILED);
    CHECK_OK(fw_future_all_of(&all, NULL, 0));
    CHECK_OK(finish(all));
    release_pledge(a);
    release_pledge(b);
    release_pledge(c);
}

TEST(any_of_takes_the_first_outcome_and_leaves_the_rest) {
    pledge slow = make_pledge(), fast = make_pledge();
    fw_future *any, *inputs[] = {slow.future, fast.future, slow.future};
    CHECK_STATUS(fw_future_any_of(&any, inputs, 0), FW_NO_INPUTS);
    for (int round = 0; round < 2; round++) { /* before `fast` has settled, and after */
        CHECK_OK(fw_future_any_of(&any, inputs, 3));
        CHECK_EQUAL(fw_future_poll(any), round);
        fw_promise_complete(fast.promise, track);
        void *value;
        CHECK_OK(fw_future_get(any, &value, FW_NO_WAIT));
        CHECK(value == track && !fw_future_poll(slow.future));
        fw_future_release(any);
    }
    release_pledge(slow);
    release_pledge(fast);
}

POOL_TEST(invoke_all_runs_every_action) {
    fw_pool *pool = create_pool(options);
    probe tasks[3] = {{.error = 1}};
    fw_action actions[] = {*PROBE(&tasks[0]), *PROBE(&tasks[1]), *PROBE(&tasks[2])};
    fw_future *futures[3];
    CHECK_OK(fw_invoke_all(pool, futures, actions, 3, FW_FOREVER));
    for (int i = 0; i < 3; i++) {
        CHECK_PROBE(tasks[i], 1);
        CHECK_STATUS(finish(futures[i]), i == 0 ? FW_FAILED : FW_OK);
    }
    CHECK_OK(fw_pool_destroy(pool));
}

POOL_TEST(an_invocation_that_times_out_leaves_nothing_running) {
    fw_pool *pool = create_pool(options);
    for (int wants_all = 0; wants_all < 2; wants_all++) {
        probe tasks[2] = {{.awaits_stop = true}, {.awaits_stop = true}};
        fw_action actions[] = {*PROBE(&tasks[0]), *PROBE(&tasks[1])};
        fw_future *futures[2];
        CHECK_STATUS(wants_all ? fw_invoke_all(pool, futures, actions, 2, FW_MILLISECOND)
                               : fw_invoke_any(pool, futures, actions, 2, NULL, FW_MILLISECOND),
                     FW_TIMED_OUT);
        for (int i = 0; i < 2; i++) {
            CHECK_PROBE(tasks[i], tasks[i].ends);
            CHECK_STATUS(finish(futures[i]), FW_CANCELLED);
        }
    }
    CHECK_OK(fw_pool_destroy(pool));
}

TEST(an_invocation_that_is_refused_says_which_actions_were_taken) {
    fw_pool *pool =
        create_pool((fw_pool_options){.scheduler = FW_CENTRAL, .threads = 1, .capacity = 1});
    gate busy = {0};
    occupy(pool, 1, &busy);
    probe taken = {0}, refused = {0};
    fw_future *futures[2];
    CHECK_STATUS(fw_invoke_all(pool, futures, (fw_action[]){*PROBE(&taken), *PROBE(&refused)}, 2,
                               FW_FOREVER),
                 FW_REJECTED);
    CHECK_STATUS(finish(futures[0]), FW_CANCELLED);
    CHECK_PROBE(taken, 0);
    CHECK(futures[1] == NULL && refused.cleanups == 0);
    open_gate(&busy);
    CHECK_OK(fw_pool_destroy(pool));
}

POOL_TEST(invoke_any_passes_over_failures_and_stops_the_rest) {
    fw_pool *pool = create_pool(options);
    probe tasks[3] = {{.error = 1}, {.awaits_stop = true}};
    fw_action actions[] = {*PROBE(&tasks[0]), *PROBE(&tasks[1]), *PROBE(&tasks[2])};
    fw_future *futures[3];
    size_t winner;
    CHECK_OK(fw_invoke_any(pool, futures, actions, 3, &winner, FW_FOREVER));
    CHECK_EQUAL(winner, 2);
    CHECK_PROBE(tasks[1], tasks[1].ends);
    CHECK(finish(futures[0]) != FW_OK);
    CHECK_STATUS(finish(futures[1]), FW_CANCELLED);
    CHECK_OK(finish(futures[2]));

    CHECK_STATUS(fw_invoke_any(pool, futures, actions, 1, &winner, FW_FOREVER), FW_FAILED);
    fw_future_release(futures[0]);
    CHECK_OK(fw_pool_destroy(pool));
}

/* --- One continuation for several inputs --- */

enum { INPUTS = 20 }; /* too many for a slab */

static void make_inputs(pledge *pledges, fw_future **inputs) {
    for (int i = 0; i < INPUTS; i++) inputs[i] = (pledges[i] = make_pledge()).future;
}

POOL_TEST(then_all_runs_after_every_input_with_the_value_of_the_first) {
    fw_pool *pool = create_pool(options), *runners[] = {pool, NULL};
    for (int count = 0; count <= INPUTS; count++) {
        pledge pledges[INPUTS];
        fw_future *inputs[INPUTS], *whole;
        make_inputs(pledges, inputs);
        if (count > 2) inputs[2] = inputs[1];
        int early = count / 3;
        for (int i = 0; i < early; i++)
            CHECK_OK(fw_promise_complete(pledges[i].promise, track + i));
        CHECK_OK(
            fw_future_then_all(inputs, count, runners[count % 2], &whole, ACTION(advance, NULL)));
        if (count == 0) CHECK_OK(fw_future_get(whole, NULL, FW_FOREVER));
        for (int i = count; i-- > early;) {
            if (i != 2) CHECK(!fw_future_poll(whole));
            CHECK_OK(fw_promise_complete(pledges[i].promise, track + i));
        }
        for (int i = 0; i < INPUTS; i++) release_pledge(pledges[i]);
        void *value;
        CHECK_OK(fw_future_get(whole, &value, FW_FOREVER));
        CHECK_EQUAL((uintptr_t)value, (count > 0 ? (uintptr_t)track : 0) + 1);
        fw_future_release(whole);
    }
    CHECK_OK(fw_pool_destroy(pool));
}

SCHEDULER_TEST(then_all_waits_for_every_input_and_passes_on_the_first_that_did_not_succeed) {
    reports seen = {0};
    fw_pool *pool = create_reporting_pool(options, &seen);
    pledge last = make_pledge();
    gate held = {0};
    probe first = {.gate = &held, .error = 3}, second = {.error = 5}, skipped = {0};
    fw_future *inputs[] = {last.future, submit_probe(pool, &first), submit_probe(pool, &second)};
    fw_future *whole;
    CHECK_OK(fw_future_then_all(inputs, 3, pool, &whole, PROBE(&skipped)));
    open_gate(&held);
    for (int i = 1; i < 3; fw_future_release(inputs[i++]))
        while (!fw_future_poll(inputs[i])) sleep_for(100 * FW_MICROSECOND);
    CHECK(!fw_future_poll(whole));
    CHECK_OK(fw_promise_complete(last.promise, NULL));
    CHECK_STATUS(fw_future_get(whole, NULL, FW_FOREVER), FW_FAILED);
    CHECK_EQUAL(fw_future_error(whole), 3);
    CHECK_PROBE(skipped, 0);
    CHECK_OK(fw_pool_destroy(pool));
    CHECK(seen.count == 1 && seen.sum == 5);
    fw_future_release(whole);
    release_pledge(last);
}

SCHEDULER_TEST(then_all_is_cancelled_without_waiting_for_its_inputs) {
    enum { WAITING = 200 };
    fw_pool *pool = create_pool(options);
    pledge pledges[INPUTS];
    fw_future *inputs[INPUTS], *wholes[WAITING];
    make_inputs(pledges, inputs);
    probe never = {0};
    for (int i = 0; i < WAITING; i++)
        CHECK_OK(fw_future_then_all(inputs, 2 + i % 9, pool, &wholes[i], PROBE(&never)));
    CHECK_OK(fw_promise_complete(pledges[0].promise, NULL));
    CHECK_OK(fw_future_cancel(inputs[2]));
    for (int i = 0; i < WAITING / 2; i++) CHECK_OK(fw_future_cancel(wholes[i]));
    size_t never_started;
    CHECK_OK(fw_pool_shutdown_now(pool, &never_started));
    CHECK_EQUAL(never_started, WAITING / 2);
    CHECK_OK(fw_pool_destroy(pool));
    for (int i = 0; i < WAITING; i++) CHECK_STATUS(finish(wholes[i]), FW_CANCELLED);
    for (int i = 0; i < INPUTS; i++) release_pledge(pledges[i]);
    CHECK(never.runs == 0 && never.cleanups == WAITING);
}

TEST(then_all_refuses_what_is_missing) {
    pledge one = make_pledge();
    fw_future *inputs[] = {one.future, NULL}, *whole = one.future;
    probe never = {0};
    CHECK_STATUS(fw_future_then_all(inputs, 2, NULL, &whole, PROBE(&never)), FW_NULL_ARGUMENT);
    CHECK(whole == NULL);
    CHECK_STATUS(fw_future_then_all(NULL, 1, NULL, &whole, PROBE(&never)), FW_NULL_ARGUMENT);
    CHECK_STATUS(fw_future_then_all(inputs, 1, NULL, &whole, NULL), FW_NULL_ARGUMENT);
    release_pledge(one);
    CHECK(never.runs == 0 && never.cleanups == 0);
}
