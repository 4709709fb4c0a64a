/* Code that runs on the thread that settles a future, and waits for its other dependents. */
#include "actions.h"

#include <pthread.h>

static fw_pool *pool;
static pledge never;
static fw_future *later; /* it depends on the input, and was made after the code that waits */
static atomic_int waits_ended;

/* --- What is waited for --- */

static fw_future *then(fw_future *input, fw_pool *runner, fw_callable *function, void *arg) {
    fw_future *made;
    CHECK_OK(fw_future_after(input, runner, &made, ACTION(function, arg)));
    return made;
}

static fw_future *then_and_release(fw_future *input, fw_pool *runner) {
    fw_future *made = then(input, runner, succeed, NULL);
    fw_future_release(input);
    return made;
}

static fw_future *here(fw_future *input) {
    return then(input, NULL, succeed, NULL);
}

static fw_future *on_pool(fw_future *input) {
    return then(input, pool, succeed, NULL);
}

static fw_future *behind_all_of(fw_future *input) {
    fw_future *all;
    CHECK_OK(fw_future_all_of(&all, &input, 1));
    return then_and_release(all, NULL);
}

static fw_future *behind_any_of(fw_future *input) {
    fw_future *inputs[] = {never.future, here(input)}, *any;
    CHECK_OK(fw_future_any_of(&any, inputs, 2));
    fw_future_release(inputs[1]);
    return any;
}

static fw_future *to_and_fro(fw_future *input) {
    return then_and_release(then_and_release(then_and_release(here(input), NULL), pool), NULL);
}

static fw_future *behind_several(fw_future *input) {
    fw_future *inputs[] = {here(input), on_pool(input), here(input)}, *whole;
    CHECK_OK(fw_future_then_all(inputs, 3, NULL, &whole, ACTION(succeed, NULL)));
    for (int i = 0; i < 3; i++) fw_future_release(inputs[i]);
    return whole;
}

static fw_future *(*const dependents[])(fw_future *) = {here,          on_pool,    behind_all_of,
                                                        behind_any_of, to_and_fro, behind_several};

/* --- How --- */

static int get(void *future, void **value) {
    (void)value;
    CHECK_OK(fw_future_get(*(fw_future **)future, NULL, FW_FOREVER));
    return 0;
}

static void directly(void) {
    get(&later, NULL);
}

static void with_a_timeout(void) {
    CHECK_OK(fw_future_get(later, NULL, AN_HOUR));
}

static void through_a_task(void) {
    CHECK_OK(finish(submit(pool, get, &later)));
}

static void *get_and_count_down(void *latch) {
    directly();
    CHECK_OK(fw_latch_count_down(latch));
    return NULL;
}

static void through_a_sleeping_thread(void) {
    fw_latch *done = create_latch(1);
    pthread_t thread;
    CHECK_EQUAL(pthread_create(&thread, NULL, get_and_count_down, done), 0);
    let_others_go_first();
    CHECK_OK(fw_latch_wait(done, FW_FOREVER));
    pthread_join(thread, NULL);
    fw_latch_destroy(done);
}

static void in_a_blocking_section(void) {
    fw_future *getting = submit(pool, get, &later);
    fw_blocking_begin();
    while (!fw_future_poll(getting)) sleep_for(100 * FW_MICROSECOND);
    fw_blocking_end();
    CHECK_OK(finish(getting));
}

static void (*const waits[])(void) = {directly, with_a_timeout, through_a_task,
                                      through_a_sleeping_thread, in_a_blocking_section};

static void wait_in_cleanup(void *wait) {
    (*(void (*const *)(void))wait)();
    increment(&waits_ended);
}

static int wait_in_action(void *wait, void **value) {
    (void)value;
    wait_in_cleanup(wait);
    return 0;
}

/* --- Where --- */

typedef enum place { IN_A_SIBLING, IN_A_SIBLINGS_DEPENDENT, IN_A_SKIPPED_CLEANUP, PLACES } place;

static void add_waiter(fw_future *input, place where, void *wait) {
    if (where == IN_A_SKIPPED_CLEANUP) {
        CHECK_OK(
            fw_future_then(input, NULL, NULL, &(fw_action){succeed, wait, wait_in_cleanup, 0}));
        return;
    }
    fw_future *sibling = where == IN_A_SIBLINGS_DEPENDENT ? here(input) : NULL;
    fw_future_release(then(sibling ? sibling : input, NULL, wait_in_action, wait));
    fw_future_release(sibling);
}

static int cancel(void *future, void **value) {
    (void)value;
    return fw_future_cancel(future);
}

SCHEDULER_TEST(code_on_the_settling_thread_can_wait_for_a_later_dependent) {
    options.threads = 1;
    pool = create_pool(options);
    never = make_pledge();
    int cases = waits_ended = 0;
    for (size_t shape = 0; shape < sizeof dependents / sizeof *dependents; shape++)
        for (size_t wait = 0; wait < sizeof waits / sizeof *waits; wait++)
            for (int where = 0; where < 2 * PLACES; where++) {
                pledge input = make_pledge();
                add_waiter(input.future, (place)(where % PLACES), (void *)&waits[wait]);
                later = dependents[shape](input.future);
                if (where < PLACES)
                    CHECK_OK(fw_future_cancel(input.future));
                else
                    CHECK_OK(finish(submit(pool, cancel, input.future)));
                await_at_least(&waits_ended, ++cases);
                CHECK_OK(finish(later));
                release_pledge(input);
            }
    release_pledge(never);
    CHECK_OK(fw_pool_destroy(pool));
}

/* --- What a wait must leave alone --- */

static int wait_for_latch(void *latch, void **value) {
    (void)value;
    return fw_latch_wait(latch, FW_FOREVER);
}

static int count_down_late(void *latch, void **value) {
    (void)value;
    let_others_go_first();
    return fw_latch_count_down(latch);
}

/* Run above the first, the second would wait for ever. */
SCHEDULER_TEST(a_wait_runs_no_dependent_that_it_does_not_need) {
    pool = create_pool(options);
    pledge input = make_pledge();
    fw_latch *latch = create_latch(1);
    fw_future *first = then(input.future, NULL, wait_for_latch, latch);
    fw_future *second = then(input.future, NULL, get, &first);
    fw_future *opening = then(input.future, pool, count_down_late, latch);
    CHECK_OK(fw_promise_complete(input.promise, NULL));
    CHECK(fw_future_poll(first) && fw_future_poll(second));
    CHECK_OK(finish(opening));
    CHECK_OK(finish(second));
    CHECK_OK(finish(first));
    fw_latch_destroy(latch);
    release_pledge(input);
    CHECK_OK(fw_pool_destroy(pool));
}

static pthread_t settler;

static int check_turn(void *turn, void **value) {
    (void)value;
    CHECK(pthread_equal(pthread_self(), settler));
    CHECK_EQUAL(waits_ended++, (intptr_t)turn);
    return 0;
}

static int cancel_later(void *unused, void **value) {
    (void)unused;
    return cancel(later, value);
}

TEST(dependents_that_do_not_wait_run_oldest_first_and_can_be_cancelled) {
    pledge input = make_pledge();
    settler = pthread_self();
    waits_ended = 0;
    fw_future_release(then(input.future, NULL, check_turn, (void *)0));
    fw_future_release(then(input.future, NULL, cancel_later, NULL));
    later = then(input.future, NULL, check_turn, (void *)99);
    fw_future_release(then(input.future, NULL, check_turn, (void *)1));
    CHECK_OK(fw_promise_complete(input.promise, NULL));
    CHECK_EQUAL(waits_ended, 2);
    CHECK_STATUS(finish(later), FW_CANCELLED);
    release_pledge(input);
}

enum { SIBLINGS = 20000 };
static fw_future *siblings[SIBLINGS];

static int get_next(void *own, void **value) {
    (void)value;
    fw_future **next = (fw_future **)own + 1;
    fw_status status = next < siblings + SIBLINGS ? fw_future_get(*next, NULL, FW_FOREVER) : FW_OK;
    CHECK(status == FW_OK || status == FW_STARVED);
    waits_ended += status == FW_STARVED;
    return 0;
}

static void *have_each_wait_for_the_next(void *unused) {
    pledge input = make_pledge();
    for (int i = 0; i < SIBLINGS; i++)
        siblings[i] = then(input.future, NULL, get_next, siblings + i);
    CHECK_OK(fw_promise_complete(input.promise, NULL));
    for (int i = 0; i < SIBLINGS; i++) CHECK_OK(finish(siblings[i]));
    release_pledge(input);
    return unused;
}

TEST(a_chain_of_waits_that_is_longer_than_the_stack_starves) {
    pthread_attr_t small;
    pthread_t thread;
    waits_ended = 0;
    CHECK_EQUAL(pthread_attr_init(&small), 0);
    CHECK_EQUAL(pthread_attr_setstacksize(&small, 2 << 20), 0);
    CHECK_EQUAL(pthread_create(&thread, &small, have_each_wait_for_the_next, NULL), 0);
    pthread_join(thread, NULL);
    pthread_attr_destroy(&small);
    CHECK(waits_ended > 0 && waits_ended < SIBLINGS / 100);
}
