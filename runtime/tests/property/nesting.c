/* A round of waits: a random tree of tasks over two pools, in which each task starts its children
 * in a random way and waits for them. The model of what must then happen:
 *
 * - Every wait ends, since a task waits only for its descendants.
 * - It may give FW_STARVED only if a pool with plain blocking lies above or below the task, and it
 *   must if the task holds the one thread of such a pool and waits for work in its queue.
 * - It may give FW_STOPPED only after a stop request, and FW_CANCELLED only after a cancellation.
 * - After FW_OK the children that it waited for have run. No task runs twice, and each runs unless
 *   one of its ancestors gave up. */
#include "property.h"

#include <pthread.h>
#include <sched.h>

enum { MOST_NODES = 400, MOST_CHILDREN = 4, MOST_ROOTS = 48, OUTSIDE_CALLERS = 2 };

typedef struct node {
    /* The program. */
    dice choices;
    struct node *parent, *children;
    uint32_t count;
    int pool;       /* which runs the children */
    bool cancels;   /* its children, at a random moment */
    bool has_plain; /* it or a descendant uses a pool with plain blocking */
    /* What happened. */
    cell cell;
    atomic_int cleanups_due;
    atomic_bool has_ended, has_given_up;
} node;

static fw_pool_options options[2];
static fw_pool *pools[2];
static node nodes[MOST_NODES];
static atomic_int pending; /* accepted actions whose cleanup has yet to run */

/* --- The model --- */

static bool is_plain(int pool) {
    return options[pool].plain_blocking == FW_ON;
}

static bool may_starve(const node *self) {
    for (const node *above = self; above; above = above->parent)
        if (is_plain(above->pool)) return true;
    return self->has_plain;
}

static bool must_starve(const node *self) {
    const fw_pool_options *own = &options[self->pool];
    return is_plain(self->pool) && own->threads == 1 && own->borrow_seats == FW_OFF &&
           !own->capacity && fw_current_pool() == pools[self->pool];
}

static bool has_given_up(const node *self) {
    while (self && !self->has_given_up) self = self->parent;
    return self != NULL;
}

/* Judges an untimed wait that depends on at least one queued child. True if it succeeded. */
static bool judge(node *self, fw_status status, bool waits_for_all) {
    if (status == FW_OK) {
        CHECK(!must_starve(self));
        uint32_t ended = 0;
        for (node *child = self->children; child < self->children + self->count; child++) {
            ended += child->has_ended;
            if (waits_for_all) CHECK(child->cell.witness);
        }
        CHECK(ended >= (waits_for_all ? self->count : 1));
        return true;
    }
    if (status == FW_STARVED) {
        CHECK(may_starve(self));
    } else if (status == FW_STOPPED) {
        CHECK(fw_stop_requested() && has_given_up(self->parent));
    } else {
        CHECK_STATUS(status, FW_CANCELLED);
        CHECK(has_given_up(self));
    }
    self->has_given_up = true;
    return false;
}

/* --- Starting children --- */

static void run_node(node *self);

static int run_action(void *self, void **value) {
    (void)value;
    run_node(self);
    return 0;
}

static void clean_up(void *self) {
    atomic_fetch_add(&((node *)self)->cell.cleanups, 1);
    pending--;
}

static fw_action action_for(node *child) {
    pending++;
    child->cleanups_due++;
    return (fw_action){run_action, child, clean_up, 0};
}

/* `earlier` is a sibling's future, or NULL. A full pool refuses timers and continuations. */
static fw_future *start(node *self, node *child, fw_future *earlier) {
    fw_pool *pool = pools[self->pool];
    fw_action action = action_for(child);
    fw_future *future = NULL;
    uint32_t way = below(&self->choices, 8);
    fw_status status = FW_REJECTED;
    if (way == 0) status = fw_schedule(pool, &future, &action, below(&self->choices, 200000));
    if (way == 1 && earlier) status = fw_future_then(earlier, pool, &future, &action);
    if (way == 2 && earlier) status = fw_future_after(earlier, pool, &future, &action);
    if (way == 3 && earlier)
        status = fw_future_then_all((fw_future *[]){earlier, earlier}, 2, pool, &future, &action);
    CHECK_OK(status == FW_REJECTED ? fw_submit(pool, &future, &action) : status);
    return future;
}

static void maybe_pause(node *self) {
    if (one_in(&self->choices, 8)) sched_yield();
}

static fw_duration a_moment(node *self) {
    return below(&self->choices, 100000);
}

/* --- The ways to wait --- */

/* The first wait may be a timed one. */
static fw_status get(node *self, fw_future *future) {
    fw_status status = FW_TIMED_OUT;
    if (one_in(&self->choices, 4)) status = fw_future_get(future, NULL, a_moment(self));
    CHECK(status != FW_STARVED);
    return status == FW_TIMED_OUT ? fw_future_get(future, NULL, FW_FOREVER) : status;
}

static fw_status get_combined(node *self, fw_future **futures, bool is_any) {
    fw_future *whole;
    CHECK_OK((is_any ? fw_future_any_of : fw_future_all_of)(&whole, futures, self->count));
    fw_status status = get(self, whole);
    fw_future_release(whole);
    return status;
}

static void wait_for_futures(node *self) {
    fw_future *futures[MOST_CHILDREN];
    for (uint32_t i = 0; i < self->count; i++)
        futures[i] = start(self, &self->children[i], i > 0 ? futures[i - 1] : NULL);
    maybe_pause(self);
    if (self->cancels) {
        self->has_given_up = true;
        fw_future_cancel(futures[below(&self->choices, self->count)]);
    }
    uint32_t way = below(&self->choices, 4);
    bool goes_on = way > 0 || judge(self, get_combined(self, futures, true), false);
    fw_status status = goes_on && way == 1 ? get_combined(self, futures, false) : FW_OK;
    for (uint32_t i = 0; goes_on && i < self->count && status == FW_OK; i++)
        status = get(self, futures[way == 2 ? self->count - 1 - i : i]);
    goes_on = goes_on && judge(self, status, true);
    for (uint32_t i = self->count; i-- > 0; fw_future_release(futures[i]))
        if (!goes_on) fw_future_cancel(futures[i]);
}

static void wait_for_group(node *self) {
    fw_group *group, *inner;
    CHECK_OK(fw_group_create(&group, pools[self->pool], NULL, NULL, NULL));
    CHECK_OK(fw_group_create(&inner, pools[self->pool], group, NULL, NULL));
    for (uint32_t i = 0; i < self->count; i++) {
        fw_action action = action_for(&self->children[i]);
        CHECK_OK(fw_group_submit(one_in(&self->choices, 3) ? inner : group, &action));
    }
    fw_group_release(inner);
    maybe_pause(self);
    if (self->cancels) {
        self->has_given_up = true;
        fw_group_cancel(group);
    }
    fw_status status = FW_TIMED_OUT;
    if (one_in(&self->choices, 4)) status = fw_group_wait(group, a_moment(self));
    if (status == FW_TIMED_OUT) status = fw_group_wait(group, FW_FOREVER);
    if (!judge(self, status, true)) fw_group_cancel(group);
    fw_group_release(group);
}

/* An invocation cancels by itself: the losers, or all of them once it has starved. */
static void invoke(node *self) {
    fw_future *futures[MOST_CHILDREN];
    fw_action actions[MOST_CHILDREN];
    for (uint32_t i = 0; i < self->count; i++) actions[i] = action_for(&self->children[i]);
    fw_pool *pool = pools[self->pool];
    if (self->cancels || may_starve(self)) self->has_given_up = true;
    fw_status status = self->cancels
                           ? fw_invoke_any(pool, futures, actions, self->count, NULL, FW_FOREVER)
                           : fw_invoke_all(pool, futures, actions, self->count, FW_FOREVER);
    for (uint32_t i = 0; i < self->count; i++) {
        CHECK(fw_future_poll(futures[i]));
        if (status == FW_OK && !self->cancels) status = fw_future_get(futures[i], NULL, FW_NO_WAIT);
        fw_future_release(futures[i]);
    }
    judge(self, status, !self->cancels);
}

/* A run ignores stops. Only one that has to queue can starve, and then none of it has run. */
static void judge_run(node *self, fw_status status) {
    if (status == FW_OK) {
        for (uint32_t i = 0; i < self->count; i++) CHECK(self->children[i].cell.witness);
        return;
    }
    CHECK_STATUS(status, FW_STARVED);
    CHECK(may_starve(self));
    for (uint32_t i = 0; i < self->count; i++) CHECK_EQUAL(self->children[i].cell.runs, 0);
    self->has_given_up = true;
}

FW_VOID_TASK(fork_all, (node *, first), (uint32_t, count)) {
    FW_HANDLE(fork_all) rest;
    if (count > 1) FW_FORK(rest, fork_all, first + 1, count - 1);
    run_node(first);
    if (count > 1) FW_JOIN(rest, fork_all);
}

static void run_and_join(node *self) {
    judge_run(self, FW_RUN(pools[self->pool], NULL, fork_all, self->children, self->count));
}

static void run_range(void *children, size_t begin, size_t end) {
    for (; begin < end; begin++) run_node((node *)children + begin);
}

static void run_loop(node *self) {
    size_t grain = one_in(&self->choices, 3) ? 1 : FW_AUTO_GRAIN;
    judge_run(self, fw_for(pools[self->pool], 0, self->count, grain, run_range, self->children));
}

static void run_node(node *self) {
    static void (*const waits[])(node *) = {wait_for_futures, wait_for_futures, wait_for_futures,
                                            wait_for_group,   invoke,           run_and_join,
                                            run_loop};
    note_run(&self->cell);
    maybe_pause(self);
    if (self->count > 0) waits[below(&self->choices, sizeof waits / sizeof *waits)](self);
    self->has_ended = true;
}

/* --- A round --- */

static fw_pool_options choose_options(fw_scheduler scheduler, dice *choices) {
    static const int threads[] = {1, 1, 1, 2, 2, 3, 8}, spares[] = {FW_NONE, FW_NONE, 1, 2, 8, 0};
    fw_pool_options chosen = {.scheduler = scheduler, .keep_alive = FW_MILLISECOND};
    chosen.threads = threads[below(choices, 7)];
    chosen.max_spares = spares[below(choices, 6)];
    chosen.borrow_seats = one_in(choices, 3) ? FW_OFF : FW_ON;
    chosen.plain_blocking = one_in(choices, 6) ? FW_ON : FW_OFF;
    if (one_in(choices, 6)) {
        chosen.capacity = 1 + below(choices, 8);
        chosen.when_full = FW_CALLER_RUNS;
    }
    choose_tuning(&chosen, choices);
    return chosen;
}

static fw_scheduler choose_scheduler(dice *choices) {
    uint32_t count = 0;
    while (fw_scheduler_name((fw_scheduler)(FW_CENTRAL + count))) count++;
    return (fw_scheduler)(FW_CENTRAL + below(choices, count));
}

/* nodes[0] stands for the outside, and the roots are its children. Returns the number of nodes. */
static uint32_t write_program(dice *choices) {
    uint32_t roots = 1 + below(choices, MOST_ROOTS), size = 1 + roots;
    uint32_t crossings = below(choices, 3), cancels = one_in(choices, 2) ? 12 : UINT32_MAX;
    for (uint32_t i = 0; i < MOST_NODES; i++) nodes[i] = (node){.choices = roll(choices)};
    for (uint32_t i = 1; i <= roots; i++) nodes[i].parent = nodes;
    for (int tries = 0; tries < MOST_NODES && size + MOST_CHILDREN <= MOST_NODES; tries++) {
        node *self = &nodes[one_in(choices, 2) ? size - 1 : 1 + below(choices, size - 1)];
        if (self->count > 0) continue;
        self->count = 1 + below(choices, MOST_CHILDREN);
        self->children = &nodes[size];
        self->pool = self->parent->pool ^ (below(choices, 4) < crossings);
        self->cancels = one_in(choices, cancels);
        for (uint32_t i = 0; i < self->count; i++) nodes[size++].parent = self;
        for (node *above = self; above && is_plain(self->pool); above = above->parent)
            above->has_plain = true;
    }
    nodes->children = nodes + 1;
    nodes->count = roots;
    return size;
}

static void *run_as_outsider(void *root) {
    run_node(root);
    return NULL;
}

static void run_program(void) {
    pthread_t callers[OUTSIDE_CALLERS];
    uint32_t outside = below(&nodes->choices, OUTSIDE_CALLERS + 1);
    if (outside > nodes->count) outside = 0;
    for (uint32_t i = 0; i < outside; i++)
        CHECK(pthread_create(&callers[i], NULL, run_as_outsider, &nodes->children[i]) == 0);
    for (uint32_t i = outside; i < nodes->count; i++) {
        fw_action action = action_for(&nodes->children[i]);
        bool crosses = !is_plain(1) && one_in(&nodes->choices, 3);
        CHECK_OK(fw_submit(pools[crosses], NULL, &action));
    }
    for (uint32_t i = 0; i < outside; i++) CHECK(pthread_join(callers[i], NULL) == 0);
    do
        for (int i = 0; i < 2; i++) CHECK_OK(fw_pool_wait_idle(pools[i], FW_FOREVER));
    while (pending > 0);
}

uint64_t play_round_of_waits(fw_scheduler scheduler, dice seed) {
    for (int i = 0; i < 2; i++) {
        options[i] = choose_options(i == 0 ? scheduler : choose_scheduler(&seed), &seed);
        pools[i] = create_pool(options[i]);
    }
    uint32_t size = write_program(&seed);
    run_program();
    for (int i = 0; i < 2; i++) CHECK_OK(fw_pool_destroy(pools[i]));

    uint64_t ran = 0;
    for (node *each = nodes + 1; each < nodes + size; each++) {
        if (each->cell.runs > 0 || !has_given_up(each->parent)) CHECK_EQUAL(each->cell.runs, 1);
        CHECK_EQUAL(each->cell.cleanups, each->cleanups_due);
        ran += each->cell.runs;
    }
    return ran;
}
