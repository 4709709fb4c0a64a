#include "actions.h"

#include <signal.h>

enum { ITEMS = 500 };

/* Hands out the numbers below `available`. */
typedef struct source {
    atomic_int available, fetches, processed, failures;
    int fetched;
    gate *gate;      /* each item waits here, if set */
    int fails_every; /* items that are multiples of this fail, if set */
    int fetch_error;
    unsigned char times_processed[ITEMS];
} source;

static int fetch(void *context, void *items, size_t most, size_t *count) {
    source *self = context;
    CHECK_EQUAL(self->processed, self->fetched);
    for (; *count < most && self->fetched < self->available; ++*count)
        ((int *)items)[*count] = self->fetched++;
    increment(&self->fetches);
    return self->fetch_error;
}

static int process(void *context, void *item) {
    source *self = context;
    int number = *(int *)item;
    if (self->gate) wait_at_gate(self->gate);
    self->times_processed[number]++;
    increment(&self->processed);
    return self->fails_every && number % self->fails_every == 0;
}

static fw_loop_options options_for(source *items) {
    return (fw_loop_options){.item_size = sizeof(int),
                             .batch_size = 64,
                             .context = items,
                             .fetch = fetch,
                             .process = process};
}

static fw_loop *start_loop(fw_pool *pool, fw_loop_options options) {
    fw_loop *loop;
    CHECK_OK(fw_loop_start(&loop, pool, &options));
    return loop;
}

static void drain(fw_loop *loop) {
    CHECK_OK(fw_loop_stop(loop, FW_DRAIN_SOURCE));
    CHECK_OK(fw_loop_destroy(loop));
}

static void check_processed_once(const source *items, int count) {
    CHECK_EQUAL(items->fetched, count);
    for (int i = 0; i < ITEMS; i++) CHECK_EQUAL(items->times_processed[i], i < count);
}

POOL_TEST(several_loops_drain_their_sources_and_a_failed_item_drops_no_other) {
    reports seen = {0};
    fw_pool *pool = create_reporting_pool(options, &seen);
    source first = {.available = ITEMS, .fails_every = 10}, second = {.available = ITEMS};
    fw_loop *loops[] = {start_loop(pool, options_for(&first)),
                        start_loop(pool, options_for(&second))};
    drain(loops[0]);
    drain(loops[1]);
    check_processed_once(&first, ITEMS);
    check_processed_once(&second, ITEMS);
    CHECK_EQUAL(seen.count, ITEMS / 10);
    CHECK_OK(fw_pool_destroy(pool));
}

TEST(a_batch_is_split_by_size_or_by_count) {
    static const struct {
        size_t size, count, chunks;
    } splits[] = {{7, 0, 8}, {50, 0, 1}, {SIZE_MAX, 0, 1}, {0, 7, 7}, {0, SIZE_MAX, 50}, {0, 0, 2}};
    for (size_t i = 0; i < sizeof splits / sizeof *splits; i++) {
        fw_pool *pool = create_pool(fw_fixed_preset(2));
        source items = {.available = 50};
        fw_loop_options options = options_for(&items);
        options.chunk_size = splits[i].size;
        options.chunk_count = splits[i].count;
        drain(start_loop(pool, options));
        check_processed_once(&items, 50);
        CHECK_OK(fw_pool_wait_idle(pool, FW_FOREVER));
        CHECK_EQUAL(counts_of(pool).completed, splits[i].chunks);
        CHECK_OK(fw_pool_destroy(pool));
    }
}

static _Atomic(fw_loop *) signalled_loop;

static void stop_on_signal(int signal) {
    (void)signal;
    fw_loop_stop(signalled_loop, FW_FINISH_BATCH);
}

POOL_TEST(a_stop_from_a_signal_handler_finishes_the_fetched_items_only) {
    fw_pool *pool = create_pool(options);
    gate held = {0};
    source items = {.available = ITEMS, .gate = &held};
    signalled_loop = start_loop(pool, options_for(&items));
    await_at_least(&held.arrived, 1);
    sigaction(SIGUSR1, &(struct sigaction){.sa_handler = stop_on_signal}, NULL);
    CHECK_EQUAL(raise(SIGUSR1), 0);
    CHECK_STATUS(fw_loop_wait(signalled_loop, FW_MILLISECOND), FW_TIMED_OUT);
    open_gate(&held);
    CHECK_OK(fw_loop_wait(signalled_loop, FW_FOREVER));
    check_processed_once(&items, 64);
    CHECK_OK(fw_loop_destroy(signalled_loop));
    CHECK_OK(fw_pool_destroy(pool));
}

TEST(an_empty_fetch_backs_off_and_a_stop_cuts_the_pause_short) {
    fw_pool *pool = create_pool(fw_fixed_preset(1));
    source items = {0};
    int64_t started = fw_now();
    fw_loop *loop = start_loop(pool, options_for(&items));
    await_at_least(&items.fetches, 5);
    CHECK(fw_now() - started >= (1 + 2 + 4 + 8) * FW_MILLISECOND);
    CHECK_OK(fw_loop_destroy(loop));

    fw_loop_options options = options_for(&items);
    options.min_backoff = FW_FOREVER;
    items.fetches = 0;
    loop = start_loop(pool, options);
    await_at_least(&items.fetches, 1);
    items.available = 3;
    drain(loop);
    check_processed_once(&items, 3);
    CHECK_OK(fw_pool_destroy(pool));
}

TEST(no_item_is_lost_to_a_full_pool) {
    for (fw_policy policy = FW_ABORT; policy <= FW_BLOCK; policy++) {
        fw_pool *pool = create_pool((fw_pool_options){
            .scheduler = FW_CENTRAL, .threads = 1, .capacity = 1, .when_full = policy});
        source items = {.available = ITEMS};
        fw_loop_options options = options_for(&items);
        options.chunk_size = 1;
        drain(start_loop(pool, options));
        check_processed_once(&items, ITEMS);
        CHECK_OK(fw_pool_destroy(pool));
    }
}

POOL_TEST(shutdown_now_ends_a_loop_without_losing_an_item) {
    fw_pool *pool = create_pool(options);
    gate held = {0};
    source items = {.available = ITEMS, .gate = &held};
    fw_loop_options settings = options_for(&items);
    settings.chunk_size = 1;
    fw_loop *loop = start_loop(pool, settings);
    await_at_least(&held.arrived, 1);
    CHECK_OK(fw_pool_shutdown_now(pool, NULL));
    open_gate(&held);
    CHECK_OK(fw_loop_wait(loop, FW_FOREVER));
    check_processed_once(&items, 64);
    CHECK_OK(fw_loop_destroy(loop));
    CHECK_OK(fw_pool_destroy(pool));
}

static void stop_loop(void *loop) {
    CHECK_OK(fw_loop_stop(loop, FW_FINISH_BATCH));
}

TEST(a_loop_can_be_freed_while_the_stop_that_ended_it_is_returning) {
    fw_pool *pool = create_pool(fw_fixed_preset(1));
    for (int round = 0; round < 100; round++) {
        source items = {0};
        fw_loop_options options = options_for(&items);
        options.max_backoff = 1;
        fw_loop *loop = start_loop(pool, options);
        CHECK_OK(fw_execute(pool, stop_loop, loop));
        CHECK_OK(fw_loop_wait(loop, FW_FOREVER));
        CHECK_OK(fw_loop_destroy(loop));
    }
    CHECK_OK(fw_pool_destroy(pool));
}

static void count_exit(void *exits, int worker) {
    (void)worker;
    increment(exits);
}

TEST(the_last_loop_to_end_releases_a_named_pool) {
    atomic_int exits = 0;
    fw_pool *pool;
    CHECK_OK(fw_pool_acquire(
        &pool, "loops",
        &(fw_pool_options){.threads = 1, .context = &exits, .on_thread_exit = count_exit}));
    source first = {0}, second = {0};
    fw_loop *loops[] = {start_loop(pool, options_for(&first)),
                        start_loop(pool, options_for(&second))};
    CHECK_OK(fw_pool_release(pool));
    drain(loops[0]);
    CHECK_EQUAL(exits, 0);
    second.available = ITEMS;
    drain(loops[1]);
    check_processed_once(&second, ITEMS);
    CHECK_EQUAL(exits, 1);
}

static fw_loop *own_loop;

static void try_to_wait(void *context, void *item, int error) {
    CHECK_EQUAL(error, item ? 1 : 9);
    CHECK_STATUS(fw_loop_wait(own_loop, FW_FOREVER), FW_OWN_WORKER);
    CHECK_STATUS(fw_loop_destroy(own_loop), FW_OWN_WORKER);
    CHECK_OK(fw_loop_stop(own_loop, FW_FINISH_BATCH));
    increment(&((source *)context)->failures);
}

TEST(callbacks_hear_of_failures_and_can_stop_their_loop_but_not_wait_for_it) {
    fw_pool *pool = create_pool(fw_fixed_preset(1));
    source items = {.available = 2, .fails_every = 1, .fetch_error = 9};
    fw_loop_options options = options_for(&items);
    options.on_error = try_to_wait;
    CHECK_OK(fw_loop_start(&own_loop, pool, &options));
    CHECK_OK(fw_loop_wait(own_loop, FW_FOREVER));
    CHECK_EQUAL(items.failures, 3);
    CHECK_OK(fw_loop_destroy(own_loop));
    CHECK_OK(fw_pool_destroy(pool));
}

TEST(impossible_loops_are_refused) {
    fw_pool *pool = create_pool(fw_fixed_preset(1));
    fw_loop *loop;
    fw_loop_options options = options_for(NULL);
    CHECK_STATUS(fw_loop_start(&loop, pool, NULL), FW_NULL_ARGUMENT);
    options.max_backoff = -1;
    CHECK_STATUS(fw_loop_start(&loop, pool, &options), FW_BAD_BACKOFF);
    options.chunk_size = options.chunk_count = 1;
    CHECK_STATUS(fw_loop_start(&loop, pool, &options), FW_BAD_SPLIT);
    options.item_size = 0;
    CHECK_STATUS(fw_loop_start(&loop, pool, &options), FW_BAD_ITEM_SIZE);
    CHECK_OK(fw_pool_shutdown(pool));
    CHECK_STATUS(fw_loop_start(&loop, pool, &options), FW_SHUT_DOWN);
    CHECK_OK(fw_pool_destroy(pool));
}
