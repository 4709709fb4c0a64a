#include "tasks.h"

#include <pthread.h>
#include <stdio.h>
#include <string.h>

typedef struct hooked {
    atomic_int started[8], exited[8];
} hooked;

static void on_start(void *context, int worker) {
    char name[16], expected[32];
    CHECK(!pthread_getname_np(pthread_self(), name, sizeof name));
    snprintf(expected, sizeof expected, "a-rather-long-%d", worker);
    CHECK(!strcmp(name, expected));
    pthread_attr_t attributes;
    size_t stack_size = 0;
    CHECK(!pthread_getattr_np(pthread_self(), &attributes));
    CHECK(!pthread_attr_getstacksize(&attributes, &stack_size));
    pthread_attr_destroy(&attributes);
    CHECK(stack_size >= 3000000 && stack_size < 6000000);
    increment(&((hooked *)context)->started[worker]);
}

static void on_exit_thread(void *context, int worker) {
    increment(&((hooked *)context)->exited[worker]);
}

POOL_TEST(threads_get_their_name_stack_and_hooks) {
    hooked hooks = {0};
    options.name = "a-rather-long-name";
    options.stack_size = 3 << 20;
    options.context = &hooks;
    options.on_thread_start = on_start;
    options.on_thread_exit = on_exit_thread;
    fw_pool *pool = create_pool(options);
    for (int i = 0; i < options.threads; i++) CHECK(hooks.started[i] == 1 && !hooks.exited[i]);
    CHECK_OK(fw_pool_destroy(pool));
    for (int i = 0; i < 8; i++) CHECK_EQUAL(hooks.exited[i], i < options.threads);
}

/* Every worker holds one of these tasks, and only the thief leaves it before the theft. */
typedef struct heist {
    int victim, thief;
    gate together;
    atomic_int taken;
} heist;

static void note_theft(void *a_heist) {
    heist *self = a_heist;
    CHECK_EQUAL(fw_worker_index(), self->thief);
    increment(&self->taken);
}

FW_VOID_TASK(await_theft, (heist *, self)) {
    FW_HANDLE(call) forked;
    FW_FORK(forked, call, note_theft, self);
    await_at_least(&self->taken, 2);
    FW_JOIN(forked, call);
}

static void play_a_part(void *a_heist) {
    heist *self = a_heist;
    wait_at_gate(&self->together);
    if (fw_worker_index() == self->victim) {
        CHECK_OK(fw_execute(fw_current_pool(), note_theft, self));
        CHECK_OK(FW_RUN(fw_current_pool(), NULL, await_theft, self));
    } else if (fw_worker_index() != self->thief) {
        await_at_least(&self->taken, 2);
    }
}

POOL_TEST(a_distance_order_leaves_no_victim_out) {
    unsigned distances[64];
    options.distances = distances;
    options.max_spares = FW_NONE;
    for (int i = 0; i < options.threads * options.threads; i++) distances[i] = i * 7 % 5;
    fw_pool *pool = create_pool(options);
    memset(distances, 0xff, sizeof distances);
    for (int pair = 0; pair < options.threads * options.threads; pair++) {
        heist self = {.victim = pair / options.threads, .thief = pair % options.threads};
        if (self.victim == self.thief) continue;
        for (int i = 0; i < options.threads; i++) {
            CHECK_OK(fw_execute(pool, play_a_part, &self));
            await_at_least(&self.together.arrived, i + 1);
        }
        open_gate(&self.together);
        CHECK_OK(fw_pool_wait_idle(pool, FW_FOREVER));
        CHECK_EQUAL(self.taken, 2);
    }
    CHECK_OK(fw_pool_destroy(pool));
}

static void wind_down(void *ran) {
    fw_pool *pool = fw_current_pool();
    while (!fw_pool_is_shut_down(pool)) sleep_for(50 * FW_MICROSECOND);
    CHECK_EQUAL(run_fib(pool, 12), 144);
    CHECK(!fw_stop_requested());
    CHECK_OK(fw_execute(pool, increment, ran));
}

POOL_TEST(shutdown_finishes_accepted_tasks_and_what_they_submit) {
    fw_pool *pool = create_pool(options);
    atomic_int ran = 0;
    for (int i = 0; i < 20; i++) CHECK_OK(fw_execute(pool, wind_down, &ran));
    CHECK_STATUS(fw_pool_await_termination(pool, FW_MILLISECOND), FW_TIMED_OUT);
    CHECK_OK(fw_pool_shutdown(pool));
    CHECK_STATUS(fw_execute(pool, increment, &ran), FW_SHUT_DOWN);
    CHECK_STATUS(FW_RUN(pool, NULL, fib, 3), FW_SHUT_DOWN);
    CHECK_OK(fw_pool_await_termination(pool, FW_FOREVER));
    CHECK_EQUAL(ran, 20);
    CHECK_OK(fw_pool_destroy(pool));
}

POOL_TEST(an_idle_pool_has_not_terminated) {
    fw_pool *pool = create_pool(options);
    CHECK_OK(fw_pool_wait_idle(pool, FW_NO_WAIT));
    CHECK_STATUS(fw_pool_await_termination(pool, FW_NO_WAIT), FW_TIMED_OUT);
    CHECK_OK(fw_pool_destroy(pool));
}

static void run_until_stopped(void *running) {
    increment(running);
    while (!fw_stop_requested()) sleep_for(50 * FW_MICROSECOND);
    CHECK_STATUS(fw_execute(fw_current_pool(), increment, NULL), FW_SHUT_DOWN);
}

static void *queue_a_run(void *pool) {
    CHECK_STATUS(FW_RUN(pool, NULL, fib, 3), FW_CANCELLED);
    return NULL;
}

POOL_TEST(shutdown_now_cancels_the_queued_and_stops_the_running) {
    options.borrow_seats = FW_OFF; /* so that the run is queued too */
    fw_pool *pool = create_pool(options);
    atomic_int running = 0, ran = 0;
    for (int i = 0; i < options.threads; i++)
        CHECK_OK(fw_execute(pool, run_until_stopped, &running));
    await_at_least(&running, options.threads);
    for (int i = 0; i < 300; i++) CHECK_OK(fw_execute(pool, increment, &ran));
    pthread_t caller;
    CHECK(!pthread_create(&caller, NULL, queue_a_run, pool));
    while (counts_of(pool).queued < 301) sleep_for(50 * FW_MICROSECOND);
    size_t never_started = 0;
    CHECK_OK(fw_pool_shutdown_now(pool, &never_started));
    CHECK_EQUAL(never_started, 301);
    CHECK(!pthread_join(caller, NULL));
    CHECK_OK(fw_pool_await_termination(pool, FW_FOREVER));
    CHECK_EQUAL(counts_of(pool).discarded, 301);
    CHECK_OK(fw_pool_destroy(pool));
    CHECK_EQUAL(ran, 0);
}

static int never_run(void *arg, void **value) {
    (void)arg, (void)value;
    CHECK(false);
    return 0;
}

static void wait_for_own_pool(void *pool) {
    CHECK_STATUS(fw_pool_wait_idle(pool, FW_FOREVER), FW_OWN_WORKER);
}

POOL_TEST(the_cleanup_of_a_dropped_task_cannot_wait_for_its_pool) {
    options.capacity = 1;
    options.when_full = FW_DISCARD;
    fw_pool *pool = create_pool(options);
    atomic_int running = 0;
    for (int i = 0; i < options.threads; i++) {
        CHECK_OK(fw_execute(pool, run_until_stopped, &running));
        await_at_least(&running, i + 1);
    }
    fw_action action = {never_run, pool, wait_for_own_pool, 0};
    for (int i = 0; i < 2; i++) CHECK_OK(fw_submit(pool, NULL, &action));
    CHECK_OK(fw_schedule(pool, NULL, &action, FW_FOREVER));
    size_t never_started = 0;
    CHECK_OK(fw_pool_shutdown_now(pool, &never_started));
    CHECK_EQUAL(never_started, 2);
    CHECK_OK(fw_pool_destroy(pool));
}

typedef struct race {
    fw_pool *pool;
    atomic_int accepted, ran;
} race;

static void *submit_until_refused(void *a_race) {
    race *self = a_race;
    fw_status status;
    while ((status = fw_execute(self->pool, increment, &self->ran)) == FW_OK)
        increment(&self->accepted);
    CHECK_STATUS(status, FW_SHUT_DOWN);
    return NULL;
}

POOL_TEST(a_submission_that_races_shutdown_runs_or_is_refused) {
    options.capacity = 256;
    options.when_full = FW_BLOCK;
    for (int round = 0; round < 12; round++) {
        race state = {.pool = create_pool(options)};
        pthread_t submitters[2];
        for (int i = 0; i < 2; i++)
            CHECK(!pthread_create(&submitters[i], NULL, submit_until_refused, &state));
        await_at_least(&state.accepted, 10);
        size_t cancelled = 0;
        CHECK_OK(round % 2 ? fw_pool_shutdown(state.pool)
                           : fw_pool_shutdown_now(state.pool, &cancelled));
        CHECK_OK(fw_pool_await_termination(state.pool, FW_FOREVER));
        int ran = state.ran;
        for (int i = 0; i < 2; i++) CHECK(!pthread_join(submitters[i], NULL));
        CHECK_EQUAL(ran + cancelled, state.accepted);
        CHECK_OK(fw_pool_destroy(state.pool));
    }
}

static void *submit_once(void *a_race) {
    race *self = a_race;
    CHECK_OK(fw_execute(self->pool, increment, &self->ran));
    return NULL;
}

POOL_TEST(destroy_waits_for_a_submitter_whose_task_has_run) {
    for (int round = 0; round < 20; round++) {
        race state = {.pool = create_pool(options)};
        pthread_t submitter;
        CHECK(!pthread_create(&submitter, NULL, submit_once, &state));
        await_at_least(&state.ran, 1);
        CHECK_OK(fw_pool_destroy(state.pool));
        CHECK(!pthread_join(submitter, NULL));
    }
}

static void note_activity(void *context, int worker, fw_activity activity) {
    atomic_store(&((atomic_int *)context)[worker], (int)activity + 1);
}

static void check_reported_working(void *activities) {
    CHECK_EQUAL(((atomic_int *)activities)[fw_worker_index()], FW_WORKING + 1);
}

POOL_TEST(an_observer_sees_workers_work_and_sleep) {
    atomic_int activities[8 + 1] = {0}; /* a run may take the seat of a spare */
    options.max_spares = 1;
    options.context = activities;
    options.on_activity = note_activity;
    fw_pool *pool = create_pool(options);
    for (int i = 0; i < 200; i++) CHECK_OK(fw_execute(pool, check_reported_working, activities));
    CHECK_OK(FW_RUN(pool, NULL, call, check_reported_working, activities));
    for (int i = 0; i < options.threads; i++)
        if (activities[i]) await_at_least(&activities[i], FW_ASLEEP + 1);
    CHECK_OK(fw_pool_destroy(pool));
}
