#include "tasks.h"

#include <pthread.h>

/* A pool whose workers are all held at a gate, and whose queue of two is full. */
typedef struct full_pool {
    fw_pool *pool;
    gate held;
    atomic_int oldest_ran, newest_ran;
} full_pool;

static void fill(full_pool *full, fw_pool_options options, fw_policy policy) {
    options.capacity = 2;
    options.when_full = policy;
    full->pool = create_pool(options);
    for (int i = 1; i <= options.threads; i++) {
        CHECK_OK(fw_execute(full->pool, wait_at_gate, &full->held));
        await_at_least(&full->held.arrived, i);
    }
    CHECK_OK(fw_execute(full->pool, increment, &full->oldest_ran));
    CHECK_OK(fw_execute(full->pool, increment, &full->newest_ran));
}

static fw_counts drain(full_pool *full) {
    open_gate(&full->held);
    CHECK_OK(fw_pool_wait_idle(full->pool, FW_FOREVER));
    fw_counts counts = counts_of(full->pool);
    CHECK_OK(fw_pool_destroy(full->pool));
    CHECK_EQUAL(full->newest_ran, 1);
    return counts;
}

POOL_TEST(abort_refuses) {
    full_pool full = {0};
    fill(&full, options, FW_ABORT);
    atomic_int ran = 0;
    CHECK_STATUS(fw_execute(full.pool, increment, &ran), FW_REJECTED);
    size_t accepted = 9;
    void *args[] = {&ran, &ran, &ran};
    CHECK_STATUS(fw_execute_batch(full.pool, increment, args, 3, &accepted), FW_REJECTED);
    CHECK_EQUAL(accepted, 0);
    CHECK_EQUAL(drain(&full).rejected, 2);
    CHECK_EQUAL(ran, 0);
}

static void fork_on_the_caller(void *ran) {
    CHECK_EQUAL(run_fib(fw_current_pool(), 15), 610);
    CHECK_STATUS(fw_pool_wait_idle(fw_current_pool(), FW_FOREVER), FW_OWN_WORKER);
    increment(ran);
}

POOL_TEST(caller_runs_needs_no_worker) {
    full_pool full = {0};
    fill(&full, options, FW_CALLER_RUNS);
    atomic_int ran = 0;
    CHECK_OK(fw_execute(full.pool, fork_on_the_caller, &ran));
    CHECK_EQUAL(ran, 1);
    CHECK_EQUAL(drain(&full).completed, options.threads + 3);
}

POOL_TEST(the_discarding_policies_count_what_they_drop) {
    for (fw_policy policy = FW_DISCARD; policy <= FW_DISCARD_OLDEST; policy++) {
        full_pool full = {0};
        fill(&full, options, policy);
        atomic_int ran = 0;
        CHECK_OK(fw_execute(full.pool, increment, &ran));
        CHECK_EQUAL(drain(&full).discarded, 1);
        CHECK_EQUAL(ran, policy == FW_DISCARD_OLDEST);
        CHECK_EQUAL(full.oldest_ran, policy == FW_DISCARD);
    }
}

static fw_policy refuse_then_discard(void *calls, fw_pool *pool) {
    CHECK_EQUAL(counts_of(pool).queued, 2);
    return ++*(int *)calls == 1 ? FW_ABORT : FW_DISCARD;
}

POOL_TEST(a_custom_handler_picks_the_policy) {
    int calls = 0;
    options.on_full = refuse_then_discard;
    options.context = &calls;
    full_pool full = {0};
    fill(&full, options, FW_CUSTOM);
    CHECK_STATUS(fw_execute(full.pool, increment, NULL), FW_REJECTED);
    CHECK_OK(fw_execute(full.pool, increment, NULL));
    fw_counts counts = drain(&full);
    CHECK(counts.rejected == 1 && counts.discarded == 1);
}

POOL_TEST(a_blocked_submitter_times_out) {
    options.block_timeout = 2 * FW_MILLISECOND;
    full_pool full = {0};
    fill(&full, options, FW_BLOCK);
    int64_t began = fw_now();
    CHECK_STATUS(fw_execute(full.pool, increment, NULL), FW_TIMED_OUT);
    CHECK(fw_now() - began >= options.block_timeout);
    CHECK_EQUAL(drain(&full).rejected, 1);
}

static void *submit_until_shutdown(void *pool) {
    CHECK_STATUS(fw_execute(pool, increment, NULL), FW_SHUT_DOWN);
    return NULL;
}

POOL_TEST(shutdown_releases_a_blocked_submitter) {
    full_pool full = {0};
    fill(&full, options, FW_BLOCK);
    pthread_t submitter;
    CHECK(!pthread_create(&submitter, NULL, submit_until_shutdown, full.pool));
    sleep_for(FW_MILLISECOND); /* either order must work; this makes the hard one likely */
    CHECK_OK(fw_pool_shutdown(full.pool));
    CHECK(!pthread_join(submitter, NULL));
    drain(&full);
}

POOL_TEST(after_shutdown_every_policy_is_an_error) {
    for (fw_policy policy = FW_ABORT; policy < FW_CUSTOM; policy++) {
        full_pool full = {0};
        fill(&full, options, policy);
        CHECK_OK(fw_pool_shutdown(full.pool));
        CHECK_STATUS(fw_execute(full.pool, increment, NULL), FW_SHUT_DOWN);
        CHECK_EQUAL(drain(&full).discarded, 0);
    }
}

static void await_threads(fw_pool *pool, int threads) {
    while (counts_of(pool).threads != (uint64_t)threads) sleep_for(FW_MILLISECOND);
}

TEST(core_threads_then_the_queue_then_more_threads_then_the_policy) {
    for (fw_queue_kind kind = FW_LINKED_QUEUE; kind <= FW_PRIORITY_QUEUE; kind++) {
        fw_pool *pool = create_pool((fw_pool_options){.scheduler = FW_CENTRAL,
                                                      .threads = 2,
                                                      .max_threads = 4,
                                                      .queue = kind,
                                                      .capacity = 4,
                                                      .keep_alive = FW_MILLISECOND});
        gate tasks[10] = {0};
        for (int i = 1; i <= 8; i++) CHECK_OK(fw_execute(pool, wait_at_gate, &tasks[i]));
        CHECK_STATUS(fw_execute(pool, wait_at_gate, &tasks[9]), FW_REJECTED);
        for (int i = 1; i <= 8; i += i == 2 ? 5 : 1) await_at_least(&tasks[i].arrived, 1);
        for (int i = 3; i <= 6; i++) CHECK_EQUAL(tasks[i].arrived, 0);
        for (int i = 1; i <= 8; i++) open_gate(&tasks[i]);
        CHECK_OK(fw_pool_wait_idle(pool, FW_FOREVER));
        await_threads(pool, 2);
        CHECK_EQUAL(counts_of(pool).peak_threads, 4);
        CHECK_OK(fw_pool_destroy(pool));
    }
}

TEST(a_synchronous_queue_hands_each_task_to_a_thread) {
    fw_pool *pool = create_pool((fw_pool_options){.scheduler = FW_CENTRAL,
                                                  .threads = 1,
                                                  .max_threads = 3,
                                                  .queue = FW_SYNCHRONOUS_QUEUE,
                                                  .when_full = FW_BLOCK});
    gate held = {0};
    for (int i = 0; i < 3; i++) CHECK_OK(fw_execute(pool, wait_at_gate, &held));
    await_at_least(&held.arrived, 3);
    open_gate(&held);
    atomic_int ran = 0;
    for (int i = 0; i < 300; i++) CHECK_OK(fw_execute(pool, increment, &ran));
    CHECK_EQUAL(counts_of(pool).peak_threads, 3);
    CHECK_OK(fw_pool_destroy(pool));
    CHECK_EQUAL(ran, 300);
}

/* Submits two tasks more than `threads`, and sees exactly that many run. */
static void check_concurrency(fw_pool *pool, int threads) {
    gate held = {0};
    for (int i = 0; i < threads + 2; i++) CHECK_OK(fw_execute(pool, wait_at_gate, &held));
    await_at_least(&held.arrived, threads);
    sleep_for(2 * FW_MILLISECOND);
    CHECK_EQUAL(held.arrived, threads);
    open_gate(&held);
    CHECK_OK(fw_pool_wait_idle(pool, FW_FOREVER));
}

POOL_TEST(sizes_change_live) {
    options.keep_alive = FW_NONE;
    fw_pool *pool = create_pool(options);
    CHECK_OK(fw_pool_resize(pool, options.threads + 3, 0));
    check_concurrency(pool, options.threads + 3);
    CHECK_OK(fw_pool_resize(pool, 1, 0));
    check_concurrency(pool, 1);
    await_threads(pool, 1);
    CHECK_EQUAL(run_fib(pool, 15), 610);
    CHECK_STATUS(fw_pool_resize(pool, 3, 2), FW_BAD_THREADS);
    CHECK_OK(fw_pool_destroy(pool));
}

static void block_at_gate(void *a_gate) {
    fw_blocking_begin();
    fw_blocking_begin();
    fw_blocking_end();
    wait_at_gate(a_gate);
    fw_blocking_end();
}

POOL_TEST(a_blocked_task_gets_a_spare_up_to_the_cap) {
    options.max_spares = 3;
    options.keep_alive = FW_MILLISECOND;
    fw_pool *pool = create_pool(options);
    gate held = {0};
    for (int i = 0; i < options.threads + 5; i++) CHECK_OK(fw_execute(pool, block_at_gate, &held));
    await_at_least(&held.arrived, options.threads + 3);
    CHECK_EQUAL(counts_of(pool).queued, 2);
    open_gate(&held);
    CHECK_OK(fw_pool_wait_idle(pool, FW_FOREVER));
    check_concurrency(pool, options.threads);
    await_threads(pool, options.threads);
    CHECK_EQUAL(counts_of(pool).peak_threads, options.threads + 3);
    CHECK_OK(fw_pool_destroy(pool));
}

TEST(options_that_cannot_work_are_refused_with_the_reason) {
    static const struct {
        fw_pool_options options;
        fw_status reason;
    } cases[] = {
        {{.scheduler = (fw_scheduler)9}, FW_BAD_SCHEDULER},
        {{.threads = -1}, FW_BAD_THREADS},
        {{.threads = FW_MAX_THREADS + 1}, FW_BAD_THREADS},
        {{.threads = 3, .max_threads = 2}, FW_BAD_THREADS},
        {{.max_spares = -2}, FW_BAD_SPARES},
        {{.stack_size = 100}, FW_BAD_STACK_SIZE},
        {{.membarrier = (fw_switch)3}, FW_BAD_SWITCH},
        {{.keep_alive = -2}, FW_BAD_DURATION},
        {{.when_full = FW_CUSTOM}, FW_BAD_POLICY},
        {{.queue = FW_PRIORITY_QUEUE}, FW_NEEDS_CENTRAL},
        {{.threads = 1, .max_threads = 2, .capacity = 5}, FW_NEEDS_CENTRAL},
        {{.scheduler = FW_CENTRAL, .queue = FW_DELAY_QUEUE}, FW_BAD_QUEUE},
        {{.scheduler = FW_CENTRAL, .queue = FW_ARRAY_QUEUE}, FW_BAD_CAPACITY},
        {{.scheduler = FW_CENTRAL, .threads = 1, .max_threads = 2}, FW_UNREACHABLE_MAXIMUM},
        {{.scheduler = FW_CENTRAL, .queue = FW_SYNCHRONOUS_QUEUE, .when_full = FW_DISCARD_OLDEST},
         FW_NOTHING_TO_DISCARD},
    };
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        fw_pool *pool;
        CHECK_STATUS(fw_pool_create(&pool, &cases[i].options), cases[i].reason);
        CHECK(!pool);
    }
}
