// Throws from some code that the library calls, under a handler that must never be reached.
// usage: thrown [SCHEDULER PLACE]; without arguments it lists the places.
#include <forkwise.h>

#include <unistd.h>

#include <atomic>
#include <cstdio>
#include <cstdlib>
#include <map>
#include <stdexcept>
#include <string>

namespace {

using void_function = void();

fw_pool_options options = fw_fixed_preset(1);

// Fits any of the library's callbacks.
template <class Result, class... Parameters>
Result thrower(Parameters...) {
    throw std::runtime_error("bad input");
}
template <class Result, class... Parameters>
Result idler(Parameters...) {
    return Result();
}

fw_pool *start_pool() {
    fw_pool *pool;
    if (fw_pool_create(&pool, &options) != FW_OK) std::_Exit(2);
    return pool;
}

// It throws in the leaf that runs last, by when the adaptive scheduler makes plain calls.
// NOLINTNEXTLINE(bugprone-exception-escape)
FW_VOID_TASK(tree, (int, depth), (bool, throws)) {
    if (depth == 0 && throws) thrower<void>();
    if (depth == 0) return;
    try {
        FW_HANDLE(tree) left;
        FW_FORK(left, tree, depth - 1, false);
        FW_CALL(tree, depth - 1, throws);
        FW_JOIN(left, tree);
    } catch (...) {
        std::_Exit(0);
    }
}

void reduce(const fw_reducer &reducer) {
    int total = 0;
    fw_reduce(start_pool(), 0, 8, 1, &reducer, nullptr, &total);
}

// Its one thread is stuck, and its queue has room for one task.
fw_pool *start_stuck_pool() {
    static std::atomic<bool> is_stuck;
    options.capacity = 1;
    fw_pool *pool = start_pool();
    auto stick = [](void *) {
        for (is_stuck = true;;) pause();
    };
    fw_execute(pool, stick, nullptr);
    while (!is_stuck) usleep(100);
    return pool;
}

void overfill(fw_policy policy) {
    options.when_full = policy;
    if (policy == FW_CUSTOM) options.on_full = thrower;
    fw_pool *pool = start_stuck_pool();
    for (int i = 0; i < 100; i++) fw_execute(pool, thrower, nullptr);
}

const fw_action throwing = {thrower, nullptr, nullptr, 0};
const fw_action throwing_cleanup = {idler, nullptr, thrower, 0};

// A worker that waits runs what it waits for itself, here under a handler of its own.
template <void (*wait_for_thrower)(fw_pool *)>
void on_a_worker() {
    auto guarded = [](void *pool) {
        try {
            wait_for_thrower(static_cast<fw_pool *>(pool));
        } catch (...) {
            std::puts("the exception went through the library");
        }
        std::_Exit(0);
    };
    fw_pool *pool = start_pool();
    fw_execute(pool, guarded, pool);
    pause();
}

template <const fw_action &action>
void get_future(fw_pool *pool) {
    fw_future *future;
    fw_submit(pool, &future, &action);
    fw_future_get(future, nullptr, FW_FOREVER);
}

template <const fw_action &action>
void await_group(fw_pool *pool) {
    fw_group *group;
    fw_group_create(&group, pool, nullptr, nullptr, nullptr);
    fw_group_submit(group, &action);
    fw_group_wait(group, FW_FOREVER);
}

// What a task written in C looks like to the library: nothing in it stops an exception.
void run_c_task(fw_pool *pool) {
    fw_record root = {};
    root.task = reinterpret_cast<uintptr_t>(static_cast<fw_thunk *>(thrower));
    fw_run_record(pool, nullptr, &root);
}

void continue_in_place() {
    fw_promise *promise;
    fw_future *input;
    fw_promise_create(&promise, &input);
    fw_future_then(input, nullptr, nullptr, &throwing);
    fw_promise_complete(promise, nullptr);
}

void cancel_with_cleanup() {
    fw_future *future;
    fw_schedule(start_pool(), &future, &throwing_cleanup, 1000 * FW_SECOND);
    fw_future_cancel(future);
}

void complete_group() {
    fw_group *group;
    fw_group_create(&group, start_pool(), nullptr, thrower, nullptr);
    fw_group_close(group);
}

void leave_failure_unobserved() {
    options.on_error = thrower;
    const fw_action failing = {[](void *, void **) { return 1; }, nullptr, nullptr, 0};
    fw_pool *pool = start_pool();
    fw_future *future;
    fw_submit(pool, &future, &failing);
    fw_pool_wait_idle(pool, FW_FOREVER);
    fw_future_release(future);
}

void report_activity() {
    options.on_activity = [](void *, int, fw_activity) {
        if (gettid() == getpid()) thrower<void>();
    };
    for (fw_pool *pool = start_pool();; usleep(1000)) FW_RUN(pool, nullptr, tree, 0, false);
}

const std::map<std::string, void_function *> places = {
    {"task", [] { FW_RUN(start_pool(), nullptr, tree, 0, true); }},
    {"small-task", [] { FW_RUN(start_pool(), nullptr, tree, 16, true); }},
    {"loop-body", [] { fw_for(start_pool(), 0, 8, 1, thrower, nullptr); }},
    {"timed-loop-body", [] { fw_for(start_pool(), 0, 999, FW_AUTO_GRAIN, thrower, nullptr); }},
    {"fold", [] { reduce({sizeof(int), thrower, idler}); }},
    {"combine", [] { reduce({sizeof(int), idler, thrower}); }},
    {"c-task", [] { run_c_task(start_pool()); }},
    {"nested-c-task", on_a_worker<run_c_task>},
    {"caller-runs", [] { overfill(FW_CALLER_RUNS); }},
    {"on-full", [] { overfill(FW_CUSTOM); }},
    {"awaited-future", on_a_worker<get_future<throwing>>},
    {"awaited-cleanup", on_a_worker<get_future<throwing_cleanup>>},
    {"awaited-group", on_a_worker<await_group<throwing>>},
    {"awaited-group-cleanup", on_a_worker<await_group<throwing_cleanup>>},
    {"continuation", continue_in_place},
    {"cancelled-cleanup", cancel_with_cleanup},
    {"group-hook", complete_group},
    {"on-error", leave_failure_unobserved},
    {"on-activity", report_activity},
};

} // namespace

int main(int argc, char **argv) {
    if (argc != 3) {
        for (const auto &place : places) std::puts(place.first.c_str());
        return 0;
    }
    alarm(60);
    options.scheduler = static_cast<fw_scheduler>(std::strtol(argv[1], nullptr, 10));
    void_function *body = places.at(argv[2]);
    try {
        body();
    } catch (...) {
        std::puts("the exception went through the library");
    }
}
