/* Tasks that several test programs use. */
#ifndef FW_TESTS_TASKS_H
#define FW_TESTS_TASKS_H

#include "check.h"

FW_TASK(long, fib, (int, n)) {
    if (n < 2) return n;
    FW_HANDLE(fib) left;
    FW_FORK(left, fib, n - 1);
    long right = FW_CALL(fib, n - 2);
    return FW_JOIN(left, fib) + right;
}

FW_VOID_TASK(call, (fw_function *, function), (void *, arg)) {
    function(arg);
}

static inline long run_fib(fw_pool *pool, int n) {
    long value = -1;
    CHECK_OK(FW_RUN(pool, &value, fib, n));
    return value;
}

#endif
