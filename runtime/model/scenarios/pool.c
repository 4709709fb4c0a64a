/* Whole pools: submission, waiting for idle, shutdown, a full queue and spare threads. */
#include "scenarios/pools.h"

enum { JOBS = 6 };

static fw_pool *pool;
static parcel parcels[JOBS];

static void execute(fw_function *function, parcel *sent) {
    if (fw_execute(pool, function, parcel_send(sent)) != FW_OK) sent->sent--;
}

static void receive_and_pass_on(void *arg) {
    parcel_receive(arg);
    execute(parcel_receive, (parcel *)arg + 1);
}

static void *submit_three(void *first) {
    execute(receive_and_pass_on, first);
    execute(parcel_receive, (parcel *)first + 2);
    return NULL;
}

SCENARIO(pool_becomes_idle, 3000) {
    pool = pool_with((fw_pool_options){0});
    fw_thread other = spawn(submit_three, parcels + 3);
    submit_three(parcels);
    CHECK_OK(fw_pool_wait_idle(pool, FW_FOREVER));
    for (int i = 0; i < 3; i++) CHECK(parcels[i].received == 1);
    fw_thread_join(other);
    fw_pool_destroy(pool);
    check_delivered(parcels, JOBS);
}

/* Each submission runs, is refused or is counted as never started. */
SCENARIO(pool_shutdown_races_submits, 3000) {
    pool = pool_with((fw_pool_options){0});
    fw_thread other = spawn(submit_three, parcels + 3);
    submit_three(parcels);
    size_t unrun = 0;
    CHECK_OK(model_choose(2) ? fw_pool_shutdown(pool) : fw_pool_shutdown_now(pool, &unrun));
    CHECK_OK(fw_pool_await_termination(pool, FW_FOREVER));
    int received = 0, sent = 0;
    for (int i = 0; i < JOBS; i++) received += parcels[i].received;
    fw_thread_join(other);
    for (int i = 0; i < JOBS; i++) sent += parcels[i].sent;
    CHECK(sent == received + (int)unrun);
    fw_pool_destroy(pool);
}

static void wind_down(void *arg) {
    while (!fw_pool_is_shut_down(pool)) fw_yield();
    parcel_receive(arg);
}

SCENARIO(pool_shutdown_is_polled, 500) {
    pool = pool_with((fw_pool_options){0});
    CHECK_OK(fw_execute(pool, wind_down, parcels));
    parcel_send(parcels);
    fw_pool_destroy(pool);
}

static gate meeting;
static uint32_t parties;

static void meet(void *arg) {
    parcel_receive(arg);
    gate_meet(&meeting, parties);
}

static void submit_and_meet(void *arg) {
    execute(meet, (parcel *)arg + 1);
    meet(arg);
}

/* Batches move jobs between queues, where a sleeper could miss them. */
SCENARIO(pool_uses_every_worker, 3000) {
    parties = 2 + model_choose(2);
    pool = pool_with((fw_pool_options){.threads = (int)parties});
    bool is_nested = model_choose(2);
    for (uint32_t i = is_nested ? 2 : 0; i < parties; i++) execute(meet, &parcels[i]);
    if (is_nested) execute(submit_and_meet, parcels);
    fw_pool_destroy(pool);
    check_delivered(parcels, JOBS);
}

static void *submit_plainly(void *first) {
    for (int i = 0; i < 3; i++)
        CHECK_OK(fw_execute(pool, parcel_receive, parcel_send((parcel *)first + i)));
    return NULL;
}

SCENARIO(pool_waits_for_room, 2000) {
    fw_pool_options options = {.scheduler = any_scheduler(), .capacity = 1, .when_full = FW_BLOCK};
    if (options.scheduler == FW_CENTRAL) options.max_threads = 2;
    pool = pool_with(options);
    fw_thread other = spawn(submit_plainly, parcels + 3);
    submit_plainly(parcels);
    fw_thread_join(other);
    fw_pool_destroy(pool);
    check_delivered(parcels, JOBS);
}

/* The room that the first job leaves must reach the submitter while that job still runs. */
SCENARIO(pool_announces_room, 3000) {
    parties = 2;
    pool = pool_with((fw_pool_options){.threads = 1, .capacity = 1, .when_full = FW_BLOCK});
    execute(meet, &parcels[0]);
    execute(parcel_receive, &parcels[1]);
    gate_meet(&meeting, parties);
    fw_pool_destroy(pool);
    check_delivered(parcels, JOBS);
}

/* While one job runs the pool is never idle, whatever is opened and closed beside it. */
SCENARIO(pool_is_not_idle_early, 3000) {
    parties = 2;
    pool = pool_with((fw_pool_options){.scheduler = FW_CENTRAL,
                                       .threads = 1,
                                       .queue = FW_SYNCHRONOUS_QUEUE,
                                       .when_full = model_choose(2) ? FW_ABORT : FW_DISCARD});
    CHECK_OK(fw_execute(pool, meet, parcel_send(&parcels[0])));
    fw_thread other = spawn(submit_three, parcels + 3);
    for (int look = 0; look < 3; look++) CHECK(fw_pool_wait_idle(pool, FW_NO_WAIT) == FW_TIMED_OUT);
    fw_thread_join(other);
    gate_meet(&meeting, parties);
    fw_pool_destroy(pool);
}

/* A policy that drops jobs closes them in the books by another way than a run does. */
SCENARIO(pool_drops_when_full, 2000) {
    static const fw_policy policies[] = {FW_ABORT, FW_CALLER_RUNS, FW_DISCARD, FW_DISCARD_OLDEST};
    pool = pool_with((fw_pool_options){.capacity = 1, .when_full = policies[model_choose(4)]});
    fw_thread other = spawn(submit_three, parcels + 3);
    submit_three(parcels);
    CHECK_OK(fw_pool_wait_idle(pool, FW_FOREVER));
    for (int i = 0; i < 3; i++) CHECK(parcels[i].received <= parcels[i].sent);
    fw_thread_join(other);
    CHECK_OK(fw_pool_wait_idle(pool, FW_FOREVER));
    fw_counts counts;
    CHECK_OK(fw_pool_counts(pool, &counts));
    uint64_t sent = 0, received = 0;
    for (int i = 0; i < JOBS; i++) sent += parcels[i].sent, received += parcels[i].received;
    CHECK(counts.completed == received && counts.discarded == sent - received);
    fw_pool_destroy(pool);
}

static void declare_and_meet(void *arg) {
    fw_blocking_begin();
    meet(arg);
    fw_blocking_end();
}

SCENARIO(pool_replaces_the_blocked, 2000) {
    parties = 2;
    pool = pool_with((fw_pool_options){.threads = 1});
    execute(declare_and_meet, &parcels[0]);
    execute(declare_and_meet, &parcels[1]);
    submit_three(parcels + 2);
    fw_pool_destroy(pool);
    check_delivered(parcels, JOBS);
}

/* A worker that steps aside leaves its jobs to the others. */
SCENARIO(pool_changes_size, 2000) {
    pool = pool_with((fw_pool_options){.threads = 2, .keep_alive = FW_MILLISECOND});
    fw_thread other = spawn(submit_three, parcels + 3);
    CHECK_OK(fw_pool_resize(pool, 1, 1));
    submit_three(parcels);
    if (model_choose(2)) CHECK_OK(fw_pool_resize(pool, 2, 2));
    fw_thread_join(other);
    CHECK_OK(fw_pool_wait_idle(pool, FW_FOREVER));
    check_delivered(parcels, JOBS);
    fw_pool_destroy(pool);
}

FW_VOID_TASK(submit_from_a_run, (parcel *, first)) {
    receive_and_pass_on(first);
}

static void *run_from_outside(void *first) {
    CHECK_OK(FW_RUN(pool, NULL, submit_from_a_run, parcel_send(first)));
    CHECK(((parcel *)first)->received == 1);
    return NULL;
}

SCENARIO(pool_lends_its_seats, 2000) {
    pool = pool_with((fw_pool_options){.borrow_seats = FW_ON});
    fw_thread other = spawn(run_from_outside, parcels + 2);
    execute(parcel_receive, &parcels[4]);
    run_from_outside(parcels);
    fw_thread_join(other);
    fw_pool_destroy(pool);
    check_delivered(parcels, JOBS);
}

static parcel outgrowing[3];

FW_VOID_TASK(receive, (parcel *, sent)) {
    parcel_receive(sent);
}

FW_VOID_TASK(fork_and_submit) {
    FW_HANDLE(receive) forked;
    FW_FORK(forked, receive, parcel_send(&outgrowing[0]));
    CHECK_OK(fw_execute(fw_current_pool(), parcel_receive, parcel_send(&outgrowing[1])));
    FW_JOIN(forked, receive);
}

/* The model's callers have 64 MiB, so each worker passes its seat on with the work that it found.
 */
SCENARIO(pool_outgrows_its_stacks, 3000) {
    fw_pool *small =
        pool_with((fw_pool_options){.stack_size = 1 << 20, .borrow_seats = FW_ON, .max_spares = 1});
    CHECK_OK(fw_execute(small, parcel_receive, parcel_send(&outgrowing[2])));
    CHECK_OK(FW_RUN(small, NULL, fork_and_submit));
    fw_pool_destroy(small);
    check_delivered(outgrowing, 3);
}
