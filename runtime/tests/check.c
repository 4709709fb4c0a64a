#include "check.h"

#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

enum { MOST_TESTS = 256, HANG_SECONDS = 120 };

static struct test {
    char name[120];
    void (*plain)(void);
    void (*on_pool)(fw_pool_options);
    fw_scheduler only; /* if set, the one scheduler that `on_pool` gets */
} tests[MOST_TESTS];
static int test_count;
static const char *test_name = "";
static char running[300], pool_title[40];

void register_test(const char *name, void (*plain)(void), void (*on_pool)(fw_pool_options)) {
    CHECK(test_count < MOST_TESTS);
    tests[test_count] = (struct test){.plain = plain, .on_pool = on_pool};
    snprintf(tests[test_count++].name, sizeof tests->name, "%s", name);
}

void register_for_each_scheduler(const char *name, void (*on_pool)(fw_pool_options)) {
    for (fw_scheduler scheduler = FW_CENTRAL; fw_scheduler_name(scheduler); scheduler++) {
        char title[sizeof tests->name];
        snprintf(title, sizeof title, "%s on %s", name, fw_scheduler_name(scheduler));
        register_test(title, NULL, on_pool);
        tests[test_count - 1].only = scheduler;
    }
}

void check_failed(const char *file, int line, const char *what) {
    fprintf(stderr, "%s:%d: failed in %s: %s\n", file, line, running, what);
    _exit(1);
}

void check_equal(const char *file, int line, const char *what, long long actual,
                 long long expected) {
    if (actual == expected) return;
    fprintf(stderr, "got %lld, expected %lld\n", actual, expected);
    check_failed(file, line, what);
}

void check_status(const char *file, int line, const char *what, fw_status actual,
                  fw_status expected) {
    if (actual == expected) return;
    fprintf(stderr, "got \"%s\", expected \"%s\"\n", fw_strerror(actual), fw_strerror(expected));
    check_failed(file, line, what);
}

fw_pool *create_pool(fw_pool_options options) {
    fw_pool *pool;
    CHECK_OK(fw_pool_create(&pool, &options));
    return pool;
}

fw_counts counts_of(fw_pool *pool) {
    fw_counts counts;
    CHECK_OK(fw_pool_counts(pool, &counts));
    return counts;
}

void sleep_for(fw_duration duration) {
    struct timespec left = {duration / FW_SECOND, duration % FW_SECOND};
    while (nanosleep(&left, &left) != 0) continue;
}

void let_others_go_first(void) {
    sleep_for(2 * FW_MILLISECOND);
}

void await_at_least(atomic_int *counter, int value) {
    while (atomic_load(counter) < value) sleep_for(50 * FW_MICROSECOND);
}

void wait_at_gate(void *a_gate) {
    gate *self = a_gate;
    atomic_fetch_add(&self->arrived, 1);
    await_at_least(&self->open, 1);
}

void open_gate(gate *a_gate) {
    atomic_store(&a_gate->open, 1);
}

void increment(void *counter) {
    atomic_fetch_add((atomic_int *)counter, 1);
}

void do_nothing(void *unused) {
    (void)unused;
}

static void report_hang(int signal) {
    (void)signal;
    static const char hung[] = " hung\n";
    bool reported = write(STDERR_FILENO, running, strlen(running)) > 0 &&
                    write(STDERR_FILENO, hung, sizeof hung - 1) > 0;
    _exit(reported ? 1 : 2);
}

void begin_case(const char *title) {
    snprintf(running, sizeof running, "%.120s%s%s%.100s", test_name, pool_title, *title ? ": " : "",
             title);
    alarm(HANG_SECONDS);
}

static void run_on_every_pool(const struct test *test) {
    static const int thread_counts[] = {1, 2, 8};
    for (fw_scheduler scheduler = FW_CENTRAL; fw_scheduler_name(scheduler); scheduler++) {
        for (size_t i = 0; i < sizeof thread_counts / sizeof *thread_counts; i++) {
            snprintf(pool_title, sizeof pool_title, " (%s, %d threads)",
                     fw_scheduler_name(scheduler), thread_counts[i]);
            begin_case("");
            test->on_pool((fw_pool_options){.scheduler = scheduler, .threads = thread_counts[i]});
        }
    }
    *pool_title = '\0';
}

int main(int argc, char **argv) {
    sigaction(SIGALRM, &(struct sigaction){.sa_handler = report_hang}, NULL);
    int passed = 0;
    for (const struct test *test = tests; test < tests + test_count; test++) {
        if (argc > 1 && !strstr(test->name, argv[1])) continue;
        test_name = test->name;
        begin_case("");
        int64_t started = fw_now();
        if (test->plain)
            test->plain();
        else if (test->only)
            test->on_pool((fw_pool_options){.scheduler = test->only});
        else
            run_on_every_pool(test);
        printf("ok %s (%lld ms)\n", test->name, (long long)((fw_now() - started) / FW_MILLISECOND));
        fflush(stdout);
        passed++;
    }
    return passed > 0 ? EXIT_SUCCESS : EXIT_FAILURE;
}
