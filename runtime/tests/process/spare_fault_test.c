/* A spare that could not start is tried again. */
#include "actions.h"
#include "process.h"
#include "waits.h"

#include <errno.h>
#include <pthread.h>

static atomic_int is_refusing, refusals;

WRAPPER(int, pthread_create, pthread_t *thread, const pthread_attr_t *attributes,
        void *(*routine)(void *), void *arg) {
    if (!is_refusing) return __real_pthread_create(thread, attributes, routine, arg);
    refusals++;
    return EAGAIN;
}

/* Two kinds of wait in which the runtime cannot see what the task needs. */
typedef struct need {
    bool is_declared;
    fw_latch *latch;
    atomic_int waiting, is_met;
} need;

static int wait_until_met(void *a_need, void **value) {
    (void)value;
    need *self = a_need;
    increment(&self->waiting);
    if (!self->is_declared) return fw_latch_wait(self->latch, FW_FOREVER);
    fw_blocking_begin();
    await_at_least(&self->is_met, 1);
    fw_blocking_end();
    return 0;
}

static void meet_need(void *a_need) {
    need *self = a_need;
    increment(&self->is_met);
    CHECK_OK(fw_latch_count_down(self->latch));
}

static void block_every_worker(fw_pool *pool, int threads, need *self) {
    for (int i = 0; i < threads; i++) CHECK_OK(fw_submit(pool, NULL, ACTION(wait_until_met, self)));
    await_at_least(&self->waiting, threads);
    CHECK_OK(fw_execute(pool, meet_need, self));
}

static void *relent_after_retries(void *first) {
    await_at_least(first, 1);
    await_at_least(&refusals, refusals + 2);
    is_refusing = false;
    return NULL;
}

/* Nothing more is submitted. The retries are made by whoever sleeps in one of the library's waits.
 */
POOL_TEST(a_spare_starts_once_threads_can_be_made_again) {
    for (int is_declared = 0; is_declared <= 1; is_declared++) {
        fw_pool *pool = create_pool(options);
        need self = {.is_declared = is_declared, .latch = create_latch(1)};
        atomic_int is_blocked = 0;
        pthread_t thread;
        CHECK(pthread_create(&thread, NULL, relent_after_retries, &is_blocked) == 0);
        is_refusing = true;
        block_every_worker(pool, options.threads, &self);
        is_blocked = 1;
        if (!is_declared) await_at_least(&self.is_met, 1);
        CHECK_OK(fw_pool_destroy(pool));
        CHECK(pthread_join(thread, NULL) == 0);
        fw_latch_destroy(self.latch);
    }
}

static int wait_for_subtasks(void *a_way, void **value) {
    (void)value;
    return ((const way *)a_way)->wait(&(subtask){fw_current_pool(), do_nothing, NULL});
}

POOL_TEST(waits_for_subtasks_need_no_spare_to_start) {
    fw_pool *pool = create_pool(options);
    CHECK_OK(fw_schedule(pool, NULL, ACTION(succeed, NULL), 0)); /* starts the timers' thread */
    is_refusing = true;
    FOR_EACH_WAY(each) {
        fw_future *requests[20];
        for (int i = 0; i < 20; i++) requests[i] = submit(pool, wait_for_subtasks, (void *)each);
        for (int i = 0; i < 20; i++) CHECK_OK(finish(requests[i]));
    }
    is_refusing = false;
    CHECK_OK(fw_pool_destroy(pool));
}

static void exit_slowly(void *a_gate, int worker) {
    (void)worker;
    wait_at_gate(a_gate);
}

POOL_TEST(a_spare_starts_once_the_last_one_has_left_its_exit_hook) {
    options.max_spares = 1;
    options.keep_alive = FW_NONE;
    options.on_thread_exit = exit_slowly;
    for (int is_declared = 0; is_declared <= 1; is_declared++) {
        gate leaving = {0};
        options.context = &leaving;
        fw_pool *pool = create_pool(options);
        need first = {.is_declared = is_declared, .latch = create_latch(1)};
        need second = {.is_declared = is_declared, .latch = create_latch(1)};
        block_every_worker(pool, options.threads, &first);
        CHECK_OK(fw_pool_wait_idle(pool, FW_FOREVER));
        await_at_least(&leaving.arrived, 1);
        block_every_worker(pool, options.threads, &second);
        let_others_go_first();
        CHECK_EQUAL(second.is_met, 0);
        open_gate(&leaving);
        await_at_least(&second.is_met, 1);
        CHECK_OK(fw_pool_destroy(pool));
        fw_latch_destroy(first.latch);
        fw_latch_destroy(second.latch);
    }
}

SCHEDULER_TEST(a_spare_that_retires_at_once_is_there_whenever_it_is_needed) {
    options.threads = options.max_spares = 1;
    options.keep_alive = FW_NONE;
    fw_pool *pool = create_pool(options);
    for (int round = 0; round < 100; round++) {
        need self = {.is_declared = round % 2, .latch = create_latch(1)};
        block_every_worker(pool, 1, &self);
        CHECK_OK(fw_pool_wait_idle(pool, FW_FOREVER));
        fw_latch_destroy(self.latch);
        sleep_for((800 + 4 * round) * FW_MICROSECOND); /* around the moment that it retires */
    }
    CHECK_OK(fw_pool_destroy(pool));
}
