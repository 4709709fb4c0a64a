/* `capacity` bounds everything that waits. */
#include "actions.h"

enum { CAPACITY = 50 };

typedef fw_status adder(fw_pool *pool, fw_future *input, atomic_int *runs);

static fw_status add_due_timer(fw_pool *pool, fw_future *input, atomic_int *runs) {
    (void)input;
    return fw_schedule(pool, NULL, ACTION(count_run, runs), 0);
}

static fw_status add_continuation(fw_pool *pool, fw_future *input, atomic_int *runs) {
    return fw_future_then(input, pool, NULL, ACTION(count_run, runs));
}

static void fill(adder *add, fw_pool *pool, fw_future *input, atomic_int *runs) {
    for (int i = 0; i < CAPACITY; i++) CHECK_OK(add(pool, input, runs));
    let_others_go_first();
    CHECK_STATUS(add(pool, input, runs), FW_REJECTED);
}

POOL_TEST(timers_and_continuations_keep_their_places_until_they_start) {
    options.capacity = CAPACITY;
    fw_pool *pool = create_pool(options);
    atomic_int runs = 0;
    for (int round = 1; round <= 2; round++) {
        fw_promise *promise;
        fw_future *input;
        CHECK_OK(fw_promise_create(&promise, &input));
        gate busy = {0};
        occupy(pool, options.threads, &busy);
        for (int i = 0; i < CAPACITY; i++) CHECK_OK(fw_execute(pool, increment, &runs));
        CHECK_STATUS(fw_execute(pool, increment, &runs), FW_REJECTED);
        fill(add_due_timer, pool, NULL, &runs);
        fill(add_continuation, pool, input, &runs);
        CHECK_OK(fw_promise_complete(promise, NULL));
        CHECK_STATUS(add_continuation(pool, input, &runs), FW_REJECTED);
        CHECK(counts_of(pool).queued <= 3 * (uint64_t)CAPACITY);
        open_gate(&busy);
        CHECK_OK(fw_pool_wait_idle(pool, FW_FOREVER));
        CHECK_EQUAL(runs, round * 3 * CAPACITY);
        fw_future_release(input);
        fw_promise_release(promise);
    }
    CHECK_OK(fw_pool_destroy(pool));
}

POOL_TEST(a_place_is_freed_however_its_future_ends) {
    options.capacity = 1;
    fw_pool *pool = create_pool(options);
    for (int round = 0; round < 3; round++) {
        fw_promise *promise;
        fw_future *input, *future;
        CHECK_OK(fw_schedule(pool, &future, ACTION(succeed, NULL), AN_HOUR));
        CHECK_OK(fw_future_cancel(future));
        fw_future_release(future);
        CHECK_OK(
            fw_schedule_every(pool, &future, ACTION(succeed, NULL), AN_HOUR, 1, FW_FIXED_RATE));
        CHECK_STATUS(fw_schedule(pool, NULL, ACTION(succeed, NULL), 0), FW_REJECTED);
        CHECK_OK(fw_future_cancel(future));
        fw_future_release(future);

        CHECK_OK(fw_promise_create(&promise, &input));
        CHECK_OK(fw_future_then(input, pool, &future, ACTION(succeed, NULL)));
        CHECK_OK(fw_future_cancel(future));
        fw_future_release(future);
        CHECK_OK(fw_future_then(input, pool, &future, ACTION(succeed, NULL)));
        fw_promise_release(promise);
        CHECK_STATUS(finish(future), FW_CANCELLED);
        fw_future_release(input);
    }
    CHECK_OK(fw_pool_destroy(pool));
}

typedef struct blockage {
    fw_latch *latch;
    atomic_int started;
} blockage;

static void block_on_latch(void *a_blockage) {
    blockage *self = a_blockage;
    increment(&self->started);
    CHECK_OK(fw_latch_wait(self->latch, FW_FOREVER));
}

POOL_TEST(spares_hold_no_batches_beyond_the_capacity) {
    options.capacity = 1024;
    options.max_spares = 16;
    fw_pool *pool = create_pool(options);
    blockage shared = {create_latch(1), 0};
    int accepted = 0, threads = options.threads + options.max_spares;
    for (bool is_full = false; !is_full;) {
        is_full = shared.started == threads;
        while (fw_execute(pool, block_on_latch, &shared) == FW_OK) accepted++;
        sleep_for(50 * FW_MICROSECOND);
    }
    CHECK(accepted - threads >= 1024 && accepted - threads <= 1024 + 1024 / 16);
    CHECK_OK(fw_latch_count_down(shared.latch));
    CHECK_OK(fw_pool_destroy(pool));
    CHECK_EQUAL(shared.started, accepted);
    fw_latch_destroy(shared.latch);
}

static int submit_twice_the_capacity(void *accepted, void **value) {
    (void)value;
    for (int i = 0; i < 2 * CAPACITY; i++)
        if (fw_execute(fw_current_pool(), do_nothing, NULL) == FW_OK) increment(accepted);
    return 0;
}

SCHEDULER_TEST(only_central_refuses_a_workers_own_submissions) {
    options.threads = 1;
    options.capacity = CAPACITY;
    fw_pool *pool = create_pool(options);
    atomic_int accepted = 0;
    CHECK_OK(finish(submit(pool, submit_twice_the_capacity, &accepted)));
    CHECK_EQUAL(accepted, options.scheduler == FW_CENTRAL ? CAPACITY : 2 * CAPACITY);
    CHECK_OK(fw_pool_destroy(pool));
}
