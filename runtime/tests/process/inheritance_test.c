/* Every thread of a pool has the signal mask and the CPUs of the pool's creator, whoever causes its
 * start. With one CPU only the signals can differ. */
#include "actions.h"
#include "process.h"

#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <spawn.h>

typedef struct traits {
    cpu_set_t cpus;
    int blocked; /* SIGUSR1 or SIGUSR2, and not the other */
} traits;

static traits wide, narrow;

__attribute__((constructor)) static void choose_traits(void) {
    CHECK(sched_getaffinity(0, sizeof wide.cpus, &wide.cpus) == 0);
    int first = 0;
    while (!CPU_ISSET(first, &wide.cpus)) first++;
    CPU_SET(first, &narrow.cpus);
    wide.blocked = SIGUSR1;
    narrow.blocked = SIGUSR2;
}

static void assume(const traits *wanted) {
    sigset_t signals;
    sigemptyset(&signals);
    sigaddset(&signals, wanted->blocked);
    CHECK(pthread_sigmask(SIG_SETMASK, &signals, NULL) == 0);
    CHECK(sched_setaffinity(0, sizeof wanted->cpus, &wanted->cpus) == 0);
}

static void check_traits(const traits *expected) {
    cpu_set_t cpus;
    sigset_t signals;
    CHECK(sched_getaffinity(0, sizeof cpus, &cpus) == 0 && CPU_EQUAL(&cpus, &expected->cpus));
    CHECK(pthread_sigmask(SIG_SETMASK, NULL, &signals) == 0);
    CHECK(!sigismember(&signals, SIGTERM) && !sigismember(&signals, SIGPROF));
    CHECK_EQUAL(sigismember(&signals, SIGUSR1), expected->blocked == SIGUSR1);
    CHECK_EQUAL(sigismember(&signals, SIGUSR2), expected->blocked == SIGUSR2);
}

typedef struct census {
    const traits *expected;
    bool blocks;
    gate gate;
} census;

static void be_counted(void *a_census) {
    census *self = a_census;
    check_traits(self->expected);
    if (self->blocks) fw_blocking_begin();
    wait_at_gate(&self->gate);
    if (self->blocks) fw_blocking_end();
}

static void count_threads(fw_pool *pool, census *self, int count) {
    for (int i = 1; i <= count; i++) {
        CHECK_OK(fw_execute(pool, be_counted, self));
        await_at_least(&self->gate.arrived, i);
    }
    open_gate(&self->gate);
    CHECK_OK(fw_pool_wait_idle(pool, FW_FOREVER));
}

static int fetch_nothing(void *a_census, void *items, size_t most, size_t *count) {
    (void)items, (void)most;
    be_counted(a_census);
    *count = 0;
    return 0;
}

static int process_nothing(void *context, void *item) {
    (void)context, (void)item;
    return 0;
}

static void check_pool(fw_pool_options options, const traits *creator, const traits *user) {
    assume(creator);
    fw_pool *pool = create_pool(options);
    assume(user);
    if (!options.max_threads)
        CHECK_OK(fw_pool_resize(pool, options.threads + 1, options.threads + 1));
    census tasks = {creator, .blocks = !options.max_threads}, fetches = {creator, .gate.open = 1};
    count_threads(pool, &tasks, options.threads + 3);
    fw_loop *loop;
    CHECK_OK(fw_loop_start(&loop, pool,
                           &(fw_loop_options){.item_size = 1,
                                              .context = &fetches,
                                              .fetch = fetch_nothing,
                                              .process = process_nothing}));
    await_at_least(&fetches.gate.arrived, 1);
    CHECK_OK(fw_loop_destroy(loop));
    CHECK_OK(fw_pool_destroy(pool));
    check_traits(user);
}

POOL_TEST(workers_spares_and_loops_take_after_the_creator) {
    check_pool(options, &wide, &narrow);
    check_pool(options, &narrow, &wide);
}

TEST(threads_that_a_full_queue_adds_take_after_the_creator) {
    check_pool(fw_cached_preset(), &wide, &narrow);
    check_pool(fw_cached_preset(), &narrow, &wide);
}

TEST(the_default_pool_has_the_cpus_of_the_process) {
    assume(&wide);
    int usable = fw_usable_cpus();
    assume(&narrow);
    fw_pool *pool;
    CHECK_OK(fw_default_pool(&pool));
    CHECK_EQUAL(counts_of(pool).threads, usable);
    count_threads(pool, &(census){.expected = &(traits){wide.cpus, narrow.blocked}}, usable);
    CHECK_OK(fw_default_pool_destroy());
}

static int terminate_a_child(void *unused, void **value) {
    (void)unused, (void)value;
    pid_t child;
    int status;
    CHECK(posix_spawnp(&child, "sleep", NULL, NULL, (char *[]){"sleep", "60", NULL}, environ) == 0);
    CHECK(kill(child, SIGTERM) == 0 && waitpid(child, &status, 0) == child);
    CHECK(WIFSIGNALED(status) && WTERMSIG(status) == SIGTERM);
    return 0;
}

TEST(a_process_that_a_task_starts_can_be_terminated) {
    assume(&wide);
    fw_pool *pool = create_pool((fw_pool_options){.threads = 1});
    CHECK_OK(finish(submit(pool, terminate_a_child, NULL)));
    CHECK_OK(fw_pool_destroy(pool));
}
