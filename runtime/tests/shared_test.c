/* Presets, named pools and the default pool. */
#include "actions.h"

#include <pthread.h>
#include <sys/wait.h>
#include <unistd.h>

TEST(every_preset_runs_tasks_and_has_a_limit) {
    const fw_pool_options presets[] = {fw_single_preset(), fw_fixed_preset(2), fw_cached_preset(),
                                       fw_scheduled_preset(0), fw_work_stealing_preset(0)};
    for (int i = 0; i < 5; i++) {
        CHECK(presets[i].capacity > 0 || presets[i].queue == FW_SYNCHRONOUS_QUEUE);
        fw_pool *pool = create_pool(presets[i]);
        CHECK_OK(finish(submit_probe(pool, &(probe){0})));
        CHECK_OK(fw_pool_destroy(pool));
    }
}

static int wait_for_a_later_task(void *later, void **value) {
    (void)value;
    fw_future *future = submit_probe(fw_current_pool(), later);
    CHECK_STATUS(fw_future_get(future, NULL, FW_MILLISECOND), FW_TIMED_OUT);
    CHECK_STATUS(finish(future), FW_STARVED);
    CHECK_EQUAL(((probe *)later)->runs, 0);
    return 0;
}

TEST(the_single_preset_keeps_strict_order_even_when_a_task_waits) {
    fw_pool *pool = create_pool(fw_single_preset());
    probe later = {0};
    CHECK_OK(fw_submit(pool, NULL, &(fw_action){wait_for_a_later_task, &later, NULL, 0}));
    CHECK_OK(fw_pool_destroy(pool));
    CHECK_PROBE(later, 1);
}

TEST(the_cached_preset_adds_threads_up_to_its_limit) {
    fw_pool_options options = fw_cached_preset();
    options.max_threads = 5;
    fw_pool *pool = create_pool(options);
    gate busy = {0};
    while (busy.arrived < 5) { /* its first thread takes a task only once it has gone idle */
        int arrived = busy.arrived;
        if (fw_execute(pool, wait_at_gate, &busy) == FW_OK)
            await_at_least(&busy.arrived, arrived + 1);
    }
    CHECK_STATUS(fw_execute(pool, wait_at_gate, &busy), FW_REJECTED);
    open_gate(&busy);
    CHECK_OK(fw_pool_destroy(pool));
}

static atomic_int started_threads, exited_threads;

static void note_start(void *context, int worker) {
    (void)context, (void)worker;
    increment(&started_threads);
}

static void note_exit(void *context, int worker) {
    (void)context, (void)worker;
    increment(&exited_threads);
}

static void *acquire_named(void *unused) {
    (void)unused;
    fw_pool *pool;
    CHECK_OK(fw_pool_acquire(&pool, "push",
                             &(fw_pool_options){.threads = 1,
                                                .on_thread_start = note_start,
                                                .on_thread_exit = note_exit}));
    return pool;
}

static void *get_default(void *unused) {
    (void)unused;
    fw_pool *pool;
    CHECK_OK(fw_default_pool(&pool));
    return pool;
}

enum { RACERS = 4 };

static fw_pool *race_for_one_pool(void *(*get)(void *)) {
    pthread_t threads[RACERS];
    void *pools[RACERS];
    for (int i = 0; i < RACERS; i++) CHECK_EQUAL(pthread_create(&threads[i], NULL, get, NULL), 0);
    for (int i = 0; i < RACERS; i++) {
        pthread_join(threads[i], &pools[i]);
        CHECK(pools[i] == pools[0]);
    }
    return pools[0];
}

TEST(racing_acquires_share_one_pool_until_the_last_release) {
    for (int round = 1; round <= 20; round++) {
        fw_pool *pool = race_for_one_pool(acquire_named), *other;
        CHECK_EQUAL(started_threads, round);
        CHECK_OK(fw_pool_acquire(&other, "pushy", NULL));
        CHECK(other != pool);
        CHECK_OK(fw_pool_release(other));
        for (int i = 1; i < RACERS; i++) CHECK_OK(fw_pool_release(pool));
        probe task = {0};
        CHECK_OK(fw_submit(pool, NULL, PROBE(&task)));
        CHECK_OK(fw_pool_release(pool));
        CHECK_PROBE(task, 1);
        CHECK_EQUAL(exited_threads, round);
    }
}

static int release_own_pool(void *arg, void **value) {
    (void)arg, (void)value;
    CHECK_STATUS(fw_pool_release(fw_current_pool()), FW_OWN_WORKER);
    return 0;
}

static void acquire_own_pool(void *answered, int worker) {
    (void)worker;
    fw_pool *pool;
    CHECK_STATUS(fw_pool_acquire(&pool, "hooked", NULL), FW_OWN_WORKER);
    increment(answered);
}

POOL_TEST(a_start_hook_is_refused_the_pool_that_is_waiting_for_it) {
    atomic_int answered = 0;
    options.on_thread_start = acquire_own_pool;
    options.context = &answered;
    fw_pool *pool;
    CHECK_OK(fw_pool_acquire(&pool, "hooked", &options));
    CHECK_EQUAL(answered, options.threads);
    CHECK_OK(fw_pool_release(pool));
}

TEST(wrong_acquires_and_releases_change_nothing) {
    fw_pool *pool;
    CHECK_STATUS(fw_pool_acquire(&pool, NULL, NULL), FW_NULL_ARGUMENT);
    CHECK_STATUS(fw_pool_acquire(&pool, "", &(fw_pool_options){.threads = -7}), FW_BAD_THREADS);
    CHECK_OK(fw_pool_acquire(&pool, "", NULL));
    fw_future *future;
    CHECK_OK(fw_submit(pool, &future, &(fw_action){release_own_pool, NULL, NULL, 0}));
    CHECK_OK(finish(future));
    CHECK_OK(fw_pool_release(pool));
    pool = create_pool((fw_pool_options){.threads = 1});
    CHECK_STATUS(fw_pool_release(pool), FW_NOT_SHARED);
    CHECK_OK(fw_pool_destroy(pool));
}

static int use_default_pool(void *arg, void **value) {
    (void)arg, (void)value;
    CHECK(get_default(NULL) == fw_current_pool());
    CHECK_STATUS(fw_default_pool_destroy(), FW_OWN_WORKER);
    return 0;
}

TEST(the_default_pool_starts_on_first_use_and_can_start_again) {
    for (int round = 0; round < 10; round++) {
        fw_pool *pool = race_for_one_pool(get_default);
        CHECK_STATUS(fw_pool_release(pool), FW_NOT_SHARED);
        fw_future *future;
        CHECK_OK(fw_submit(pool, &future, &(fw_action){use_default_pool, NULL, NULL, 0}));
        CHECK_OK(fw_default_pool_destroy());
        CHECK_OK(fw_future_get(future, NULL, FW_NO_WAIT));
        fw_future_release(future);
    }
    CHECK_OK(fw_default_pool_destroy());
}

TEST(a_forked_child_can_use_nothing_it_inherits_but_can_start_afresh) {
    fw_pool *named = acquire_named(NULL), *common = get_default(NULL);
    probe task = {0};
    fw_future *future;
    fw_group *group;
    CHECK_OK(fw_schedule(named, &future, PROBE(&task), FW_FOREVER));
    CHECK_OK(fw_group_create(&group, named, NULL, NULL, NULL));
    fw_queue *queue;
    fw_latch *latch;
    CHECK_OK(fw_queue_create(&queue, FW_LINKED_QUEUE, 1, 0));
    CHECK_OK(fw_latch_create(&latch, 1));
    pid_t child = fork();
    if (child == 0) {
        CHECK_STATUS(fw_queue_take(queue, &(char){0}, FW_FOREVER), FW_INHERITED);
        CHECK_STATUS(fw_latch_wait(latch, FW_FOREVER), FW_INHERITED);
        CHECK_STATUS(fw_future_get(future, NULL, FW_FOREVER), FW_INHERITED);
        CHECK_STATUS(fw_future_cancel(future), FW_INHERITED);
        CHECK_STATUS(fw_group_wait(group, FW_FOREVER), FW_INHERITED);
        CHECK_STATUS(fw_schedule(common, NULL, PROBE(&task), 0), FW_INHERITED);
        CHECK_STATUS(fw_pool_release(named), FW_INHERITED);
        if (THREADS_AFTER_FORK) {
            CHECK_OK(finish(submit_probe(acquire_named(NULL), &task)));
            CHECK_OK(finish(submit_probe(get_default(NULL), &task)));
        }
        _exit(0);
    }
    int status;
    CHECK(waitpid(child, &status, 0) == child && status == 0);
    fw_queue_destroy(queue);
    fw_latch_destroy(latch);
    fw_group_release(group);
    CHECK_OK(fw_future_cancel(future));
    fw_future_release(future);
    CHECK_OK(fw_pool_release(named));
    CHECK_OK(fw_default_pool_destroy());
}
