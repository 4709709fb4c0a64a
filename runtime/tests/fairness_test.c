/* Due timers, blocked submitters and queued runs take their turn. Turns are counted in tasks, so
 * the machine's speed does not matter. */
#include "actions.h"
#include "tasks.h"

#include <pthread.h>

static atomic_int turns;

static void take_turn(void *turn) {
    int number = turns++;
    if (turn) atomic_store((atomic_int *)turn, number);
}

static int take_turn_as_action(void *turn, void **value) {
    (void)value;
    take_turn(turn);
    return 0;
}

static void await_queued(fw_pool *pool, int count) {
    while (counts_of(pool).queued < (uint64_t)count) sleep_for(50 * FW_MICROSECOND);
}

typedef struct outsider {
    fw_pool *pool;
    atomic_int *turn;
    pthread_t thread;
} outsider;

static void *submit_one(void *self) {
    CHECK_OK(fw_execute(((outsider *)self)->pool, take_turn, ((outsider *)self)->turn));
    return NULL;
}

static void *run_one(void *self) {
    CHECK_OK(FW_RUN(((outsider *)self)->pool, NULL, call, take_turn, ((outsider *)self)->turn));
    return NULL;
}

static void start(outsider *self, void *(*routine)(void *), fw_pool *pool, atomic_int *turn) {
    *self = (outsider){.pool = pool, .turn = turn};
    CHECK(pthread_create(&self->thread, NULL, routine, self) == 0);
}

static void end(outsider *self) {
    CHECK(pthread_join(self->thread, NULL) == 0);
}

/* --- Order --- */

SCHEDULER_TEST(blocked_submitters_get_room_in_the_order_they_came) {
    enum { SUBMITTERS = 12 };
    options.threads = 1;
    options.capacity = 1;
    options.when_full = FW_BLOCK;
    fw_pool *pool = create_pool(options);
    gate busy = {0};
    occupy(pool, 1, &busy);
    outsider submitters[SUBMITTERS];
    atomic_int order[SUBMITTERS + 1];
    turns = 0;
    for (int i = 0; i < SUBMITTERS; i++) {
        start(&submitters[i], submit_one, pool, &order[i]);
        await_queued(pool, i + 1);
    }
    open_gate(&busy);
    CHECK_OK(fw_execute(pool, take_turn, &order[SUBMITTERS])); /* a newcomer */
    for (int i = 0; i < SUBMITTERS; i++) end(&submitters[i]);
    CHECK_OK(fw_pool_destroy(pool));
    for (int i = 0; i <= SUBMITTERS; i++) CHECK_EQUAL(order[i], i);
}

static void check_single_order(size_t capacity) {
    enum { SUBMISSION, TIMER, RUN, CONTINUATION, KINDS, COUNT = 4 * KINDS };
    fw_pool_options options = fw_single_preset();
    options.capacity = capacity;
    options.when_full = FW_BLOCK;
    fw_pool *pool = create_pool(options);
    fw_future *settled = submit(pool, succeed, NULL);
    CHECK_OK(fw_future_get(settled, NULL, FW_FOREVER));
    gate busy = {0};
    occupy(pool, 1, &busy);
    outsider outsiders[COUNT];
    atomic_int order[COUNT];
    turns = 0;
    for (int i = 0; i < COUNT; i++) {
        const fw_action *action = ACTION(take_turn_as_action, &order[i]);
        if (i % KINDS == SUBMISSION) start(&outsiders[i], submit_one, pool, &order[i]);
        if (i % KINDS == TIMER) CHECK_OK(fw_schedule(pool, NULL, action, 0));
        if (i % KINDS == RUN) start(&outsiders[i], run_one, pool, &order[i]);
        if (i % KINDS == CONTINUATION) CHECK_OK(fw_future_then(settled, pool, NULL, action));
        await_queued(pool, i + 1);
    }
    open_gate(&busy);
    for (int i = 0; i < COUNT; i++)
        if (i % KINDS == SUBMISSION || i % KINDS == RUN) end(&outsiders[i]);
    CHECK_OK(fw_pool_destroy(pool));
    fw_future_release(settled);
    for (int i = 0; i < COUNT; i++) CHECK_EQUAL(order[i], i);
}

TEST(the_single_preset_keeps_one_order_across_every_kind_of_work) {
    check_single_order(FW_PRESET_CAPACITY);
    begin_case("through a full queue");
    check_single_order(4);
}

TEST(equal_deadlines_keep_their_order_through_a_full_queue) {
    enum { COUNT = 100 };
    fw_pool_options options = fw_single_preset();
    options.capacity = COUNT;
    fw_pool *pool = create_pool(options);
    gate busy = {0};
    occupy(pool, 1, &busy);
    for (int i = 0; i < COUNT / 2; i++) CHECK_OK(fw_execute(pool, do_nothing, NULL));
    atomic_int order[COUNT];
    turns = 0;
    int64_t due = fw_now() + FW_MILLISECOND;
    for (int i = 0; i < COUNT; i++)
        CHECK_OK(fw_schedule_at(pool, NULL, ACTION(take_turn_as_action, &order[i]), due));
    await_queued(pool, COUNT + COUNT / 2);
    open_gate(&busy);
    CHECK_OK(fw_pool_destroy(pool));
    for (int i = 0; i < COUNT; i++) CHECK_EQUAL(order[i], i);
}

/* --- Under load --- */

enum { LOAD = 100, MOST_LOADED_TURNS = 20000 };

/* Keeps the queue as full as it was, unless the pool refuses it for the sake of what waits. */
static void load(void *unused) {
    if (turns++ >= MOST_LOADED_TURNS) return;
    fw_status status = fw_execute(fw_current_pool(), load, unused);
    CHECK(status == FW_OK || status == FW_REJECTED);
}

SCHEDULER_TEST(due_timers_and_a_run_keep_pace_with_a_full_queue) {
    options.threads = 1;
    options.capacity = LOAD;
    options.borrow_seats = FW_OFF;
    fw_pool *pool = create_pool(options);
    gate busy = {0};
    occupy(pool, 1, &busy);
    atomic_int order[LOAD + 1];
    turns = 0;
    for (int i = 0; i < LOAD; i++) CHECK_OK(fw_execute(pool, load, NULL));
    for (int i = 0; i < LOAD; i++)
        CHECK_OK(fw_schedule(pool, NULL, ACTION(take_turn_as_action, &order[i]), 0));
    outsider runner;
    start(&runner, run_one, pool, &order[LOAD]);
    await_queued(pool, 2 * LOAD + 1);
    open_gate(&busy);
    end(&runner);
    CHECK_OK(fw_pool_destroy(pool));
    for (int i = 0; i <= LOAD; i++) CHECK(order[i] < 3 * LOAD);
}

/* The spare takes a batch of outside jobs, and steps aside when the worker comes back. */
SCHEDULER_TEST(jobs_that_a_spare_leaves_behind_go_before_newer_ones) {
    enum { OLDER = 50, NEWER = 5000 };
    options.threads = 1;
    fw_pool *pool = create_pool(options);
    gate worker[2] = {0}, spare[2] = {0};
    CHECK_OK(fw_execute(pool, block_and_come_back, worker));
    await_at_least(&worker[0].arrived, 1);
    occupy(pool, 1, &spare[0]);
    atomic_int order[OLDER];
    turns = 0;
    CHECK_OK(fw_execute(pool, wait_at_gate, &spare[1]));
    for (int i = 0; i < OLDER; i++) CHECK_OK(fw_execute(pool, take_turn, &order[i]));
    open_gate(&spare[0]);
    await_at_least(&spare[1].arrived, 1);
    for (int i = 0; i < NEWER; i++) CHECK_OK(fw_execute(pool, take_turn, NULL));
    open_gate(&worker[0]);
    await_at_least(&worker[1].arrived, 1);
    uint64_t parks = counts_of(pool).parks;
    open_gate(&spare[1]);
    while (counts_of(pool).parks == parks) sleep_for(50 * FW_MICROSECOND);
    let_others_go_first();
    open_gate(&worker[1]);
    CHECK_OK(fw_pool_destroy(pool));
    for (int i = 0; i < OLDER; i++) CHECK(order[i] < NEWER / 5);
}

static int resubmit_to_group(void *group, void **value) {
    (void)value;
    return fw_stop_requested() ? 0 : (int)fw_group_submit(group, ACTION(resubmit_to_group, group));
}

static int wait_for_endless_group(void *group, void **value) {
    resubmit_to_group(group, value);
    CHECK_STATUS(fw_group_wait(group, FW_FOREVER), FW_CANCELLED);
    return 0;
}

static void cancel_group(void *group) {
    CHECK_OK(fw_group_cancel(group));
}

SCHEDULER_TEST(a_group_that_resubmits_for_ever_does_not_let_its_waiter_hold_the_pool) {
    options.threads = 1;
    fw_pool *pool = create_pool(options);
    fw_group *group;
    CHECK_OK(fw_group_create(&group, pool, NULL, NULL, NULL));
    fw_future *waiter = submit(pool, wait_for_endless_group, group);
    while (counts_of(pool).completed < 10000) sleep_for(50 * FW_MICROSECOND);
    CHECK_OK(fw_execute(pool, cancel_group, group));
    CHECK_OK(finish(waiter));
    CHECK_OK(fw_pool_destroy(pool));
    fw_group_release(group);
}

/* --- Periodic timers --- */

POOL_TEST(a_policy_drops_one_run_of_a_periodic_timer_and_never_the_timer) {
    options.capacity = 4;
    options.when_full = FW_DISCARD_OLDEST;
    fw_pool *pool = create_pool(options);
    gate busy = {0};
    occupy(pool, options.threads, &busy);
    atomic_int beats = 0;
    fw_future *timer;
    CHECK_OK(fw_schedule_every(pool, &timer, ACTION(count_run, &beats), 0, FW_MILLISECOND,
                               FW_FIXED_RATE));
    await_queued(pool, 1);
    for (int i = 0; i < 20; i++) CHECK_OK(fw_execute(pool, do_nothing, NULL));
    bool drops_run = options.scheduler == FW_CENTRAL; /* elsewhere it waits outside the queue */
    CHECK(counts_of(pool).discarded >= 20 - options.capacity + drops_run);
    CHECK(!fw_future_poll(timer));
    open_gate(&busy);
    await_at_least(&beats, 3);
    CHECK_OK(fw_pool_destroy(pool));
    CHECK_STATUS(finish(timer), FW_CANCELLED);
}

POOL_TEST(a_periodic_timer_keeps_its_pool_busy_only_while_it_runs) {
    fw_pool *pool = create_pool(options);
    probe beat = {.gate = &(gate){0}};
    CHECK_OK(fw_schedule_every(pool, NULL, ACTION(succeed, NULL), AN_HOUR, AN_HOUR, FW_FIXED_RATE));
    CHECK_OK(fw_pool_wait_idle(pool, FW_FOREVER));
    CHECK_OK(fw_schedule_every(pool, NULL, PROBE(&beat), 0, AN_HOUR, FW_FIXED_DELAY));
    await_at_least(&beat.gate->arrived, 1);
    CHECK_STATUS(fw_pool_wait_idle(pool, FW_MILLISECOND), FW_TIMED_OUT);
    open_gate(beat.gate);
    CHECK_OK(fw_pool_wait_idle(pool, FW_FOREVER));
    CHECK_EQUAL(beat.ends, 1);
    CHECK_OK(fw_pool_destroy(pool));
    CHECK_PROBE(beat, 1);
}
