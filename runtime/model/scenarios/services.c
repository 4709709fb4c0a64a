/* Futures, groups, timers, loops and shared pools, through the public calls. Each is
 * freed the moment that its wait returns. */
#include "base/generation.h"
#include "scenarios/pools.h"

static fw_pool *pool;
static parcel parcels[4];
static int cleanups[4];

static int receive(void *arg, void **value) {
    parcel_receive(arg);
    *value = arg;
    return 0;
}

static void clean_up(void *arg) {
    cleanups[(parcel *)arg - parcels]++;
}

static fw_action action_for(int index) {
    return (fw_action){receive, parcel_send(&parcels[index]), clean_up, 0};
}

/* An action that succeeded ran; every action is cleaned up once. */
static fw_status get_and_release(fw_future *future, int index) {
    void *value;
    fw_status status = fw_future_get(future, &value, any_timeout());
    if (status == FW_TIMED_OUT) status = fw_future_get(future, &value, FW_FOREVER);
    fw_future_release(future);
    CHECK(cleanups[index] == 1);
    CHECK(status == FW_CANCELLED || (value == &parcels[index] && parcels[index].received == 1));
    return status;
}

static void shut_down_somehow(void) {
    if (model_choose(2)) CHECK_OK(fw_pool_shutdown_now(pool, NULL));
}

static fw_status cancellation;

static void *cancel(void *future) {
    while (model_choose(2)) fw_yield();
    cancellation = fw_future_cancel(future);
    return NULL;
}

SCENARIO(future_cancel_races_the_run, 3000) {
    pool = pool_with((fw_pool_options){.threads = 1});
    fw_future *first, *second;
    fw_action actions[] = {action_for(0), action_for(1)};
    CHECK_OK(fw_submit(pool, &first, &actions[0]));
    CHECK_OK(fw_future_then(first, model_choose(2) ? pool : NULL, &second, &actions[1]));
    fw_thread canceller = spawn(cancel, model_choose(2) ? first : second);
    shut_down_somehow();
    fw_pool_destroy(pool);
    fw_thread_join(canceller);
    get_and_release(first, 0);
    fw_status status = get_and_release(second, 1);
    CHECK(cancellation != FW_OK || status == FW_CANCELLED);
}

static int submit_and_get(void *arg, void **value) {
    fw_future *inner;
    fw_action action = action_for(1);
    CHECK_OK(fw_submit(pool, &inner, &action));
    CHECK_OK(get_and_release(inner, 1));
    return receive(arg, value);
}

static void run_nested_futures(void) {
    fw_future *outer;
    fw_action action = action_for(0);
    action.function = submit_and_get;
    CHECK_OK(fw_submit(pool, &outer, &action));
    CHECK_OK(get_and_release(outer, 0));
    fw_pool_destroy(pool);
}

SCENARIO(future_awaited_by_a_worker, 2000) {
    pool = pool_with((fw_pool_options){0});
    run_nested_futures();
}

/* With plain blocking, the second worker must not be reported as starved while it is free. */
SCENARIO(future_awaited_plainly, 1500) {
    pool = pool_with((fw_pool_options){.threads = 2, .plain_blocking = FW_ON});
    run_nested_futures();
}

SCENARIO(future_invoke_any, 2000) {
    pool = pool_with((fw_pool_options){0});
    fw_future *futures[2];
    fw_action actions[] = {action_for(0), action_for(1)};
    size_t winner = 2;
    fw_status status = fw_invoke_any(pool, futures, actions, 2, &winner, any_timeout());
    CHECK(status == FW_TIMED_OUT || (status == FW_OK && parcels[winner].received == 1));
    CHECK(cleanups[0] == 1 && cleanups[1] == 1);
    for (int i = 0; i < 2; i++) get_and_release(futures[i], i);
    fw_pool_destroy(pool);
}

static fw_promise *promises[2];

static void *keep_promise(void *arg) {
    fw_promise *promise = promises[(parcel *)arg - parcels];
    CHECK_OK(fw_promise_complete(promise, parcel_send(arg)));
    fw_promise_release(promise);
    return NULL;
}

SCENARIO(future_combinations, 5000) {
    fw_future *inputs[2], *whole;
    fw_thread keepers[2];
    for (int i = 0; i < 2; i++) {
        CHECK_OK(fw_promise_create(&promises[i], &inputs[i]));
        keepers[i] = spawn(keep_promise, &parcels[i]);
    }
    bool needs_all = model_choose(2);
    CHECK_OK((needs_all ? fw_future_all_of : fw_future_any_of)(&whole, inputs, 2));
    for (int i = 0; i < 2; i++) fw_future_release(inputs[i]);
    if (model_choose(4) == 0) fw_future_cancel(whole);
    void *value;
    if (fw_future_get(whole, &value, FW_FOREVER) == FW_OK)
        CHECK(needs_all ? parcels[0].sent && parcels[1].sent : ((parcel *)value)->sent);
    fw_future_release(whole);
    for (int i = 0; i < 2; i++) fw_thread_join(keepers[i]);
}

static int fail(void *arg, void **value) {
    return receive(arg, value) + 7;
}

SCENARIO(group_fails_or_is_cancelled, 3000) {
    pool = pool_with((fw_pool_options){0});
    fw_group *groups[2];
    for (int i = 0; i < 2; i++) {
        CHECK_OK(fw_group_create(&groups[i], pool, i ? groups[0] : NULL, NULL, NULL));
        fw_action action = action_for(i);
        if (model_choose(2)) action.function = fail;
        CHECK_OK(fw_group_submit(groups[i], &action));
    }
    bool outlives_pool = model_choose(4) == 0;
    if (outlives_pool) fw_pool_destroy(pool);
    fw_group_release(groups[1]);
    if (model_choose(2)) fw_group_cancel(groups[0]);
    if (fw_group_wait(groups[0], FW_FOREVER) == FW_FAILED) CHECK(fw_group_error(groups[0]) == 7);
    fw_group_release(groups[0]);
    CHECK(cleanups[0] == 1 && cleanups[1] == 1);
    if (!outlives_pool) fw_pool_destroy(pool);
}

static fw_group *family;

static int submit_next(void *arg, void **value) {
    int next = (int)((parcel *)arg - parcels) + 1;
    for (int child = 2 * next - 1; child <= 2 * next && child < 4; child++) {
        fw_action action = action_for(child);
        action.function = submit_next;
        CHECK_OK(fw_group_submit(family, &action));
    }
    return receive(arg, value);
}

static void grow_and_await_family(void *unused) {
    (void)unused;
    CHECK_OK(fw_group_create(&family, pool, NULL, NULL, NULL));
    CHECK_OK(fw_group_submit(family, &(fw_action){submit_next, parcel_send(parcels), clean_up, 0}));
    CHECK_OK(fw_group_wait(family, FW_FOREVER));
    fw_group_release(family);
    for (int i = 0; i < 4; i++) CHECK(parcels[i].received == 1 && cleanups[i] == 1);
}

SCENARIO(group_spreads_over_workers, 3000) {
    pool = pool_with((fw_pool_options){.threads = 2, .max_spares = FW_NONE});
    CHECK_OK(fw_execute(pool, grow_and_await_family, NULL));
    fw_pool_destroy(pool);
}

static int tick(void *arg, void **value) {
    ((parcel *)arg)->received++; /* overlapping runs would race */
    (void)value;
    return 0;
}

SCENARIO(timer_races_cancel_and_end, 2000) {
    pool = pool_with((fw_pool_options){0});
    fw_future *once, *periodic;
    fw_action actions[] = {action_for(0), action_for(1)};
    actions[1].function = tick;
    CHECK_OK(fw_schedule(pool, &once, &actions[0], FW_MILLISECOND));
    CHECK_OK(fw_schedule_every(pool, &periodic, &actions[1], 0, FW_MILLISECOND, FW_FIXED_DELAY));
    fw_thread canceller = spawn(cancel, model_choose(2) ? once : periodic);
    while (model_choose(16) != 0) fw_yield();
    shut_down_somehow();
    fw_pool_destroy(pool);
    fw_thread_join(canceller);
    get_and_release(once, 0);
    CHECK(get_and_release(periodic, 1) == FW_CANCELLED);
}

static void *schedule(void *arg) {
    int index = (int)((parcel *)arg - parcels);
    fw_action action = action_for(index);
    if (fw_schedule(pool, NULL, &action, FW_MILLISECOND) != FW_OK) cleanups[index]++;
    return NULL;
}

/* The first timer attaches the service to the pool, where a shutdown must find it. */
SCENARIO(timer_service_starts_once, 2000) {
    pool = pool_with((fw_pool_options){.threads = 1});
    fw_thread others[] = {spawn(schedule, &parcels[0]), spawn(schedule, &parcels[1])};
    shut_down_somehow();
    for (int i = 0; i < 2; i++) fw_thread_join(others[i]);
    fw_pool_destroy(pool);
    CHECK(cleanups[0] == 1 && cleanups[1] == 1);
}

static void *use_shared_pool(void *arg) {
    fw_pool *named = NULL, *used;
    if (model_choose(2)) {
        CHECK_OK(fw_default_pool(&used));
    } else {
        CHECK_OK(fw_pool_acquire(&named, "shared", NULL));
        used = named;
    }
    CHECK_OK(fw_execute(used, parcel_receive, parcel_send(arg)));
    CHECK_OK(fw_pool_release(named));
    return NULL;
}

SCENARIO(shared_pools_start_once, 1500) {
    fw_generation = model_choose(2); /* as in the child of a fork(), which resets the list */
    fw_thread other = spawn(use_shared_pool, &parcels[0]);
    use_shared_pool(&parcels[1]);
    fw_thread_join(other);
    CHECK_OK(fw_default_pool_destroy());
    check_delivered(parcels, 2);
}

static int fetch_two(void *context, void *items, size_t most, size_t *count) {
    for (int *next = context; *next < 4 && *count < most;)
        ((parcel **)items)[(*count)++] = parcel_send(&parcels[(*next)++]);
    return 0;
}

static int process(void *context, void *item) {
    (void)context;
    parcel_receive(*(parcel **)item);
    return 0;
}

static void *stop_loop(void *loop) {
    fw_loop_stop(loop, model_choose(2) ? FW_FINISH_BATCH : FW_DRAIN_SOURCE);
    return NULL;
}

SCENARIO(loop_finishes_what_it_took, 1500) {
    pool = pool_with((fw_pool_options){0});
    int next = 0;
    fw_loop *loop;
    CHECK_OK(fw_loop_start(&loop, pool,
                           &(fw_loop_options){.item_size = sizeof(parcel *),
                                              .batch_size = 2,
                                              .context = &next,
                                              .fetch = fetch_two,
                                              .process = process}));
    fw_thread stopper = spawn(stop_loop, loop);
    CHECK_OK(fw_loop_wait(loop, FW_FOREVER));
    CHECK_OK(fw_loop_destroy(loop));
    check_delivered(parcels, 4);
    fw_thread_join(stopper);
    fw_pool_destroy(pool);
}
