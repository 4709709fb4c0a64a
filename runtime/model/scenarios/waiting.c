/* Tasks that wait for their own descendants, with few spares or none: helping, preferring, handing
 * work to a stall, and starvation. A missed review shows as a deadlock. */
#include "scenarios/pools.h"

enum { MOST_CHILDREN = 6 };

static fw_pool *pools[2];
static parcel parcels[MOST_CHILDREN];

static int receive(void *arg, void **value) {
    (void)value;
    parcel_receive(arg);
    return 0;
}

static int do_nothing(void *arg, void **value) {
    (void)arg, (void)value;
    return 0;
}

static fw_status finish(fw_future *future) {
    fw_status status = fw_future_get(future, NULL, FW_FOREVER);
    fw_future_release(future);
    return status;
}

FW_VOID_TASK(run_action, (fw_action, action)) {
    action.function(action.arg, NULL);
}

static fw_status await_in_group(fw_pool *pool, const fw_action *action) {
    fw_group *group;
    CHECK_OK(fw_group_create(&group, pool, NULL, NULL, NULL));
    CHECK_OK(fw_group_submit(group, action));
    fw_status status = fw_group_wait(group, FW_FOREVER);
    fw_group_release(group);
    return status;
}

static fw_status await_built_on(fw_pool *pool, const fw_action *action) {
    fw_future *inputs[2], *whole;
    unsigned kind = model_choose(3);
    fw_action idle = {.function = do_nothing};
    CHECK_OK(fw_schedule(pool, &inputs[0], kind == 0 ? &idle : action, model_choose(2) * 1000));
    inputs[1] = inputs[0];
    CHECK_OK(kind == 0   ? fw_future_then(inputs[0], pool, &whole, action)
             : kind == 1 ? fw_future_all_of(&whole, inputs, 2)
                         : fw_future_any_of(&whole, inputs, 2));
    fw_future_release(inputs[0]);
    return finish(whole);
}

static fw_status await_somehow(fw_pool *pool, fw_action action, bool may_use_timers) {
    fw_future *future;
    switch (model_choose(may_use_timers ? 5 : 3)) {
    case 0:
        CHECK_OK(fw_submit(pool, &future, &action));
        return finish(future);
    case 1:
        return await_in_group(pool, &action);
    case 2:
        return FW_RUN(pool, NULL, run_action, action);
    default:
        return await_built_on(pool, &action);
    }
}

static fw_pool *pool_with_few_spares(int threads) {
    return pool_with(
        (fw_pool_options){.threads = threads, .max_spares = model_choose(2) ? 1 : FW_NONE});
}

static void await_child(void *its_parcel) {
    CHECK_OK(await_somehow(pools[0], (fw_action){receive, parcel_send(its_parcel), NULL, 0}, true));
    CHECK(((parcel *)its_parcel)->received == 1);
}

SCENARIO(waits_finish_past_the_spares, 3000) {
    pools[0] = pool_with_few_spares(0);
    for (int i = 0; i < 3; i++) CHECK_OK(fw_execute(pools[0], await_child, &parcels[i]));
    fw_pool_destroy(pools[0]);
}

static void await_in_loop(void *unused, size_t begin, size_t end) {
    (void)unused;
    for (; begin < end; begin++) await_child(&parcels[begin]);
}

SCENARIO(waits_under_parked_joins, 2000) {
    pools[0] = pool_with_few_spares(0);
    CHECK_OK(fw_for(pools[0], 0, 3, 1, await_in_loop, NULL));
    fw_pool_destroy(pools[0]);
}

static fw_status outcomes[2];

static int call_back(void *arg, void **value) {
    (void)value;
    outcomes[(parcel *)arg - parcels] =
        await_somehow(pools[0], (fw_action){receive, parcel_send(arg), NULL, 0}, false);
    return 0;
}

static void call_other_pool(void *its_parcel) {
    CHECK_OK(await_somehow(pools[1], (fw_action){call_back, its_parcel, NULL, 0}, false));
}

static void destroy_both(void) {
    CHECK_OK(fw_pool_wait_idle(pools[0], FW_FOREVER));
    for (int i = 2; i-- > 0;) fw_pool_destroy(pools[i]);
}

SCENARIO(waits_across_two_pools, 3000) {
    for (int i = 0; i < 2; i++) pools[i] = pool_with_few_spares(1);
    for (int i = 0; i < 2; i++) CHECK_OK(fw_execute(pools[0], call_other_pool, &parcels[i]));
    destroy_both();
    for (int i = 0; i < 2; i++) CHECK(outcomes[i] == FW_OK && parcels[i].received == 1);
}

/* The first pool's only thread waits for the second's, which waits for the first's queue. Only a
 * run on the calling thread gets through. */
SCENARIO(waits_starve_across_two_pools, 3000) {
    pools[0] = pool_with((fw_pool_options){.threads = 1, .plain_blocking = FW_ON});
    pools[1] = pool_with_few_spares(1);
    CHECK_OK(fw_execute(pools[0], call_other_pool, &parcels[0]));
    destroy_both();
    CHECK(outcomes[0] == FW_STARVED || (outcomes[0] == FW_OK && parcels[0].received == 1));
}

static gate both_running;

static void call_across(void *its_parcel) {
    fw_pool *other = pools[its_parcel == parcels];
    gate_meet(&both_running, 2);
    CHECK_OK(await_somehow(other, (fw_action){receive, parcel_send(its_parcel), NULL, 0}, true));
}

/* Each pool's only thread waits for the other's queue, and depends on nothing in its own. So only
 * the step that breaks a deadlock lets them finish. */
SCENARIO(waits_break_a_deadlock_of_two_pools, 3000) {
    for (int i = 0; i < 2; i++)
        pools[i] = pool_with((fw_pool_options){.threads = 1, .max_spares = FW_NONE});
    for (int i = 0; i < 2; i++) CHECK_OK(fw_execute(pools[i], call_across, &parcels[i]));
    CHECK_OK(fw_pool_wait_idle(pools[1], FW_FOREVER));
    destroy_both();
    for (int i = 0; i < 2; i++) CHECK(parcels[i].received == 1);
}

static gate child_started;

static int await_stop(void *arg, void **value) {
    (void)value;
    fw_latch *never;
    CHECK_OK(fw_latch_create(&never, 1));
    gate_add(&child_started);
    CHECK(fw_latch_wait(never, FW_FOREVER) == FW_STOPPED);
    fw_latch_destroy(never);
    parcel_receive(arg);
    return 0;
}

static int await_stoppable_child(void *arg, void **value) {
    (void)value;
    fw_future *child;
    CHECK_OK(fw_submit(pools[0], &child, &(fw_action){await_stop, arg, NULL, 0}));
    CHECK(fw_future_get(child, NULL, FW_FOREVER) == FW_STOPPED);
    fw_future_cancel(child); /* in case it runs elsewhere */
    fw_future_release(child);
    return 0;
}

SCENARIO(waits_pass_a_stop_on, 2000) {
    pools[0] = pool_with_few_spares(0);
    fw_future *parent;
    CHECK_OK(fw_submit(pools[0], &parent, &(fw_action){await_stoppable_child, parcels, NULL, 0}));
    gate_await(&child_started, 1);
    parcel_send(parcels);
    CHECK_OK(fw_future_cancel(parent));
    CHECK(finish(parent) == FW_CANCELLED);
    fw_pool_destroy(pools[0]);
    check_delivered(parcels, 1);
}

static void clean_up(void *its_parcel) {
    parcel_receive(its_parcel);
}

static void *cancel(void *future) {
    fw_future_cancel(future);
    return NULL;
}

SCENARIO(waits_for_the_pool_include_cleanups, 2000) {
    pools[0] = pool_with((fw_pool_options){.threads = 1});
    fw_future *future;
    CHECK_OK(
        fw_submit(pools[0], &future, &(fw_action){do_nothing, parcel_send(parcels), clean_up, 0}));
    fw_thread canceller = spawn(cancel, future);
    fw_pool_destroy(pools[0]);
    check_delivered(parcels, 1);
    CHECK(fw_future_poll(future));
    fw_thread_join(canceller);
    fw_future_release(future);
}
