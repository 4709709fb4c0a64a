/* What the tests in this folder ask of the process. */
#ifndef FW_TESTS_PROCESS_H
#define FW_TESTS_PROCESS_H

#include "check.h"

#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

/* Defines the stand-in for a function that CMakeLists.txt has the linker wrap. */
#define WRAPPER(type, name, ...)     \
    type __real_##name(__VA_ARGS__); \
    type __wrap_##name(__VA_ARGS__); \
    type __wrap_##name(__VA_ARGS__)

static inline fw_duration cpu_time(void) {
    struct timespec used;
    CHECK(clock_gettime(CLOCK_PROCESS_CPUTIME_ID, &used) == 0);
    return used.tv_sec * FW_SECOND + used.tv_nsec;
}

/* As fork(), but a child that hangs is reported, like any test. */
static inline pid_t start_child(void) {
    pid_t child = fork();
    CHECK(child >= 0);
    if (child == 0) alarm(60);
    return child;
}

static inline int exit_status_of(pid_t child) {
    int status;
    CHECK(waitpid(child, &status, 0) == child && WIFEXITED(status));
    return WEXITSTATUS(status);
}

/* Two tasks that can only end if they run at once. Relaxed, so that it orders nothing. */
static inline void meet(void *arrivals) {
    atomic_fetch_add_explicit((atomic_int *)arrivals, 1, memory_order_relaxed);
    while (atomic_load_explicit((atomic_int *)arrivals, memory_order_relaxed) < 2)
        sleep_for(50 * FW_MICROSECOND);
}

#endif
