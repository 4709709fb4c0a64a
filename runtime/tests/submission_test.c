#include "tasks.h"

#include <pthread.h>
#include <stdlib.h>

enum { PRODUCERS = 6, EACH = 20000 / SLOWDOWN };

static unsigned char runs[PRODUCERS * EACH]; /* plain, so that ThreadSanitizer judges the order */

static void mark(void *slot) {
    ++*(unsigned char *)slot;
}

typedef struct producer {
    pthread_t thread;
    fw_pool *pool;
    int index;
} producer;

static void *produce(void *a_producer) {
    producer *self = a_producer;
    void **slots = malloc(EACH * sizeof *slots);
    CHECK(slots);
    for (int i = 0; i < EACH; i++) {
        slots[i] = &runs[self->index * EACH + i];
        *(unsigned char *)slots[i] = 10;
    }
    size_t accepted = EACH;
    if (self->index % 2)
        CHECK_OK(fw_execute_batch(self->pool, mark, slots, EACH, &accepted));
    else
        for (int i = 0; i < EACH; i++) CHECK_OK(fw_execute(self->pool, mark, slots[i]));
    CHECK_EQUAL(accepted, EACH);
    free(slots);
    return NULL;
}

static void check_each_runs_once(fw_pool_options options) {
    fw_pool *pool = create_pool(options);
    producer producers[PRODUCERS];
    for (int i = 0; i < PRODUCERS; i++) {
        producers[i] = (producer){.pool = pool, .index = i};
        CHECK(!pthread_create(&producers[i].thread, NULL, produce, &producers[i]));
    }
    for (int i = 0; i < PRODUCERS; i++) CHECK(!pthread_join(producers[i].thread, NULL));
    CHECK_OK(fw_pool_wait_idle(pool, FW_FOREVER));
    for (int i = 0; i < PRODUCERS * EACH; i++) CHECK_EQUAL(runs[i], 11);
    fw_counts counts = counts_of(pool);
    CHECK_EQUAL(counts.completed, PRODUCERS * EACH);
    CHECK_EQUAL(counts.queued + counts.active + counts.rejected + counts.discarded, 0);
    CHECK_EQUAL(counts.threads, options.threads);
    CHECK_OK(fw_pool_destroy(pool));
}

POOL_TEST(each_submission_runs_once) {
    check_each_runs_once(options);
}

POOL_TEST(each_submission_runs_once_through_a_bounded_queue) {
    options.capacity = 1000;
    options.when_full = FW_BLOCK;
    check_each_runs_once(options);
}

static atomic_int order;

static void append_digit(void *digit) {
    atomic_store(&order, order * 10 + *(int *)digit);
}

static void submit_four(void *unused) {
    (void)unused;
    static int digits[] = {1, 2, 3, 4};
    for (int i = 0; i < 4; i++) CHECK_OK(fw_execute(fw_current_pool(), append_digit, &digits[i]));
    CHECK_EQUAL(order, 0);
}

POOL_TEST(a_worker_runs_its_own_submissions_in_the_schedulers_order) {
    if (options.threads > 1) return;
    bool is_newest_first = options.scheduler != FW_FIFO && options.scheduler != FW_CENTRAL;
    fw_pool *pool = create_pool(options);
    for (int round = 0; round < 300; round++) { /* every phase of the worker's turns */
        order = 0;
        CHECK_OK(fw_execute(pool, submit_four, NULL));
        CHECK_OK(fw_pool_wait_idle(pool, FW_FOREVER));
        CHECK_EQUAL(order, is_newest_first ? 4321 : 1234);
    }
    CHECK_OK(fw_pool_destroy(pool));
}

static void resubmit_until(void *is_over) {
    if (!atomic_load((atomic_int *)is_over))
        CHECK_OK(fw_execute(fw_current_pool(), resubmit_until, is_over));
}

typedef struct burial {
    gate together;
    atomic_int is_over, ran;
} burial;

/* On every worker at once, so that none is ever idle and steals the older jobs. */
static void bury_older_jobs(void *a_burial) {
    burial *self = a_burial;
    wait_at_gate(&self->together);
    for (int i = 0; i < 20; i++) CHECK_OK(fw_execute(fw_current_pool(), increment, &self->ran));
    resubmit_until(&self->is_over);
}

POOL_TEST(resubmitting_tasks_starve_nobody) {
    options.borrow_seats = FW_OFF;
    fw_pool *pool = create_pool(options);
    burial shared = {0};
    for (int i = 0; i < options.threads; i++) {
        CHECK_OK(fw_execute(pool, bury_older_jobs, &shared));
        await_at_least(&shared.together.arrived, i + 1);
    }
    open_gate(&shared.together);
    await_at_least(&shared.ran, 20 * options.threads);
    for (int i = 0; i < 500; i++) CHECK_OK(fw_execute(pool, increment, &shared.ran));
    await_at_least(&shared.ran, 20 * options.threads + 500);
    CHECK_EQUAL(run_fib(pool, 10), 55);
    shared.is_over = 1;
    CHECK_OK(fw_pool_destroy(pool));
}

static void wait_for_own_submission(void *is_over) {
    atomic_int ran = 0;
    CHECK_OK(fw_execute(fw_current_pool(), increment, &ran));
    await_at_least(&ran, 1);
    increment(is_over);
}

POOL_TEST(busy_workers_rescue_the_jobs_of_a_stuck_one) {
    if (options.threads == 1) return;
    fw_pool *pool = create_pool(options);
    atomic_int is_over = 0;
    for (int i = 0; i < 4 * options.threads; i++)
        CHECK_OK(fw_execute(pool, resubmit_until, &is_over));
    CHECK_OK(fw_execute(pool, wait_for_own_submission, &is_over));
    CHECK_OK(fw_pool_wait_idle(pool, FW_FOREVER));
    CHECK_EQUAL(is_over, 1);
    CHECK_OK(fw_pool_destroy(pool));
}

POOL_TEST(every_worker_is_woken_when_there_is_work_for_all) {
    fw_pool *pool = create_pool(options);
    for (int round = 0; round < 20; round++) {
        gate all = {0};
        for (int i = 0; i < options.threads + 3; i++)
            CHECK_OK(fw_execute(pool, wait_at_gate, &all));
        await_at_least(&all.arrived, options.threads);
        fw_counts counts = counts_of(pool);
        CHECK_EQUAL(counts.active, options.threads);
        CHECK_EQUAL(counts.queued, 3);
        open_gate(&all);
        CHECK_OK(fw_pool_wait_idle(pool, FW_FOREVER));
    }
    CHECK_OK(fw_pool_destroy(pool));
}

POOL_TEST(a_timed_wait_neither_ends_early_nor_wraps) {
    fw_pool *pool = create_pool(options);
    gate held = {0};
    CHECK_OK(fw_execute(pool, wait_at_gate, &held));
    CHECK_STATUS(fw_pool_wait_idle(pool, FW_NO_WAIT), FW_TIMED_OUT);
    int64_t began = fw_now();
    CHECK_STATUS(fw_pool_wait_idle(pool, 3 * FW_MILLISECOND), FW_TIMED_OUT);
    CHECK(fw_now() - began >= 3 * FW_MILLISECOND);
    open_gate(&held);
    CHECK_OK(fw_pool_wait_idle(pool, FW_FOREVER - 1));
    CHECK_OK(fw_pool_destroy(pool));
}

static void wait_for_own_pool(void *pool) {
    CHECK(fw_current_pool() == pool);
    CHECK(fw_worker_index() >= 0 && fw_worker_index() < fw_worker_count(pool));
    CHECK_STATUS(fw_pool_wait_idle(pool, FW_FOREVER), FW_OWN_WORKER);
    CHECK_STATUS(fw_pool_await_termination(pool, FW_FOREVER), FW_OWN_WORKER);
    CHECK_STATUS(fw_pool_destroy(pool), FW_OWN_WORKER);
}

POOL_TEST(a_task_cannot_wait_for_its_own_pool) {
    fw_pool *pool = create_pool(options);
    CHECK_OK(FW_RUN(pool, NULL, call, wait_for_own_pool, pool));
    CHECK_OK(fw_execute(pool, wait_for_own_pool, pool));
    CHECK(!fw_current_pool() && fw_worker_index() == -1);
    CHECK_OK(fw_pool_destroy(pool));
}

static void note_thread(void *thread) {
    *(pthread_t *)thread = pthread_self();
}

static void ignore_worker(void *context, int worker) {
    (void)context;
    (void)worker;
}

static bool run_starts_on_the_caller(fw_pool_options options) {
    fw_pool *pool = create_pool(options);
    pthread_t thread;
    CHECK_OK(FW_RUN(pool, NULL, call, note_thread, &thread));
    CHECK_OK(fw_pool_destroy(pool));
    return pthread_equal(thread, pthread_self());
}

POOL_TEST(a_run_borrows_a_seat_unless_workers_are_set_up_specially) {
    CHECK(run_starts_on_the_caller(options));
    options.on_thread_start = ignore_worker;
    CHECK(!run_starts_on_the_caller(options));
    options.borrow_seats = FW_ON;
    CHECK(run_starts_on_the_caller(options));
}

static void run_on_other_pool(void *other) {
    CHECK_EQUAL(run_fib(other, 18), 2584);
    CHECK_EQUAL(run_fib(fw_current_pool(), 18), 2584);
}

POOL_TEST(a_task_can_run_work_on_another_pool) {
    fw_pool *pool = create_pool(options), *other = create_pool(options);
    CHECK_OK(FW_RUN(pool, NULL, call, run_on_other_pool, other));
    CHECK_OK(fw_pool_destroy(pool));
    CHECK_OK(fw_pool_destroy(other));
}

TEST(missing_arguments_are_named) {
    fw_pool *pool = create_pool((fw_pool_options){.threads = 1});
    CHECK_STATUS(fw_pool_create(NULL, NULL), FW_NULL_ARGUMENT);
    CHECK_STATUS(fw_execute(NULL, increment, NULL), FW_NULL_ARGUMENT);
    CHECK_STATUS(fw_execute(pool, NULL, NULL), FW_NULL_ARGUMENT);
    CHECK_STATUS(fw_execute_batch(pool, increment, NULL, 1, NULL), FW_NULL_ARGUMENT);
    CHECK_STATUS(FW_RUN(NULL, NULL, fib, 1), FW_NULL_ARGUMENT);
    CHECK_STATUS(fw_pool_counts(pool, NULL), FW_NULL_ARGUMENT);
    CHECK_OK(fw_pool_destroy(NULL));
    CHECK_OK(fw_pool_destroy(pool));
}
