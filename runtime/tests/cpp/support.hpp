// What the tests of the C++ header share.
#pragma once

#include "check.h"

#include <forkwise.hpp>

#include <atomic>
#include <thread>

struct failure {
    int code;
};

/// The code of the failure that the function must throw.
template <class Function>
int failure_of(Function &&function) {
    try {
        function();
    } catch (const failure &thrown) {
        return thrown.code;
    }
    check_failed(__FILE__, __LINE__, "nothing was thrown");
}

template <class Function>
fw_status status_of(Function &&function) {
    try {
        function();
    } catch (const fw::error &thrown) {
        return thrown.status();
    }
    return FW_OK;
}

inline long fib(int n) {
    if (n < 2) return n;
    auto [a, b] = fw::join([&] { return fib(n - 1); }, [&] { return fib(n - 2); });
    return a + b;
}

inline void check_usable(fw_pool *pool) {
    CHECK_EQUAL(fw::join(pool, [] { return fib(12); }, [] {}).first, 144);
}

inline void await_stop() {
    while (!fw_stop_requested()) sleep_for(50 * FW_MICROSECOND);
}

inline fw::pool two_threads(fw_pool_options options) {
    options.threads = 2;
    return fw::pool(options);
}

/// Counts the objects that are alive.
struct counted {
    static inline std::atomic<int> alive;
    counted() { alive++; }
    counted(const counted &) noexcept { alive++; }
    counted &operator=(const counted &) = default;
    ~counted() { alive--; }
};

/// How often the calling thread has called operator new.
long allocations();
