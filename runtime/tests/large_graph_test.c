/* Waits for large graphs of futures. Each is so large that a search which repeated itself would
 * seem to hang. */
#include "actions.h"

#include <stdlib.h>

enum { LENGTH = 100000 / SLOWDOWN };

typedef struct graph {
    fw_pool *pool; /* which runs its tasks */
    fw_future *(*build)(struct graph *self, fw_future *source);
    fw_promise *promise;
    atomic_int runs, is_built;
} graph;

static fw_future *extend(graph *self, fw_future *input) {
    fw_future *next;
    CHECK_OK(fw_future_then(input, self->pool, &next, ACTION(count_run, &self->runs)));
    return next;
}

static fw_future *chain(graph *self, fw_future *last) {
    for (int i = 0; i < LENGTH; i++) {
        fw_future *next = extend(self, last);
        fw_future_release(last);
        last = next;
    }
    return last;
}

/* 2^100 paths lead from the end to the source. */
static fw_future *diamonds(graph *self, fw_future *last) {
    for (int i = 0; i < 100; i++) {
        fw_future *sides[] = {extend(self, last), extend(self, last)};
        fw_future_release(last);
        CHECK_OK((i % 3 ? fw_future_all_of : fw_future_any_of)(&last, sides, 2));
        for (int side = 0; side < 2; side++) fw_future_release(sides[side]);
    }
    return last;
}

static fw_future *gather(graph *self, fw_future *source, bool is_chain) {
    fw_future **links = malloc(LENGTH * sizeof(fw_future *)), *all;
    CHECK(links);
    for (int i = 0; i < LENGTH; i++) links[i] = extend(self, i && is_chain ? links[i - 1] : source);
    CHECK_OK(fw_future_all_of(&all, links, LENGTH));
    for (int i = 0; i < LENGTH; i++) fw_future_release(links[i]);
    fw_future_release(source);
    free((void *)links);
    return all;
}

static fw_future *every_link_of_a_chain(graph *self, fw_future *source) {
    return gather(self, source, true);
}

static fw_future *fan(graph *self, fw_future *source) {
    return gather(self, source, false);
}

static int build_and_wait(void *a_graph, void **value) {
    graph *self = a_graph;
    fw_future *source;
    CHECK_OK(fw_promise_create(&self->promise, &source));
    fw_future *end = self->build(self, source);
    CHECK_STATUS(fw_future_get(end, value, FW_MILLISECOND), FW_TIMED_OUT);
    increment(&self->is_built);
    return finish(end);
}

/* With no spare the waiter's pool is short of threads, so every event has the wait reviewed. */
static void wait_for(fw_pool_options options, fw_future *(*build)(graph *, fw_future *), int runs) {
    options.threads = 2;
    options.max_spares = FW_NONE;
    fw_pool *pool = create_pool(options), *single = create_pool(fw_single_preset());
    for (int is_own = 0; is_own <= 1; is_own++) {
        graph self = {.pool = pool, .build = build};
        fw_future *waiter = submit(is_own ? pool : single, build_and_wait, &self);
        await_at_least(&self.is_built, 1);
        let_others_go_first();
        CHECK_OK(fw_promise_complete(self.promise, NULL));
        CHECK_OK(finish(waiter));
        CHECK_OK(fw_pool_wait_idle(pool, FW_FOREVER));
        CHECK_EQUAL(self.runs, runs);
        fw_promise_release(self.promise);
    }
    CHECK_OK(fw_pool_destroy(pool));
    CHECK_OK(fw_pool_destroy(single));
}

SCHEDULER_TEST(a_row_of_diamonds) {
    wait_for(options, diamonds, 200);
}

SCHEDULER_TEST(a_long_chain) {
    wait_for(options, chain, LENGTH);
}

SCHEDULER_TEST(all_the_links_of_a_long_chain) {
    wait_for(options, every_link_of_a_chain, LENGTH);
}

SCHEDULER_TEST(a_wide_fan) {
    wait_for(options, fan, LENGTH);
}

static int wait_for_a_large_group(void *runs, void **value) {
    (void)value;
    fw_group *group;
    CHECK_OK(fw_group_create(&group, fw_current_pool(), NULL, NULL, NULL));
    for (int i = 0; i < 8 * LENGTH; i++) CHECK_OK(fw_group_submit(group, ACTION(count_run, runs)));
    fw_status status = fw_group_wait(group, FW_FOREVER);
    fw_group_release(group);
    return status;
}

TEST(a_large_group_that_only_its_waiter_can_run) {
    fw_pool *pool = create_pool((fw_pool_options){.threads = 1, .max_spares = FW_NONE});
    atomic_int runs = 0;
    CHECK_OK(finish(submit(pool, wait_for_a_large_group, &runs)));
    CHECK_EQUAL(runs, 8 * LENGTH);
    CHECK_OK(fw_pool_destroy(pool));
}
