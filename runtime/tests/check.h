/* The runtime's test kit. It needs only libc, so the same tests run on musl and under qemu.
 * A test program takes an optional argument: run only the tests whose name contains it. */
#ifndef FW_TESTS_CHECK_H
#define FW_TESTS_CHECK_H

#include <forkwise.h>

#include <stdatomic.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Under a sanitizer or an emulator, roughly how many times more CPU the same code takes. The
 * longest tests divide their sizes by it. */
#ifndef SLOWDOWN
#define SLOWDOWN 1
#endif

/* ThreadSanitizer and qemu-user cannot start threads in the child of a threaded process. */
#ifndef THREADS_AFTER_FORK
#define THREADS_AFTER_FORK true
#endif

/* A failed check names the test, its pool and the values, and ends the program. Any thread. */
#define CHECK(condition) ((condition) ? (void)0 : check_failed(__FILE__, __LINE__, #condition))
#define CHECK_EQUAL(actual, expected) \
    check_equal(__FILE__, __LINE__, #actual, (long long)(actual), (long long)(expected))
#define CHECK_STATUS(call, expected) check_status(__FILE__, __LINE__, #call, call, expected)
#define CHECK_OK(call) CHECK_STATUS(call, FW_OK)

#define TEST(name)                                                   \
    static void name(void);                                          \
    __attribute__((constructor)) static void register_##name(void) { \
        register_test(#name, name, NULL);                            \
    }                                                                \
    static void name(void)

/* Runs on every scheduler with 1, 2 and 8 threads, which `options` holds. */
#define POOL_TEST(name)                                              \
    static void name(fw_pool_options options);                       \
    __attribute__((constructor)) static void register_##name(void) { \
        register_test(#name, NULL, name);                            \
    }                                                                \
    static void name(fw_pool_options options)

/* Runs once on every scheduler, which `options` holds, as the test "NAME on SCHEDULER". */
#define SCHEDULER_TEST(name)                                         \
    static void name(fw_pool_options options);                       \
    __attribute__((constructor)) static void register_##name(void) { \
        register_for_each_scheduler(#name, name);                    \
    }                                                                \
    static void name(fw_pool_options options)

/* For a test with many cases: names the one that a failure is in, and gives it time anew. */
void begin_case(const char *title);

fw_pool *create_pool(fw_pool_options options);
fw_counts counts_of(fw_pool *pool);

/* Gates force a state without sleeping for it. They poll, out of the runtime's sight. */
void await_at_least(atomic_int *counter, int value);
void sleep_for(fw_duration duration);

/* Makes it likely that other threads have gone to sleep, which no gate can see. The test must also
 * pass if they have not. */
void let_others_go_first(void);

/* A task that counts itself in `arrived`, then holds its worker until the gate opens. */
typedef struct gate {
    atomic_int arrived, open;
} gate;
void wait_at_gate(void *a_gate);
void open_gate(gate *a_gate);

/* A task that adds one to an atomic_int. */
void increment(void *counter);
void do_nothing(void *unused);

void register_test(const char *name, void (*plain)(void), void (*on_pool)(fw_pool_options));
void register_for_each_scheduler(const char *name, void (*on_pool)(fw_pool_options));
[[noreturn]] void check_failed(const char *file, int line, const char *what);
void check_equal(const char *file, int line, const char *what, long long actual,
                 long long expected);
void check_status(const char *file, int line, const char *what, fw_status actual,
                  fw_status expected);

#ifdef __cplusplus
}
#endif

#endif
