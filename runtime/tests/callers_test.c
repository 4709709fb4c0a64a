/* Runs from outside a pool that is busy: where they start, and what they wait for. */
#include "actions.h"
#include "tasks.h"

#include <pthread.h>

static _Thread_local bool is_test_thread;

FW_TASK(bool, is_on_test_thread) {
    CHECK(fw_worker_index() >= 0 && fw_worker_index() < fw_worker_count(fw_current_pool()));
    return is_test_thread;
}

static bool runs_on_its_caller(fw_pool *pool) {
    bool answer = false;
    is_test_thread = true;
    CHECK_OK(FW_RUN(pool, &answer, is_on_test_thread));
    return answer;
}

/* A thread whose loop holds every worker that it gets, until the gate opens. */
typedef struct hog {
    fw_pool *pool;
    gate gate;
    pthread_t thread;
} hog;

static void hold_items(void *a_gate, size_t begin, size_t end) {
    (void)begin, (void)end;
    wait_at_gate(a_gate);
}

static void *run_long_loop(void *a_hog) {
    hog *self = a_hog;
    CHECK_OK(fw_for(self->pool, 0, 64, 1, hold_items, &self->gate));
    return NULL;
}

static void start_hog(hog *self, fw_pool *pool, int workers) {
    *self = (hog){.pool = pool};
    CHECK(pthread_create(&self->thread, NULL, run_long_loop, self) == 0);
    await_at_least(&self->gate.arrived, workers);
}

static void end_hog(hog *self) {
    open_gate(&self->gate);
    CHECK(pthread_join(self->thread, NULL) == 0);
}

static void count_items(void *count, size_t begin, size_t end) {
    atomic_fetch_add((atomic_int *)count, (int)(end - begin));
}

POOL_TEST(a_run_starts_at_once_while_other_callers_fill_the_pool) {
    fw_pool *pool = create_pool(options);
    hog hogs[3];
    for (int i = 0; i < 3; i++) {
        start_hog(&hogs[i], pool, i == 0 ? options.threads : 1);
        CHECK(runs_on_its_caller(pool));
        CHECK_EQUAL(run_fib(pool, 15), 610);
        atomic_int items = 0;
        CHECK_OK(fw_for(pool, 0, 100, FW_AUTO_GRAIN, count_items, &items));
        CHECK_EQUAL(items, 100);
    }
    for (int i = 0; i < 3; i++) end_hog(&hogs[i]);
    CHECK_OK(fw_pool_destroy(pool));
}

typedef struct opener {
    fw_pool *pool;
    gate *gate;
} opener;

static void *open_once_queued(void *an_opener) {
    opener *self = an_opener;
    while (counts_of(self->pool).queued == 0) sleep_for(50 * FW_MICROSECOND);
    open_gate(self->gate);
    return NULL;
}

static void check_behind_submissions(fw_pool_options options, bool queues) {
    fw_pool *pool = create_pool(options);
    gate busy = {0};
    occupy(pool, options.threads, &busy);
    opener waiting = {pool, &busy};
    pthread_t thread;
    if (queues) CHECK(pthread_create(&thread, NULL, open_once_queued, &waiting) == 0);
    CHECK_EQUAL(runs_on_its_caller(pool), !queues);
    if (queues) CHECK(pthread_join(thread, NULL) == 0);
    open_gate(&busy);
    CHECK_OK(fw_pool_destroy(pool));
}

POOL_TEST(behind_submissions_a_run_queues_only_on_central_or_without_a_seat) {
    check_behind_submissions(options, options.scheduler == FW_CENTRAL);
    options.max_spares = FW_NONE;
    check_behind_submissions(options, true);
    options.max_spares = 0;
    options.borrow_seats = FW_OFF;
    check_behind_submissions(options, true);
}

static void check_is_seatless_in(void *pool) {
    CHECK(fw_current_pool() == pool);
    CHECK_EQUAL(fw_worker_index(), -1);
    CHECK_EQUAL(run_fib(pool, 10), 55);
}

static int overflow_another_pool(void *full, void **value) {
    (void)value;
    fw_pool *own = fw_current_pool();
    int index = fw_worker_index();
    CHECK_OK(fw_execute(full, check_is_seatless_in, full));
    CHECK(fw_current_pool() == own && fw_worker_index() == index);
    return 0;
}

POOL_TEST(a_task_that_another_pools_worker_runs_as_its_caller_knows_its_pool) {
    fw_pool *pool = create_pool(options);
    options.capacity = 1;
    options.when_full = FW_CALLER_RUNS;
    fw_pool *full = create_pool(options);
    gate busy = {0};
    occupy(full, options.threads, &busy);
    CHECK_OK(fw_execute(full, do_nothing, NULL));
    CHECK_OK(finish(submit(pool, overflow_another_pool, full)));
    open_gate(&busy);
    CHECK_OK(fw_pool_destroy(full));
    CHECK_OK(fw_pool_destroy(pool));
}

/* With `held` of its threads taken, a preset has, or starts, one more. */
static void check_preset(const char *name, fw_pool_options options, int held) {
    begin_case(name);
    fw_pool *pool = create_pool(options);
    gate busy = {0};
    occupy(pool, held, &busy);
    CHECK_EQUAL(run_fib(pool, 15), 610);
    atomic_int runs = 0;
    CHECK_OK(fw_for(pool, 0, 10, FW_AUTO_GRAIN, count_items, &runs));
    fw_future *once, *next, *periodic;
    CHECK_OK(fw_schedule(pool, &once, ACTION(count_run, &runs), FW_MILLISECOND));
    CHECK_OK(fw_future_then(once, pool, &next, ACTION(count_run, &runs)));
    CHECK_OK(finish(next));
    CHECK_OK(finish(once));
    CHECK_EQUAL(runs, 12);
    CHECK_OK(fw_schedule_every(pool, &periodic, ACTION(count_run, &runs), 0, FW_MILLISECOND,
                               FW_FIXED_DELAY));
    await_at_least(&runs, 15);
    open_gate(&busy);
    CHECK_OK(fw_pool_destroy(pool));
    CHECK_STATUS(finish(periodic), FW_CANCELLED);
}

TEST(every_preset_finds_a_thread_for_its_runs_and_timers) {
    check_preset("single", fw_single_preset(), 0);
    check_preset("fixed", fw_fixed_preset(2), 1);
    check_preset("cached", fw_cached_preset(), 1);
    check_preset("cached, grown", fw_cached_preset(), 5);
    check_preset("scheduled", fw_scheduled_preset(2), 1);
    check_preset("work stealing", fw_work_stealing_preset(2), 1);
}

TEST(timers_that_are_due_together_each_get_a_thread_of_the_cached_preset) {
    fw_pool *pool = create_pool(fw_cached_preset());
    probe timer = {.gate = &(gate){0}};
    int64_t due = fw_now() + FW_MILLISECOND;
    for (int i = 0; i < 6; i++) CHECK_OK(fw_schedule_at(pool, NULL, PROBE(&timer), due));
    await_at_least(&timer.gate->arrived, 6);
    open_gate(timer.gate);
    CHECK_OK(fw_pool_destroy(pool));
}
