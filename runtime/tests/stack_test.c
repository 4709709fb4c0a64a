/* Helping never overflows a stack: what passes on one thread passes on any number. */
#include "actions.h"
#include "tasks.h"

#include <pthread.h>
#include <stdlib.h>

#define KIB ((size_t)1 << 10)
#define MIB ((size_t)1 << 20)

static uintptr_t here(void) {
    return (uintptr_t)__builtin_frame_address(0);
}

/* Calls the function beneath that much more stack. Going down page by page, it meets the guard. */
__attribute__((noinline)) static void descend(size_t bytes, fw_function *then, void *arg) {
    volatile char ballast[bytes + 1];
    for (size_t used = 0; used <= bytes; used += 2 * KIB) ballast[bytes - used] = 0;
    then(arg);
    ballast[0] = ballast[bytes];
}

static int use_stack(void *bytes, void **value) {
    (void)value;
    descend(*(size_t *)bytes, do_nothing, NULL);
    return 0;
}

static void on_a_stack_of(size_t size, void *(*routine)(void *), void *arg) {
    pthread_attr_t attributes;
    pthread_t thread;
    CHECK(pthread_attr_init(&attributes) == 0 && pthread_attr_setstacksize(&attributes, size) == 0);
    CHECK(pthread_create(&thread, &attributes, routine, arg) == 0);
    CHECK(pthread_join(thread, NULL) == 0 && pthread_attr_destroy(&attributes) == 0);
}

/* --- Joins --- */

enum { STOLEN_LEVELS = 400 };

static atomic_long deepest;
static _Thread_local uintptr_t lowest_frame;

/* The first levels each wait until a thief has the next, so that joins run stolen forks. */
FW_TASK(long, spine, (long, depth), (long, length), (long, stolen_levels)) {
    deepest = depth;
    if (here() < lowest_frame) lowest_frame = here();
    if (depth == length) return 0;
    FW_HANDLE(spine) rest;
    FW_FORK(rest, spine, depth + 1, length, stolen_levels);
    while (depth < stolen_levels && deepest == depth) sleep_for(FW_MICROSECOND);
    volatile long walked = FW_JOIN(rest, spine); /* or the compiler makes a loop of it */
    return walked + 1;
}

/* Returns how much of the caller's stack it took. */
static size_t walk(fw_pool_options options, long length) {
    bool has_thieves = options.threads > 1 && options.scheduler != FW_ADAPTIVE;
    fw_pool *pool = create_pool(options);
    uintptr_t start = lowest_frame = here();
    long walked = 0;
    CHECK_OK(FW_RUN(pool, &walked, spine, 0, length, has_thieves ? STOLEN_LEVELS : 0));
    CHECK_EQUAL(walked, length);
    CHECK_OK(fw_pool_destroy(pool));
    return start - lowest_frame;
}

static size_t bytes_on_one_thread(long length) {
    return walk((fw_pool_options){.scheduler = FW_STEAL, .threads = 1}, length);
}

static long levels_in(size_t bytes) {
    return (long)(bytes * 100 / (bytes_on_one_thread(200) - bytes_on_one_thread(100)));
}

POOL_TEST(deep_recursion_fits_the_default_stack) {
    /* A few frames of the runtime's own, and those of the runs that the adaptive scheduler times.
     */
    size_t extra = (options.scheduler == FW_ADAPTIVE ? 64 : 16) * KIB * SLOWDOWN;
    begin_case("starting on its caller's");
    CHECK(walk(options, STOLEN_LEVELS) <= bytes_on_one_thread(STOLEN_LEVELS) + extra);
    CHECK(walk(options, levels_in(MIB)) <= MIB + extra);
    begin_case("starting on a worker's");
    options.borrow_seats = FW_OFF;
    walk(options, levels_in(MIB));
}

POOL_TEST(deep_recursion_fits_a_stack_that_is_just_large_enough) {
    options.stack_size = 256 * KIB;
    walk(options, levels_in(192 * KIB));
}

/* --- Waits for futures --- */

static void await_a_deep_task(void *bytes) {
    CHECK_OK(finish(submit(fw_current_pool(), use_stack, bytes)));
}

static int await_from_a_depth(void *bytes, void **value) {
    (void)value;
    descend(*(size_t *)bytes, await_a_deep_task, &(size_t){16 * MIB - 100 * KIB});
    return 0;
}

POOL_TEST(a_task_has_the_whole_stack_size_however_deep_its_waiter_is) {
    options.stack_size = 16 * MIB; /* ThreadSanitizer takes a further megabyte for itself */
    fw_pool *pool = create_pool(options);
    for (size_t depth = 0; depth < options.stack_size; depth += 1980 * KIB)
        CHECK_OK(finish(submit(pool, await_from_a_depth, &depth)));
    CHECK_OK(fw_pool_destroy(pool));
}

static void *await_in_a_run(void *pool) {
    CHECK_OK(FW_RUN(pool, NULL, call, await_a_deep_task, &(size_t){3 * MIB}));
    return NULL;
}

POOL_TEST(a_caller_with_a_small_stack_leaves_submissions_to_the_workers) {
    fw_pool *pool = create_pool(options);
    on_a_stack_of(256 * KIB, await_in_a_run, pool);
    CHECK_OK(fw_pool_destroy(pool));
}

static void *create_and_go_deep(void *options) {
    fw_pool *pool = create_pool(*(fw_pool_options *)options);
    CHECK_OK(finish(submit(pool, use_stack, &(size_t){100 * MIB})));
    CHECK_OK(fw_pool_destroy(pool));
    return NULL;
}

TEST(the_default_stack_is_at_least_the_creators) {
    on_a_stack_of(128 * MIB, create_and_go_deep, &(fw_pool_options){.threads = 1});
}

static void wait_and_go_deep(void *is_stolen) {
    increment(is_stolen);
    await_a_deep_task(&(size_t){MIB});
    descend(100 * MIB, do_nothing, NULL);
}

FW_VOID_TASK(have_a_thief_go_deep) {
    atomic_int is_stolen = 0;
    FW_HANDLE(call) forked;
    FW_FORK(forked, call, wait_and_go_deep, &is_stolen);
    await_at_least(&is_stolen, 1);
    FW_JOIN(forked, call);
}

static void *run_deep_twice(void *pool) {
    for (int i = 0; i < 2; i++) CHECK_OK(FW_RUN(pool, NULL, have_a_thief_go_deep));
    return NULL;
}

SCHEDULER_TEST(a_thief_goes_as_deep_as_a_caller_whose_stack_is_larger_than_the_pools) {
    options.threads = 2;
    fw_pool *pool = create_pool(options);
    on_a_stack_of(110 * MIB, run_deep_twice, pool);
    on_a_stack_of(200 * MIB, run_deep_twice, pool);
    CHECK_OK(fw_pool_destroy(pool));
}

static void meet_and_go_deep(void *arrived, size_t begin, size_t end) {
    for (size_t index = begin; index < end; index++) {
        increment(arrived);
        await_at_least(arrived, 2);
        descend(100 * MIB, do_nothing, NULL);
    }
}

static void *loop_deep(void *pool) {
    atomic_int arrived = 0;
    CHECK_OK(fw_for(pool, 0, 2, FW_AUTO_GRAIN, meet_and_go_deep, &arrived));
    return NULL;
}

static void count_in(void *threads_of, int worker) {
    CHECK_EQUAL(((atomic_int *)threads_of)[worker]++, 0);
}

static void count_out(void *threads_of, int worker) {
    CHECK_EQUAL(((atomic_int *)threads_of)[worker]--, 1);
}

TEST(so_does_a_loops_helper_and_its_hooks_stay_paired) {
    static atomic_int threads_of[2];
    fw_pool *pool = create_pool((fw_pool_options){.threads = 2,
                                                  .max_spares = FW_NONE,
                                                  .borrow_seats = FW_ON,
                                                  .context = threads_of,
                                                  .on_thread_start = count_in,
                                                  .on_thread_exit = count_out});
    on_a_stack_of(110 * MIB, loop_deep, pool);
    CHECK_OK(fw_pool_destroy(pool));
    CHECK(threads_of[0] == 0 && threads_of[1] == 0);
}

static void open_once_queued(void *a_gate) {
    increment(&((gate *)a_gate)->arrived);
    while (counts_of(fw_current_pool()).queued == 0) sleep_for(50 * FW_MICROSECOND);
    open_gate(a_gate);
}

SCHEDULER_TEST(such_a_callers_run_goes_as_deep_if_it_finds_no_seat) {
    options.threads = 2;
    options.max_spares = FW_NONE;
    fw_pool *pool = create_pool(options);
    gate busy = {0};
    occupy(pool, 1, &busy);
    CHECK_OK(fw_execute(pool, open_once_queued, &busy));
    await_at_least(&busy.arrived, 2);
    on_a_stack_of(110 * MIB, run_deep_twice, pool);
    CHECK_OK(fw_pool_destroy(pool));
}

typedef struct chain {
    fw_future **links;
    size_t length;
    atomic_int starved;
} chain;

static chain the_chain;

static int await_previous(void *link, void **value) {
    fw_future **own = link;
    fw_status status = own > the_chain.links ? fw_future_get(own[-1], value, FW_FOREVER) : FW_OK;
    if (status == FW_STARVED) increment(&the_chain.starved);
    return status != FW_OK && status != FW_STARVED;
}

static int build_and_await_chain(void *unused, void **value) {
    (void)unused;
    for (fw_future **link = the_chain.links; link < the_chain.links + the_chain.length; link++)
        CHECK_OK(fw_submit(fw_current_pool(), link, ACTION(await_previous, link)));
    return fw_future_get(the_chain.links[the_chain.length - 1], value, FW_FOREVER);
}

/* Each link waits for the one before, and the last is waited for first. Returns how many starved.
 */
static int run_chain(fw_pool_options options, size_t length) {
    the_chain = (chain){calloc(length, sizeof(fw_future *)), length, 0};
    CHECK(the_chain.links);
    options.threads = 1;
    fw_pool *pool = create_pool(options);
    CHECK_OK(finish(submit(pool, build_and_await_chain, NULL)));
    CHECK_OK(fw_pool_destroy(pool));
    for (size_t i = 0; i < length; i++) CHECK_OK(finish(the_chain.links[i]));
    free((void *)the_chain.links);
    return the_chain.starved;
}

SCHEDULER_TEST(a_chain_of_waits_goes_on_in_spares_where_a_stack_ends) {
    options.stack_size = MIB;
    CHECK_EQUAL(run_chain(options, 6000), 0);
    if (SLOWDOWN > 1) return; /* ThreadSanitizer follows at most 65,536 frames */
    options.stack_size = 0;
    CHECK_EQUAL(run_chain(options, 400000), 0);
}

SCHEDULER_TEST(a_chain_of_waits_that_no_stack_can_hold_starves) {
    options.stack_size = 256 * KIB;
    options.max_spares = 1;
    CHECK(run_chain(options, 10000) > 0);
}
