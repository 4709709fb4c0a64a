/* FW_STARVED ends a wait for work that no thread can ever run, and no other wait. */
#include "waits.h"

static fw_pool *create_plain_pool(fw_pool_options options) {
    options.plain_blocking = FW_ON;
    return create_pool(options);
}

static void fail_if_run(void *unused) {
    (void)unused;
    check_failed(__FILE__, __LINE__, "a task ran with no thread free for it");
}

static int starve(void *a_way, void **value) {
    (void)value;
    fw_status status = ((const way *)a_way)->wait(&(subtask){fw_current_pool(), fail_if_run, NULL});
    CHECK_STATUS(status, FW_STARVED);
    return 0;
}

SCHEDULER_TEST(every_wait_of_the_only_thread_for_its_own_pool_starves) {
    options.threads = 1;
    fw_pool *pool = create_plain_pool(options);
    FOR_EACH_WAY(each) if (each->queues) CHECK_OK(finish(submit(pool, starve, (void *)each)));
    CHECK_OK(fw_pool_destroy(pool));
}

static int wait_for_subtasks(void *a_way, void **value) {
    (void)value;
    return ((const way *)a_way)->wait(&(subtask){fw_current_pool(), do_nothing, NULL});
}

POOL_TEST(no_wait_starves_while_a_thread_is_only_busy) {
    if (options.threads == 1) return;
    fw_pool *pool = create_plain_pool(options);
    FOR_EACH_WAY(each) {
        gate busy = {0};
        occupy(pool, options.threads - 1, &busy);
        fw_future *waiter = submit(pool, wait_for_subtasks, (void *)each);
        let_others_go_first();
        open_gate(&busy);
        CHECK_OK(finish(waiter));
        CHECK_OK(fw_pool_wait_idle(pool, FW_FOREVER));
    }
    CHECK_OK(fw_pool_destroy(pool));
}

/* A task that waits for a future once its gate is open. */
typedef struct getter {
    fw_future *awaited, *task;
    gate gate;
    fw_status status;
} getter;

static int get_awaited(void *a_getter, void **value) {
    getter *self = a_getter;
    wait_at_gate(&self->gate);
    self->status = fw_future_get(self->awaited, value, FW_FOREVER);
    return 0;
}

static void start_getter(getter *self, fw_pool *pool) {
    *self = (getter){0};
    self->task = submit(pool, get_awaited, self);
    await_at_least(&self->gate.arrived, 1);
}

static void let_wait_for(getter *self, fw_future *awaited) {
    self->awaited = awaited;
    open_gate(&self->gate);
    let_others_go_first();
}

static fw_status status_of(getter *self) {
    CHECK_OK(finish(self->task));
    fw_future_release(self->awaited);
    return self->status;
}

POOL_TEST(one_wait_starves_and_its_thread_then_serves_the_others) {
    fw_pool *pool = create_plain_pool(options);
    getter getters[8];
    for (int i = 0; i < options.threads; i++) start_getter(&getters[i], pool);
    for (int i = 0; i < options.threads; i++)
        let_wait_for(&getters[i], submit(pool, succeed, NULL));
    int starved = 0;
    for (int i = 0; i < options.threads; i++) starved += status_of(&getters[i]) == FW_STARVED;
    CHECK_EQUAL(starved, 1);
    CHECK_OK(fw_pool_destroy(pool));
}

static void starve_once_stolen(void *stolen) {
    increment(stolen);
    starve((void *)&ways[0], NULL);
}

FW_VOID_TASK(join_a_starving_thief, (atomic_int *, stolen)) {
    FW_HANDLE(call) forked;
    FW_FORK(forked, call, starve_once_stolen, stolen);
    await_at_least(stolen, 1);
    let_others_go_first();
    FW_JOIN(forked, call);
}

SCHEDULER_TEST(a_join_is_no_thread_to_spare) {
    options.threads = 2;
    options.borrow_seats = FW_OFF;
    fw_pool *pool = create_plain_pool(options);
    atomic_int stolen = 0;
    CHECK_OK(FW_RUN(pool, NULL, join_a_starving_thief, &stolen));
    CHECK_OK(fw_pool_destroy(pool));
}

SCHEDULER_TEST(a_wait_starves_when_the_last_running_thread_steps_aside) {
    options.threads = 1;
    fw_pool *pool = create_plain_pool(options);
    gate gates[2] = {0};
    CHECK_OK(fw_execute(pool, block_and_come_back, gates));
    await_at_least(&gates[0].arrived, 1);
    getter on_spare;
    start_getter(&on_spare, pool);
    open_gate(&gates[0]);
    await_at_least(&gates[1].arrived, 1);
    let_wait_for(&on_spare, submit(pool, succeed, NULL));
    open_gate(&gates[1]);
    CHECK_STATUS(status_of(&on_spare), FW_STARVED);
    CHECK_OK(fw_pool_destroy(pool));
}

static void open_once_waiting(void *gates) {
    gate *const *both = gates;
    await_at_least(&both[0]->arrived, 1);
    let_others_go_first();
    open_gate(both[1]);
}

TEST(a_task_that_its_submitter_runs_holds_no_thread_of_the_pool) {
    fw_pool_options options = fw_single_preset();
    options.capacity = 1;
    options.when_full = FW_CALLER_RUNS;
    fw_pool *pool = create_pool(options), *other = create_pool(options);
    gate busy = {0};
    occupy(pool, 1, &busy);
    getter caller = {.awaited = submit(pool, succeed, NULL), .gate.open = 1};
    gate *gates[] = {&caller.gate, &busy};
    CHECK_OK(fw_execute(other, open_once_waiting, (void *)gates));
    caller.task = submit(pool, get_awaited, &caller);
    CHECK(fw_future_poll(caller.task));
    CHECK_OK(status_of(&caller));
    CHECK_OK(fw_pool_destroy(pool));
    CHECK_OK(fw_pool_destroy(other));
}

static int fill_own_queue(void *unused, void **value) {
    (void)unused, (void)value;
    CHECK_OK(fw_execute(fw_current_pool(), do_nothing, NULL));
    CHECK_STATUS(fw_execute(fw_current_pool(), fail_if_run, NULL), FW_STARVED);
    return 0;
}

TEST(the_only_thread_cannot_wait_for_room_in_its_own_queue) {
    fw_pool_options options = fw_single_preset();
    options.capacity = 1;
    options.when_full = FW_BLOCK;
    fw_pool *pool = create_pool(options);
    CHECK_OK(finish(submit(pool, fill_own_queue, NULL)));
    CHECK_OK(fw_pool_destroy(pool));
}

/* --- Several pools --- */

TEST(of_two_pools_that_wait_for_each_other_one_starves) {
    fw_pool *pools[] = {create_pool(fw_single_preset()), create_pool(fw_single_preset())};
    getter getters[2];
    for (int i = 0; i < 2; i++) start_getter(&getters[i], pools[i]);
    for (int i = 0; i < 2; i++) let_wait_for(&getters[i], submit(pools[1 - i], succeed, NULL));
    fw_status first = status_of(&getters[0]), second = status_of(&getters[1]);
    CHECK_STATUS(first == FW_OK ? second : first, FW_STARVED);
    CHECK(first == FW_OK || second == FW_OK);
    for (int i = 0; i < 2; i++) CHECK_OK(fw_pool_destroy(pools[i]));
}

POOL_TEST(a_task_of_another_pool_does_not_starve_in_a_stuck_ones_place) {
    fw_pool *stuck = create_pool(fw_single_preset()), *other = create_plain_pool(options);
    fw_promise *promise;
    fw_future *input, *continuation;
    CHECK_OK(fw_promise_create(&promise, &input));
    CHECK_OK(fw_future_then(input, stuck, &continuation, ACTION(succeed, NULL)));
    getter own, bystander;
    start_getter(&own, stuck);
    start_getter(&bystander, other);
    let_wait_for(&own, continuation);
    let_wait_for(&bystander, submit(stuck, succeed, NULL));
    CHECK_OK(fw_promise_complete(promise, NULL));
    CHECK_OK(status_of(&bystander));
    CHECK_STATUS(status_of(&own), FW_STARVED);
    fw_future_release(input);
    fw_promise_release(promise);
    CHECK_OK(fw_pool_destroy(stuck));
    CHECK_OK(fw_pool_destroy(other));
}

/* --- Combinations of a promise and of work that cannot run --- */

typedef fw_status combiner(fw_future **future, fw_future *const *inputs, size_t count);

static fw_future *combine(combiner *how, fw_future *first, fw_future *second) {
    fw_future *whole;
    CHECK_OK(how(&whole, (fw_future *[]){first, second}, 2));
    fw_future_release(first);
    fw_future_release(second);
    return whole;
}

static fw_status wait_in_single(fw_future *(*build)(fw_pool *, fw_future *promised),
                                bool keeps_promise) {
    fw_pool *pool = create_pool(fw_single_preset());
    fw_promise *promise;
    fw_future *promised;
    CHECK_OK(fw_promise_create(&promise, &promised));
    getter waiter;
    start_getter(&waiter, pool);
    let_wait_for(&waiter, build(pool, promised));
    if (keeps_promise) CHECK_OK(fw_promise_complete(promise, NULL));
    fw_promise_release(promise);
    fw_status status = status_of(&waiter);
    CHECK_OK(fw_pool_destroy(pool));
    return status;
}

static fw_future *either(fw_pool *pool, fw_future *promised) {
    return combine(fw_future_any_of, submit(pool, succeed, NULL), promised);
}

static fw_future *both(fw_pool *pool, fw_future *promised) {
    return combine(fw_future_all_of, submit(pool, succeed, NULL), promised);
}

static fw_future *both_or_another(fw_pool *pool, fw_future *promised) {
    return either(pool, both(pool, promised));
}

static fw_future *two_choices(fw_pool *pool, fw_future *promised) {
    return combine(fw_future_all_of, either(pool, submit(pool, succeed, NULL)),
                   either(pool, promised));
}

/* It polls, since a wait would first notify the listeners that it holds up. */
static void linger(void *unused) {
    (void)unused;
    let_others_go_first();
    fw_pool *pool = create_pool(fw_single_preset()); /* whose wait has every wait looked at */
    fw_future *starving = submit(pool, starve, (void *)&ways[0]);
    while (!fw_future_poll(starving)) sleep_for(100 * FW_MICROSECOND);
    CHECK_OK(finish(starving));
    CHECK_OK(fw_pool_destroy(pool));
}

/* The promise has been broken for a while before the all-of hears of it. */
static fw_future *either_with_a_late_listener(fw_pool *pool, fw_future *promised) {
    fw_future *all;
    CHECK_OK(fw_future_then(promised, NULL, NULL, &(fw_action){succeed, NULL, linger, 0}));
    CHECK_OK(fw_future_all_of(&all, &promised, 1));
    fw_future_release(promised);
    return either(pool, all);
}

TEST(a_combination_starves_exactly_if_it_needs_the_queued_work) {
    CHECK_OK(wait_in_single(either, true));
    CHECK_STATUS(wait_in_single(either_with_a_late_listener, false), FW_CANCELLED);
    CHECK_STATUS(wait_in_single(both, true), FW_STARVED);
    CHECK_STATUS(wait_in_single(both_or_another, true), FW_STARVED);
    CHECK_STATUS(wait_in_single(two_choices, true), FW_STARVED);
}
