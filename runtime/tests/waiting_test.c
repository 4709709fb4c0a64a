/* Tasks that wait only for their own descendants always finish, however they wait. */
#include "waits.h"

/* Each level waits for two of the next. The levels take turns at the pools, and at the ways if
 * none is given. */
typedef struct level {
    way_to_wait *wait;
    fw_pool *pool, *other;
    int height;
    atomic_int *leaves;
} level;

static void descend(void *a_level) {
    const level *self = a_level;
    if (self->height == 0) {
        increment(self->leaves);
        return;
    }
    level next = {self->wait, self->other, self->pool, self->height - 1, self->leaves};
    way_to_wait *wait = self->wait ? self->wait : ways[(self->height + *self->leaves) % WAYS].wait;
    CHECK_OK(wait(&(subtask){next.pool, descend, &next}));
}

/* All the requests are queued before the first starts. */
static void serve(fw_pool_options options, bool has_two_pools, way_to_wait *wait, int requests,
                  int height) {
    fw_pool *pool = create_pool(options), *other = has_two_pools ? create_pool(options) : pool;
    atomic_int leaves = 0;
    level root = {wait, pool, other, height, &leaves};
    gate start = {0};
    occupy(pool, options.threads, &start);
    for (int i = 0; i < requests; i++) CHECK_OK(fw_execute(pool, descend, &root));
    open_gate(&start);
    CHECK_OK(fw_pool_wait_idle(pool, FW_FOREVER));
    CHECK_EQUAL(leaves, requests << height);
    if (has_two_pools) CHECK_OK(fw_pool_destroy(other));
    CHECK_OK(fw_pool_destroy(pool));
}

POOL_TEST(many_more_requests_than_spares_each_wait_for_their_subtasks) {
    options.max_spares = SLOWDOWN > 1 ? 4 : 0;
    FOR_EACH_WAY(each) serve(options, false, each->wait, SLOWDOWN > 1 ? 30 : 200, 1);
}

POOL_TEST(a_tree_of_waits_finishes_with_no_spare) {
    options.max_spares = FW_NONE;
    FOR_EACH_WAY(each) serve(options, false, each->wait, 10, 3);
}

POOL_TEST(a_tree_of_waits_is_deeper_than_its_spares) {
    options.max_spares = 2;
    FOR_EACH_WAY(each) serve(options, false, each->wait, 1, 6);
    begin_case("mixed");
    serve(options, false, NULL, 4, 7);
}

POOL_TEST(waits_go_back_and_forth_between_two_full_pools) {
    options.max_spares = 1;
    FOR_EACH_WAY(each) serve(options, true, each->wait, 10, 3);
    begin_case("mixed, with every run queued");
    options.borrow_seats = FW_OFF;
    options.max_spares = FW_NONE;
    serve(options, true, NULL, 10, 5);
}

POOL_TEST(two_full_pools_each_serve_requests_that_need_the_other) {
    options.max_spares = FW_NONE;
    options.borrow_seats = FW_OFF;
    fw_pool *pools[] = {create_pool(options), create_pool(options)};
    FOR_EACH_WAY(each) {
        atomic_int leaves = 0;
        level roots[2];
        gate starts[2] = {0};
        for (int i = 0; i < 2; i++) {
            roots[i] = (level){each->wait, pools[i], pools[1 - i], 2, &leaves};
            occupy(pools[i], options.threads, &starts[i]);
            for (int j = 0; j < 10; j++) CHECK_OK(fw_execute(pools[i], descend, &roots[i]));
        }
        for (int i = 0; i < 2; i++) open_gate(&starts[i]);
        for (int i = 0; i < 2; i++) CHECK_OK(fw_pool_wait_idle(pools[i], FW_FOREVER));
        CHECK_EQUAL(leaves, 80);
    }
    for (int i = 0; i < 2; i++) CHECK_OK(fw_pool_destroy(pools[i]));
}

/* --- Timed waits, which run nothing themselves --- */

static fw_status by_timed_get_of_a_chain(subtask *self) {
    fw_future *futures[2] = {NULL, submit(self->pool, run_subtask, self)};
    CHECK_OK(fw_future_then(futures[1], self->pool, futures, ACTION(run_subtask, self)));
    return get_each(futures, 2, AN_HOUR);
}

POOL_TEST(the_last_spares_are_kept_for_what_timed_waits_need) {
    options.max_spares = 8;
    serve(options, false, by_timed_get, 100, 1);
    serve(options, false, by_timed_get_of_a_chain, 100, 1);
}

static fw_status by_timed_wait_for_a_large_group(subtask *self) {
    fw_group *group;
    CHECK_OK(fw_group_create(&group, self->pool, NULL, NULL, NULL));
    for (int i = 0; i < 1500; i++) CHECK_OK(fw_group_submit(group, ACTION(succeed, NULL)));
    for (int i = 0; i < 2; i++) CHECK_OK(fw_group_submit(group, ACTION(run_subtask, self)));
    fw_status status = fw_group_wait(group, AN_HOUR);
    fw_group_release(group);
    return status;
}

SCHEDULER_TEST(the_last_spares_run_all_of_a_large_group) {
    options.threads = 1;
    options.max_spares = 8;
    serve(options, false, by_timed_wait_for_a_large_group, 12, 1);
}

static int time_out_on_a_subtask(void *queued, void **value) {
    fw_future *future = submit_probe(fw_current_pool(), queued);
    CHECK_STATUS(fw_future_get(future, value, FW_MILLISECOND), FW_TIMED_OUT);
    CHECK_EQUAL(((probe *)queued)->runs, 0);
    return finish(future);
}

SCHEDULER_TEST(a_timed_wait_runs_nothing_itself) {
    options.threads = 1;
    options.max_spares = FW_NONE;
    fw_pool *pool = create_pool(options);
    probe queued = {0};
    CHECK_OK(finish(submit(pool, time_out_on_a_subtask, &queued)));
    CHECK_PROBE(queued, 1);
    CHECK_OK(fw_pool_destroy(pool));
}

/* --- A window of futures --- */

enum { WINDOW = 6 };

typedef struct window {
    gate oldest;
    atomic_int started, order[WINDOW];
} window;

static window the_window;

static int take_place(void *place, void **value) {
    (void)value;
    int turn = *(atomic_int *)place = the_window.started++;
    if (turn == 0) wait_at_gate(&the_window.oldest);
    if (turn == WINDOW - 1) open_gate(&the_window.oldest);
    return 0;
}

static int wait_oldest_first(void *unused, void **value) {
    (void)unused, (void)value;
    fw_future *futures[WINDOW];
    for (int i = 0; i < WINDOW; i++) {
        futures[i] = submit(fw_current_pool(), take_place, &the_window.order[i]);
        await_at_least(&the_window.oldest.arrived, 1);
    }
    return get_each(futures, WINDOW, FW_FOREVER);
}

/* The other worker holds the oldest, so the waiter's spare takes all the rest. */
SCHEDULER_TEST(thieves_take_the_newest_of_a_task_that_waits_for_its_oldest) {
    bool keeps_order = options.scheduler == FW_CENTRAL || options.scheduler == FW_FIFO;
    options.threads = 2;
    fw_pool *pool = create_pool(options);
    the_window = (window){0};
    CHECK_OK(finish(submit(pool, wait_oldest_first, NULL)));
    for (int i = 1; i < WINDOW; i++) CHECK_EQUAL(the_window.order[i], keeps_order ? i : WINDOW - i);
    CHECK_OK(fw_pool_destroy(pool));
}

/* --- Any-of --- */

static int race_one_that_never_ends(void *unused, void **value) {
    (void)unused, (void)value;
    probe slow = {.awaits_stop = true}, quick = {0};
    fw_future *futures[3] = {NULL, submit_probe(fw_current_pool(), &slow),
                             submit_probe(fw_current_pool(), &quick)};
    fw_future *inputs[] = {futures[1], futures[2], futures[1]};
    CHECK_OK(fw_future_any_of(futures, inputs, 3));
    fw_status status = fw_future_get(futures[0], NULL, FW_FOREVER);
    end_futures(FW_CANCELLED, futures, 3);
    return status;
}

POOL_TEST(any_of_does_not_tie_its_waiter_to_an_input_while_a_spare_can_run_it) {
    fw_pool *pool = create_pool(options);
    CHECK_OK(finish(submit(pool, race_one_that_never_ends, NULL)));
    CHECK_OK(fw_pool_destroy(pool));
}

/* --- Joins --- */

static void wait_in_item(void *a_way, size_t begin, size_t end) {
    for (size_t round = 0; round <= (begin + end) % 3; round++)
        CHECK_OK(((const way *)a_way)->wait(&(subtask){fw_current_pool(), do_nothing, NULL}));
}

POOL_TEST(the_items_of_a_loop_can_wait) {
    options.max_spares = SLOWDOWN > 1 ? 4 : 0;
    fw_pool *pool = create_pool(options);
    FOR_EACH_WAY(each) CHECK_OK(fw_for(pool, 0, 16, 1, wait_in_item, (void *)each));
    CHECK_OK(fw_pool_destroy(pool));
}

static void block_at_gate(void *a_gate) {
    fw_blocking_begin();
    wait_at_gate(a_gate);
    fw_blocking_end();
}

FW_VOID_TASK(join_a_blocked_thief, (gate *, held)) {
    FW_HANDLE(call) forked;
    FW_FORK(forked, call, block_at_gate, held);
    fw_blocking_begin();
    await_at_least(&held->arrived, 1);
    fw_blocking_end();
    increment(&held->arrived);
    FW_JOIN(forked, call);
}

/* Every permit, the join's too, is needed for all the others to arrive. */
POOL_TEST(a_parked_join_gives_up_its_place) {
    fw_pool *pool = create_pool(options);
    gate held = {0}, others = {0};
    fw_future *future;
    CHECK_OK(FW_SUBMIT(pool, &future, join_a_blocked_thief, &held));
    await_at_least(&held.arrived, 2);
    occupy(pool, options.threads, &others);
    open_gate(&others);
    open_gate(&held);
    CHECK_OK(finish(future));
    CHECK_OK(fw_pool_destroy(pool));
}

typedef struct errand {
    fw_pool *home, *away;
    atomic_int is_stolen;
} errand;

static void send_work_home(void *an_errand) {
    errand *self = an_errand;
    increment(&self->is_stolen);
    CHECK_OK(by_get(&(subtask){self->home, do_nothing, NULL}));
}

FW_VOID_TASK(join_a_thief_that_needs_home, (errand *, self)) {
    FW_HANDLE(call) forked;
    FW_FORK(forked, call, send_work_home, self);
    await_at_least(&self->is_stolen, 1);
    FW_JOIN(forked, call);
}

static int run_away_from_home(void *an_errand, void **value) {
    (void)value;
    return FW_RUN(((errand *)an_errand)->away, NULL, join_a_thief_that_needs_home, an_errand);
}

SCHEDULER_TEST(a_pools_only_thread_serves_it_from_a_join_on_another_pool) {
    options.threads = 2;
    errand self = {.away = create_pool(options)};
    options.threads = 1;
    options.max_spares = FW_NONE;
    self.home = create_pool(options);
    CHECK_OK(finish(submit(self.home, run_away_from_home, &self)));
    CHECK_OK(fw_pool_destroy(self.home));
    CHECK_OK(fw_pool_destroy(self.away));
}

/* --- Work that becomes ready while its waiter sleeps --- */

typedef struct relay {
    fw_promise *promise;
    fw_future *continuation;
    atomic_int is_waiting, is_over;
} relay;

static void await_continuation(void *a_relay) {
    relay *self = a_relay;
    increment(&self->is_waiting);
    CHECK_OK(finish(self->continuation));
    increment(&self->is_over);
}

static void complete_and_stay_busy(void *a_relay) {
    relay *self = a_relay;
    CHECK_OK(fw_execute(fw_current_pool(), await_continuation, self));
    await_at_least(&self->is_waiting, 1);
    let_others_go_first();
    CHECK_OK(fw_promise_complete(self->promise, NULL));
    await_at_least(&self->is_over, 1);
}

SCHEDULER_TEST(a_waiter_with_no_spare_runs_what_a_busy_worker_has_made_ready) {
    options.threads = 2;
    options.max_spares = FW_NONE;
    fw_pool *pool = create_pool(options);
    relay shared = {0};
    fw_future *input;
    CHECK_OK(fw_promise_create(&shared.promise, &input));
    CHECK_OK(fw_future_then(input, pool, &shared.continuation, ACTION(succeed, NULL)));
    CHECK_OK(fw_execute(pool, complete_and_stay_busy, &shared));
    CHECK_OK(fw_pool_destroy(pool));
    fw_future_release(input);
    fw_promise_release(shared.promise);
}

static void wait_for_a_chain(void *is_over, fw_status outcome, int error) {
    (void)outcome, (void)error;
    fw_promise *promise;
    fw_future *input, *next;
    CHECK_OK(fw_promise_create(&promise, &input));
    CHECK_OK(fw_future_then(input, NULL, &next, ACTION(count_run, is_over)));
    CHECK_OK(fw_promise_complete(promise, NULL));
    CHECK_OK(finish(next));
    fw_future_release(input);
    fw_promise_release(promise);
}

POOL_TEST(a_groups_hook_can_wait_for_a_chain_that_it_starts) {
    fw_pool *pool = create_pool(options);
    atomic_int is_over = 0;
    probe last = {.gate = &(gate){0}};
    fw_group *group;
    CHECK_OK(fw_group_create(&group, pool, NULL, wait_for_a_chain, &is_over));
    CHECK_OK(fw_group_submit(group, PROBE(&last)));
    fw_group_release(group);
    open_gate(last.gate);
    CHECK_OK(fw_pool_destroy(pool));
    CHECK_EQUAL(is_over, 1);
}
