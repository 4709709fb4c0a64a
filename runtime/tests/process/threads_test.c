/* The library's threads: their signals, fork() and dlclose. */
#include "actions.h"
#include "process.h"
#include "tasks.h"

#include <dirent.h>
#include <dlfcn.h>
#include <pthread.h>
#include <signal.h>

static bool blocks(int signal) {
    sigset_t mask;
    CHECK(pthread_sigmask(SIG_SETMASK, NULL, &mask) == 0);
    return sigismember(&mask, signal);
}

static void check_signals(void *checked, int worker) {
    (void)worker;
    CHECK(blocks(SIGINT) && blocks(SIGTERM) && blocks(SIGCHLD) && blocks(SIGUSR1));
    CHECK(!blocks(SIGSEGV) && !blocks(SIGBUS) && !blocks(SIGFPE));
    increment(checked);
}

static int fetch_and_check_signals(void *checked, void *items, size_t most, size_t *count) {
    (void)items, (void)most;
    check_signals(checked, -1);
    *count = 0;
    return 0;
}

static int process(void *context, void *item) {
    (void)context, (void)item;
    return 0;
}

POOL_TEST(on_request_threads_block_asynchronous_signals_and_their_creator_does_not) {
    options.block_signals = FW_ON;
    atomic_int checked = 0;
    options.context = &checked;
    options.on_thread_start = check_signals;
    fw_pool *pool = create_pool(options);
    CHECK_OK(fw_pool_resize(pool, options.threads + 1, options.threads + 1));
    await_at_least(&checked, options.threads + 1);
    fw_loop *loop;
    CHECK_OK(fw_loop_start(&loop, pool,
                           &(fw_loop_options){.item_size = 1,
                                              .context = &checked,
                                              .fetch = fetch_and_check_signals,
                                              .process = process}));
    await_at_least(&checked, options.threads + 2);
    CHECK(!blocks(SIGUSR1));
    CHECK_OK(fw_loop_destroy(loop));
    CHECK_OK(fw_pool_destroy(pool));
}

static void check_inherited(fw_pool *pool) {
    atomic_int runs = 0;
    fw_counts counts;
    CHECK_STATUS(fw_execute(pool, increment, &runs), FW_INHERITED);
    CHECK_STATUS(fw_execute_batch(pool, increment, (void *[]){&runs}, 1, NULL), FW_INHERITED);
    CHECK_STATUS(FW_RUN(pool, NULL, call, increment, &runs), FW_INHERITED);
    CHECK_STATUS(fw_pool_wait_idle(pool, FW_FOREVER), FW_INHERITED);
    CHECK_STATUS(fw_pool_resize(pool, 1, 1), FW_INHERITED);
    CHECK_STATUS(fw_pool_counts(pool, &counts), FW_INHERITED);
    CHECK_STATUS(fw_pool_shutdown(pool), FW_INHERITED);
    CHECK_STATUS(fw_pool_destroy(pool), FW_INHERITED);
    CHECK_EQUAL(runs, 0);
}

POOL_TEST(a_forked_child_is_refused_a_busy_pool_and_makes_its_own) {
    fw_pool *pool = create_pool(options);
    gate a_gate = {0};
    occupy(pool, options.threads, &a_gate);
    pid_t child = start_child();
    if (child == 0) {
        check_inherited(pool);
        if (!THREADS_AFTER_FORK) _exit(0);
        fw_pool *own = create_pool(options);
        CHECK_EQUAL(run_fib(own, 18), 2584);
        CHECK_OK(fw_pool_destroy(own));
        _exit(0);
    }
    CHECK_EQUAL(exit_status_of(child), 0);
    open_gate(&a_gate);
    CHECK_EQUAL(run_fib(pool, 18), 2584);
    CHECK_OK(fw_pool_destroy(pool));
}

static int thread_count(void) {
    DIR *tasks = opendir("/proc/self/task");
    CHECK(tasks);
    int count = 0;
    for (struct dirent *entry; (entry = readdir(tasks));) count += entry->d_name[0] != '.';
    closedir(tasks);
    return count;
}

/* The function of that name in `library`, and not the copy that this program is linked with. */
#define LOADED(library, name) (__extension__(__typeof__(name) *) dlsym(library, #name))

static void *use_and_unload(void *options) {
    void *library = dlopen(SHARED_LIBRARY, RTLD_NOW | RTLD_LOCAL);
    CHECK(library);
    fw_pool *pool;
    probe timer = {0}, task = {0};
    CHECK_OK(LOADED(library, fw_pool_create_sized)(&pool, options, sizeof(fw_pool_options)));
    CHECK_OK(LOADED(library, fw_schedule)(pool, NULL, PROBE(&timer), FW_MICROSECOND));
    CHECK_OK(LOADED(library, fw_pool_destroy)(pool));
    CHECK_OK(LOADED(library, fw_default_pool)(&pool));
    CHECK_OK(LOADED(library, fw_submit)(pool, NULL, PROBE(&task)));
    CHECK_OK(LOADED(library, fw_default_pool_destroy)());
    CHECK(dlclose(library) == 0);
    CHECK_PROBE(timer, 1);
    CHECK_PROBE(task, 1);
    return NULL;
}

/* A destructor that was left would run as the thread exits, and a fork handler in the child. */
POOL_TEST(nothing_is_left_to_run_after_dlclose) {
    int threads_before = thread_count();
    pthread_t user;
    CHECK(pthread_create(&user, NULL, use_and_unload, &options) == 0);
    CHECK(pthread_join(user, NULL) == 0);
    /* The kernel lists a joined thread for a moment longer. */
    while (thread_count() > threads_before) sleep_for(100 * FW_MICROSECOND);
#ifdef __GLIBC__ /* musl never unloads */
    CHECK(!dlopen(SHARED_LIBRARY, RTLD_NOW | RTLD_NOLOAD));
#endif
    pid_t child = start_child();
    if (child == 0) _exit(0);
    CHECK_EQUAL(exit_status_of(child), 0);
}
