/* Continuations against their inputs, cancellers, shutdown-now and the waits that run them early.
 */
#include "scenarios/pools.h"

static fw_promise *promises[2];
static fw_future *inputs[2], *later;
static parcel parcels[2];
static int runs, cleanups;

static void *settle(void *its_parcel) {
    fw_promise *promise = promises[(parcel *)its_parcel - parcels];
    if (model_choose(4)) CHECK_OK(fw_promise_complete(promise, parcel_send(its_parcel)));
    fw_promise_release(promise);
    return NULL;
}

static int receive_both(void *unused, void **value) {
    (void)unused;
    CHECK(*value == parcels);
    for (int i = 0; i < 2; i++) parcel_receive(&parcels[i]);
    return 0;
}

static int count_run(void *unused, void **value) {
    (void)unused, (void)value;
    runs++;
    return 0;
}

static void clean_up(void *unused) {
    (void)unused;
    cleanups++;
}

static void *cancel(void *future) {
    fw_future_cancel(future);
    fw_future_release(future);
    return NULL;
}

/* Only the promises keep the inputs alive. */
static void race_two_inputs(fw_pool *pool) {
    fw_thread others[3];
    for (int i = 0; i < 2; i++) {
        CHECK_OK(fw_promise_create(&promises[i], &inputs[i]));
        others[i] = spawn(settle, &parcels[i]);
    }
    fw_future *whole, *next;
    CHECK_OK(
        fw_future_then_all(inputs, 2, pool, &whole, &(fw_action){receive_both, NULL, clean_up, 0}));
    for (int i = 0; i < 2; i++) fw_future_release(inputs[i]);
    CHECK_OK(fw_future_after(whole, pool, &next, &(fw_action){.function = count_run}));
    others[2] = spawn(cancel, model_choose(2) ? whole : (fw_future_release(whole), NULL));
    if (pool && model_choose(2)) CHECK_OK(fw_pool_shutdown_now(pool, NULL));
    fw_status status = fw_future_get(next, NULL, FW_FOREVER);
    CHECK(runs == (status == FW_OK));
    fw_future_release(next);
    fw_pool_destroy(pool);
    for (int i = 0; i < 3; i++) fw_thread_join(others[i]);
    CHECK(cleanups == 1);
}

SCENARIO(continuation_races_two_inputs, 10000) {
    race_two_inputs(NULL);
}

SCENARIO(continuation_races_shutdown, 3000) {
    race_two_inputs(pool_with((fw_pool_options){.threads = 1}));
}

static int get_later(void *unused, void **value) {
    (void)unused, (void)value;
    CHECK_OK(fw_future_get(later, NULL, FW_FOREVER));
    return 0;
}

/* The links without a handle run unclaimed, while a task's wait searches through them. */
SCENARIO(continuation_chain_is_searched, 3000) {
    fw_pool *pool = pool_with((fw_pool_options){.threads = 1});
    CHECK_OK(fw_promise_create(promises, &later));
    for (int i = 0; i < 3; i++) {
        fw_future *input = later;
        CHECK_OK(fw_future_then(input, NULL, &later, &(fw_action){.function = count_run}));
        fw_future_release(input);
    }
    CHECK_OK(fw_submit(pool, NULL, &(fw_action){.function = get_later}));
    while (model_choose(16) != 0) fw_yield();
    CHECK_OK(fw_promise_complete(promises[0], NULL));
    fw_promise_release(promises[0]);
    fw_pool_destroy(pool);
    CHECK(runs == 3);
    fw_future_release(later);
}

static fw_latch *latch;

static void *get_and_count_down(void *unused) {
    get_later(unused, NULL);
    CHECK(runs == 1);
    fw_latch_count_down(latch);
    return NULL;
}

static int wait_somehow(void *unused, void **value) {
    return model_choose(3) ? (int)fw_latch_wait(latch, FW_FOREVER) : get_later(unused, value);
}

/* A missed offer shows as a deadlock. */
SCENARIO(continuation_is_run_by_its_waiter, 10000) {
    CHECK_OK(fw_latch_create(&latch, 1));
    CHECK_OK(fw_promise_create(promises, inputs));
    CHECK_OK(fw_future_then(inputs[0], NULL, NULL, &(fw_action){.function = wait_somehow}));
    CHECK_OK(fw_future_then(inputs[0], NULL, &later, &(fw_action){count_run, NULL, clean_up, 0}));
    fw_future_release(inputs[0]);
    fw_thread other = spawn(get_and_count_down, NULL);
    CHECK_OK(fw_promise_complete(promises[0], NULL));
    fw_promise_release(promises[0]);
    fw_thread_join(other);
    CHECK(runs == 1 && cleanups == 1);
    fw_future_release(later);
    fw_latch_destroy(latch);
}
