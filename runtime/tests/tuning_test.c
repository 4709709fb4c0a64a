/* The policies of stealing and waking change only how fast a run is. */
#include "tasks.h"

#include <string.h>

enum { WIDE = 3000 };

FW_TASK(long, identity, (long, value)) {
    return value + FW_CALL(fib, 4) - 3;
}

/* Wide enough for batches, and joined from the middle outwards. */
FW_TASK(long, sum_of_many) {
    static FW_HANDLE(identity) handles[WIDE];
    for (long i = 0; i < WIDE; i++) FW_FORK(handles[i], identity, i);
    long sum = 0;
    for (int i = 0; i < WIDE; i++)
        sum += FW_JOIN(handles[i % 2 ? WIDE / 2 + i / 2 : WIDE / 2 - 1 - i / 2], identity);
    return sum;
}

static void check_answers(const char *title, fw_pool_options options) {
    begin_case(title);
    fw_pool *pool = create_pool(options);
    CHECK_EQUAL(run_fib(pool, 20), 6765);
    long sum = 0;
    CHECK_OK(FW_RUN(pool, &sum, sum_of_many));
    CHECK_EQUAL(sum, WIDE * (WIDE - 1) / 2);
    atomic_int ran = 0;
    for (int i = 0; i < 300; i++) CHECK_OK(fw_execute(pool, increment, &ran));
    CHECK_OK(fw_pool_destroy(pool));
    CHECK_EQUAL(ran, 300);
}

#define WITH(field, value) (tuned = options, tuned.field = (value), tuned)
#define CHECK_ANSWERS(field, value) check_answers(#field " = " #value, WITH(field, value))

POOL_TEST(every_policy_gives_the_serial_answer) {
    fw_pool_options tuned;
    CHECK_ANSWERS(spin_us, FW_NONE);
    CHECK_ANSWERS(spin_us, 300);
    CHECK_ANSWERS(victims, FW_RANDOM_VICTIMS);
    CHECK_ANSWERS(victims, FW_NEAREST_VICTIMS);
    CHECK_ANSWERS(steal_batch, 1);
    CHECK_ANSWERS(steal_batch, 128);
    CHECK_ANSWERS(wake_fanout, 1);
    CHECK_ANSWERS(wake_fanout, 64);
    CHECK_ANSWERS(join_helps, FW_HELP_THIEF);
    CHECK_ANSWERS(join_helps, FW_HELP_NOBODY);
    CHECK_ANSWERS(max_forks, 1);
    CHECK_ANSWERS(max_forks, 3);
    CHECK_ANSWERS(max_forks, 1000);
}

static void check_refused(const char *title, fw_pool_options options) {
    begin_case(title);
    fw_pool *pool;
    CHECK_STATUS(fw_pool_create(&pool, &options), FW_BAD_TUNING);
}

#define CHECK_REFUSED(field, value) check_refused(#field " = " #value, WITH(field, value))

SCHEDULER_TEST(values_out_of_range_are_refused) {
    fw_pool_options tuned;
    CHECK_REFUSED(spin_us, -2);
    CHECK_REFUSED(victims, (fw_victim_order)3);
    CHECK_REFUSED(steal_batch, -1);
    CHECK_REFUSED(steal_batch, 129);
    CHECK_REFUSED(wake_fanout, -1);
    CHECK_REFUSED(wake_fanout, 65);
    CHECK_REFUSED(join_helps, (fw_join_help)3);
    CHECK_REFUSED(max_forks, SIZE_MAX);
}

FW_TASK(int, count_calls_among, (int, forks)) {
    atomic_int ran = 0;
    FW_HANDLE(call) handle;
    for (int i = 0; i < forks; i++) FW_FORK(handle, call, increment, &ran);
    int calls = ran;
    FW_JOIN_ALL();
    CHECK_EQUAL(ran, forks);
    return calls;
}

SCHEDULER_TEST(forks_past_max_forks_are_calls) {
    options.threads = 1;
    options.max_forks = 10;
    fw_pool *pool = create_pool(options);
    int calls = 0;
    CHECK_OK(FW_RUN(pool, &calls, count_calls_among, 25));
    CHECK(calls == 15 || (calls > 15 && options.scheduler == FW_ADAPTIVE));
    CHECK_OK(fw_pool_destroy(pool));
}

static void note_worker(void *worker) {
    atomic_store((atomic_int *)worker, fw_worker_index() + 1);
}

/* Leaves a fork of its own for the waiting join, or for the spare that takes that join's place. */
FW_VOID_TASK(offer_a_fork, (atomic_int *, started), (atomic_int *, taker)) {
    increment(started);
    FW_HANDLE(call) offered;
    FW_FORK(offered, call, note_worker, taker);
    await_at_least(taker, 1);
    FW_JOIN(offered, call);
}

FW_TASK(bool, does_join_help) {
    atomic_int started = 0, taker = 0;
    FW_HANDLE(offer_a_fork) stolen;
    FW_FORK(stolen, offer_a_fork, &started, &taker);
    await_at_least(&started, 1);
    FW_JOIN(stolen, offer_a_fork);
    return taker == fw_worker_index() + 1;
}

SCHEDULER_TEST(a_join_runs_its_thiefs_forks_unless_it_helps_nobody) {
    if (options.scheduler == FW_ADAPTIVE) return; /* whose forks may be calls */
    options.threads = 2;
    for (; options.join_helps <= FW_HELP_NOBODY; options.join_helps++) {
        bool helps = options.join_helps != FW_HELP_NOBODY, has_helped = !helps;
        options.max_spares = helps ? FW_NONE : 1;
        fw_pool *pool = create_pool(options);
        CHECK_OK(FW_RUN(pool, &has_helped, does_join_help));
        CHECK_EQUAL(has_helped, helps);
        CHECK_OK(fw_pool_destroy(pool));
    }
}

TEST(the_schedulers_are_listed_with_distinct_names) {
    CHECK(strcmp(fw_scheduler_name(FW_CHASE_LEV), "chase-lev") == 0);
    fw_scheduler each = FW_CENTRAL;
    for (; fw_scheduler_name(each); each++) {
        CHECK(strlen(fw_scheduler_summary(each)) > 0);
        for (fw_scheduler earlier = FW_CENTRAL; earlier < each; earlier++)
            CHECK(strcmp(fw_scheduler_name(each), fw_scheduler_name(earlier)) != 0);
    }
    fw_pool *pool;
    CHECK(!fw_scheduler_summary(each));
    CHECK_STATUS(fw_pool_create(&pool, &(fw_pool_options){.scheduler = each}), FW_BAD_SCHEDULER);
}
