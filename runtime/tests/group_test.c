#include "actions.h"

typedef struct ending {
    atomic_int calls;
    fw_status outcome;
    int error;
} ending;

static void note_ending(void *context, fw_status outcome, int error) {
    ending *seen = context;
    seen->outcome = outcome;
    seen->error = error;
    increment(&seen->calls);
}

static fw_group *create_group(fw_pool *pool, fw_group *parent, ending *seen) {
    fw_group *group;
    CHECK_OK(fw_group_create(&group, pool, parent, seen ? note_ending : NULL, seen));
    return group;
}

static fw_status finish_group(fw_group *group) {
    fw_status outcome = fw_group_wait(group, FW_FOREVER);
    fw_group_release(group);
    return outcome;
}

typedef struct relay {
    fw_group *group;
    int legs; /* plain: each task's write must reach the next, and the waiter */
} relay;

static int run_leg(void *arg, void **value) {
    (void)value;
    relay *self = arg;
    CHECK_STATUS(fw_group_wait(self->group, FW_FOREVER), FW_OWN_WORKER);
    if (++self->legs < 20)
        CHECK_OK(fw_group_submit(self->group, &(fw_action){run_leg, arg, NULL, 0}));
    return 0;
}

POOL_TEST(a_group_counts_what_its_tasks_submit_and_can_be_freed_after_its_wait) {
    fw_pool *pool = create_pool(options);
    for (int round = 0; round < 50; round++) {
        relay race = {create_group(pool, NULL, NULL), 0};
        CHECK_OK(fw_group_submit(race.group, &(fw_action){run_leg, &race, NULL, 0}));
        CHECK_OK(finish_group(race.group));
        CHECK_EQUAL(race.legs, 20);
    }
    CHECK_OK(fw_pool_destroy(pool));
}

POOL_TEST(hooks_run_once_without_a_waiter_and_children_first) {
    fw_pool *pool = create_pool(options);
    ending outer = {0}, inner = {0};
    gate held = {0};
    probe task = {.gate = &held};
    fw_group *parent = create_group(pool, NULL, &outer),
             *child = create_group(pool, parent, &inner);
    CHECK_OK(fw_group_submit(child, PROBE(&task)));
    fw_group_release(child);
    CHECK_STATUS(fw_group_wait(parent, FW_MILLISECOND), FW_TIMED_OUT);
    fw_group_release(parent);
    CHECK(outer.calls == 0 && inner.calls == 0);
    open_gate(&held);
    await_at_least(&outer.calls, 1);
    CHECK_PROBE(task, 1);
    CHECK(inner.calls == 1 && inner.outcome == FW_OK && outer.outcome == FW_OK);
    CHECK_OK(fw_pool_destroy(pool));
    CHECK_EQUAL(outer.calls, 1);
}

POOL_TEST(a_failure_stops_the_family_and_is_told_when_all_have_stopped) {
    reports seen = {0};
    fw_pool *pool = create_reporting_pool(options, &seen);
    fw_group *parent = create_group(pool, NULL, NULL);
    fw_group *sibling = create_group(pool, parent, NULL), *child = create_group(pool, parent, NULL);
    probe running = {.awaits_stop = true}, failing = {.error = 4}, unstarted = {0};
    CHECK_OK(fw_group_submit(sibling, PROBE(&running)));
    await_at_least(&running.runs, 1);
    CHECK_OK(fw_group_submit(child, PROBE(&failing)));
    CHECK_STATUS(finish_group(child), FW_FAILED);
    CHECK_OK(fw_group_submit(parent, PROBE(&unstarted)));
    CHECK_STATUS(finish_group(sibling), FW_CANCELLED);
    CHECK_STATUS(fw_group_wait(parent, FW_FOREVER), FW_FAILED);
    CHECK(fw_group_error(parent) == 4 && running.ends == 1);
    CHECK_PROBE(unstarted, 0);
    fw_group_release(parent);
    CHECK_OK(fw_pool_destroy(pool));
    CHECK_EQUAL(seen.count, 0);
}

POOL_TEST(a_failure_stops_the_running_tasks_of_an_open_group) {
    fw_pool *pool = create_pool(options);
    fw_group *parent = create_group(pool, NULL, NULL), *child = create_group(pool, parent, NULL);
    probe running = {.awaits_stop = true}, failing = {.error = 4};
    CHECK_OK(fw_group_submit(child, PROBE(&running)));
    await_at_least(&running.runs, 1);
    CHECK_OK(fw_group_submit(child, PROBE(&failing)));
    await_at_least(&running.ends, 1);
    fw_group_release(child);
    CHECK_STATUS(finish_group(parent), FW_FAILED);
    CHECK_OK(fw_pool_destroy(pool));
}

POOL_TEST(cancelling_a_child_leaves_its_parent_alone) {
    fw_pool *pool = create_pool(options);
    ending seen = {0};
    fw_group *parent = create_group(pool, NULL, NULL), *child = create_group(pool, parent, &seen);
    probe running = {.awaits_stop = true}, later = {0};
    CHECK_OK(fw_group_submit(child, PROBE(&running)));
    await_at_least(&running.runs, 1);
    CHECK_OK(fw_group_cancel(child));
    CHECK_STATUS(fw_group_cancel(child), FW_SETTLED);
    CHECK_STATUS(finish_group(child), FW_CANCELLED);
    CHECK(seen.outcome == FW_CANCELLED && running.ends == 1);
    CHECK_OK(fw_group_submit(parent, PROBE(&later)));
    CHECK_OK(fw_group_wait(parent, FW_FOREVER));
    CHECK_STATUS(fw_group_submit(parent, PROBE(&later)), FW_CLOSED);
    CHECK_STATUS(fw_group_create(&child, pool, parent, NULL, NULL), FW_CLOSED);
    CHECK_PROBE(later, 1);
    fw_group_release(parent);
    CHECK_OK(fw_pool_destroy(pool));
}

POOL_TEST(each_failure_that_nobody_observed_is_reported_once) {
    reports seen = {0};
    fw_pool *pool = create_reporting_pool(options, &seen);
    fw_group *parent = create_group(pool, NULL, NULL), *child = create_group(pool, parent, NULL);
    probe second = {.awaits_stop = true, .error = 10}, first = {.error = 1};
    CHECK_OK(fw_group_submit(child, PROBE(&second)));
    await_at_least(&second.runs, 1);
    CHECK_OK(fw_group_submit(child, PROBE(&first)));
    fw_group_release(child);
    fw_group_release(parent);
    CHECK_OK(fw_pool_destroy(pool));
    CHECK(seen.count == 2 && seen.sum == 11);
}

POOL_TEST(shutdown_now_completes_a_group_as_cancelled) {
    fw_pool *pool = create_pool(options);
    gate busy = {0};
    occupy(pool, options.threads, &busy);
    fw_group *group = create_group(pool, NULL, NULL);
    probe queued = {0};
    CHECK_OK(fw_group_submit(group, PROBE(&queued)));
    CHECK_OK(fw_pool_shutdown_now(pool, NULL));
    CHECK_STATUS(fw_group_submit(group, PROBE(&queued)), FW_SHUT_DOWN);
    open_gate(&busy);
    CHECK_OK(fw_pool_destroy(pool));
    CHECK_STATUS(finish_group(group), FW_CANCELLED);
    CHECK_PROBE(queued, 0);
}

TEST(a_failure_passes_to_a_parent_after_their_pool_is_gone) {
    reports seen = {0};
    fw_pool *pool = create_reporting_pool((fw_pool_options){.threads = 1}, &seen);
    fw_group *parent = create_group(pool, NULL, NULL), *child = create_group(pool, parent, NULL);
    probe failing = {.error = 6};
    CHECK_OK(fw_group_submit(child, PROBE(&failing)));
    CHECK_OK(fw_pool_destroy(pool));
    fw_group_release(child);
    fw_group_release(parent);
    CHECK(seen.count == 1 && seen.sum == 6);
}

static int wait_for_group(void *group, void **value) {
    (void)value;
    return (int)fw_group_wait(group, FW_FOREVER);
}

TEST(a_task_cannot_wait_for_an_ancestor_of_its_group) {
    fw_pool *pool = create_pool((fw_pool_options){.threads = 1});
    fw_group *parent = create_group(pool, NULL, NULL), *child = create_group(pool, parent, NULL);
    CHECK_OK(fw_group_submit(child, &(fw_action){wait_for_group, parent, NULL, 0}));
    fw_group_release(child);
    CHECK_STATUS(fw_group_wait(parent, FW_FOREVER), FW_FAILED);
    CHECK_EQUAL(fw_group_error(parent), FW_OWN_WORKER);
    fw_group_release(parent);
    CHECK_OK(fw_pool_destroy(pool));
}

TEST(a_deep_line_of_groups_completes_without_recursion) {
    enum { DEPTH = 200000 / SLOWDOWN };
    fw_pool *pool = create_pool((fw_pool_options){.threads = 1});
    ending seen = {0};
    fw_group *last = create_group(pool, NULL, &seen);
    for (int i = 1; i < DEPTH; i++) {
        fw_group *parent = last;
        last = create_group(pool, parent, &seen);
        fw_group_release(parent);
    }
    CHECK_EQUAL(seen.calls, 0);
    fw_group_release(last);
    CHECK_EQUAL(seen.calls, DEPTH);
    CHECK_OK(fw_pool_destroy(pool));
}
