/* Counters that may wrap are set just below the point where they do, and driven across it. */
#include "actions.h"
#include "tasks.h"

#include "base/generation.h"
#include "pool/counters.h"
#include "queues/deque.h"

#include <limits.h>
#include <pthread.h>

/* Differences of indices are signed, so both kinds of wrap count. */
static const size_t wraps[] = {SIZE_MAX, PTRDIFF_MAX, UINT32_MAX};
enum { WRAPS = sizeof wraps / sizeof *wraps, JOBS = 1000 };

static void start_at(fw_deque *deque, size_t index) {
    *deque = (fw_deque){.head = index, .tail = index, .known_head = index};
}

static void push(fw_deque *deque, atomic_int *counter) {
    CHECK(fw_deque_push(deque, &(fw_job){increment, counter}, 1));
}

TEST(a_deque_keeps_its_order_and_bound_while_it_grows_across_the_wrap) {
    static atomic_int counters[JOBS];
    for (int wrap = 0; wrap < WRAPS; wrap++) {
        for (size_t before = 0; before < JOBS; before = 2 * before + 1) {
            fw_deque deque;
            start_at(&deque, wraps[wrap] - before);
            for (int i = 0; i < JOBS; i++) push(&deque, &counters[i]);
            CHECK_EQUAL(fw_deque_size(&deque), JOBS);
            CHECK_EQUAL(fw_deque_room(&deque, 10, JOBS + 3), 3);
            fw_job job;
            for (int i = 0; i < JOBS / 2; i++) {
                CHECK(fw_deque_take(&deque, &job, 1) && job.arg == &counters[i]);
                CHECK(fw_deque_pop(&deque, &job) && job.arg == &counters[JOBS - 1 - i]);
            }
            CHECK(!fw_deque_pop(&deque, &job) && !fw_deque_take(&deque, &job, 1));
            fw_deque_destroy(&deque);
        }
    }
}

static fw_deque contested;
static atomic_bool is_over;

static void *steal_until_over(void *unused) {
    for (fw_job job; !is_over;)
        if (fw_deque_take(&contested, &job, 1)) job.function(job.arg);
    return unused;
}

TEST(a_pop_and_a_steal_never_share_a_job_across_the_wrap) {
    for (int round = 0; round < 30; round++) {
        atomic_int runs[JOBS] = {0};
        start_at(&contested, wraps[round % WRAPS] - (size_t)round * JOBS / 60);
        is_over = false;
        pthread_t thief;
        CHECK(pthread_create(&thief, NULL, steal_until_over, NULL) == 0);
        push(&contested, &runs[0]);
        await_at_least(&runs[0], 1);
        for (int i = 1; i < JOBS; i++) {
            push(&contested, &runs[i]);
            fw_job job;
            if (fw_deque_pop(&contested, &job)) job.function(job.arg);
        }
        is_over = true;
        CHECK(pthread_join(thief, NULL) == 0);
        for (int i = 0; i < JOBS; i++) CHECK_EQUAL(runs[i], 1);
        fw_deque_destroy(&contested);
    }
}

/* The workers of a new pool are asleep, and touch nothing until they are woken. */
static void age(fw_pool *pool) {
    fw_counters *counters;
    for (unsigned number = 0; (counters = fw_counters_at(pool, number)); number++)
        counters->opened = counters->completed = UINT64_MAX - number;
    for (int index = 0; index < fw_seat_count(pool); index++) {
        fw_seat *seat = pool->seats[index];
        seat->takes = UINT_MAX - 5;
        start_at(&seat->queues.local, SIZE_MAX - 5);
        start_at(&seat->queues.intake, SIZE_MAX - 5);
    }
}

static void submit_another(void *done) {
    CHECK_OK(fw_execute(fw_current_pool(), increment, done));
}

POOL_TEST(a_pools_books_balance_across_the_wrap) {
    fw_pool *pool = create_pool(options);
    age(pool);
    uint64_t completed = counts_of(pool).completed;
    gate a_gate = {0};
    atomic_int done = 0;
    occupy(pool, 1, &a_gate);
    for (int i = 0; i < JOBS; i++) CHECK_OK(fw_execute(pool, submit_another, &done));
    CHECK_STATUS(fw_pool_wait_idle(pool, FW_MILLISECOND), FW_TIMED_OUT);
    open_gate(&a_gate);
    CHECK_OK(fw_pool_wait_idle(pool, FW_FOREVER));
    CHECK_EQUAL(done, JOBS);
    CHECK_EQUAL(counts_of(pool).completed - completed, 2 * JOBS + 1);
    CHECK_OK(fw_pool_destroy(pool));
}

/* A future keeps only the low bits of the count of fork()s that led to its process. */
TEST(futures_work_in_a_late_generation) {
    static const unsigned generations[] = {UINT16_MAX, UINT16_MAX + 1, UINT_MAX, 0};
    for (size_t i = 0; i < sizeof generations / sizeof *generations; i++) {
        fw_generation = generations[i];
        fw_pool *pool = create_pool((fw_pool_options){.threads = 1});
        probe task = {0};
        CHECK_OK(finish(submit_probe(pool, &task)));
        CHECK_PROBE(task, 1);
        CHECK_OK(fw_pool_destroy(pool));
    }
}
