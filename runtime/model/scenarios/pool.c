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
