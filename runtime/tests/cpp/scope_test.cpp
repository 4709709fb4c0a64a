#include "support.hpp"

#include <memory>

namespace {

void spawn_tree(fw::spawner &tasks, int height, atomic_int &leaves) {
    if (height == 0) return increment(&leaves);
    for (int child = 0; child < 3; child++)
        tasks.spawn(
            [&tasks, &leaves, height, kept = counted()] { spawn_tree(tasks, height - 1, leaves); });
}

long scoped_fib(int n) {
    if (n < 2) return n;
    long left = 0;
    const long right = fw::scope([&](fw::spawner &tasks) {
        tasks.spawn([&] { left = scoped_fib(n - 1); });
        return n % 2 ? fib(n - 2) : scoped_fib(n - 2);
    });
    return left + right;
}

} // namespace

POOL_TEST(a_scope_waits_for_all_that_its_tasks_spawn) {
    for (size_t max_forks : {0, 4}) {
        options.max_forks = max_forks;
        fw::pool pool(options);
        for (int round = 0; round < 10 / SLOWDOWN; round++) {
            atomic_int leaves = 0;
            fw::scope(pool, [&](fw::spawner &tasks) { spawn_tree(tasks, 8, leaves); });
            CHECK_EQUAL(leaves, 6561);
            CHECK_EQUAL(counted::alive, 0);
        }
    }
}

POOL_TEST(scopes_nest_with_each_other_and_with_joins) {
    fw::pool pool(options);
    CHECK_EQUAL(fw::submit(pool, [] { return scoped_fib(18); }).get(), 2584);
}

SCHEDULER_TEST(spawns_run_in_parallel_also_after_other_calls) {
    fw::pool pool = two_threads(options);
    atomic_int arrived = 0;
    auto meet = [&] {
        increment(&arrived);
        await_at_least(&arrived, 2);
    };
    fw::scope(pool, [&](fw::spawner &tasks) {
        CHECK_EQUAL(scoped_fib(4) + fib(4), 6);
        tasks.spawn(meet);
        tasks.spawn(meet);
    });
}

POOL_TEST(a_spawn_may_come_from_anywhere) {
    fw::pool pool(options);
    atomic_int leaves = 0;
    fw::scope(pool, [&](fw::spawner &tasks) {
        auto spawn = [&] { spawn_tree(tasks, 3, leaves); };
        for (int round = 0; round < 50; round++) {
            fw::join(spawn, [&] { fw::join(spawn, spawn); });
            fw::scope([&](fw::spawner &inner) { inner.spawn(spawn); });
            fw::submit(spawn).get();
        }
        std::thread(spawn).join();
    });
    CHECK_EQUAL(leaves, (50 * 5 + 1) * 27);
}

SCHEDULER_TEST(a_scope_moves_its_functions_and_allocates_nothing) {
    options.threads = 1;
    fw::pool pool(options);
    auto owned = std::make_unique<int>(7);
    int seen = 0;
    const long before = allocations();
    fw::scope(pool, [&](fw::spawner &tasks) {
        tasks.spawn([&seen, moved = std::move(owned)] { seen = *moved; });
    });
    CHECK_EQUAL(seen, 7);
    CHECK_EQUAL(allocations(), before);
}

SCHEDULER_TEST(after_an_exception_no_task_of_a_scope_starts) {
    options.threads = 1;
    fw::pool pool(options);
    int started = 0;
    auto body = [&](fw::spawner &tasks) {
        for (int task = 0; task < 100; task++)
            tasks.spawn([&, kept = counted()] { throw failure{++started}; });
    };
    CHECK_EQUAL(failure_of([&] { fw::scope(pool, body); }), 1);
    CHECK_EQUAL(started, 1);
    CHECK_EQUAL(counted::alive, 0);
    check_usable(pool);
}

SCHEDULER_TEST(an_exception_stops_the_rest_of_a_scope) {
    fw::pool pool = two_threads(options);
    auto task_throws = [](fw::spawner &tasks) {
        tasks.spawn([] { throw failure{1}; });
        await_stop();
    };
    CHECK_EQUAL(failure_of([&] { fw::scope(pool, task_throws); }), 1);

    atomic_int progress = 0;
    auto body_throws = [&](fw::spawner &tasks) {
        tasks.spawn([&] {
            increment(&progress);
            await_stop();
            increment(&progress);
        });
        await_at_least(&progress, 1);
        throw failure{2};
    };
    CHECK_EQUAL(failure_of([&] { fw::scope(pool, body_throws); }), 2);
    CHECK_EQUAL(progress, 2);
}

POOL_TEST(a_cancelled_scope_ends_quietly) {
    fw::pool pool(options);
    std::atomic<int> visits = 0;
    auto search = [&](this auto self, fw::spawner &tasks, int height) -> void {
        if (++visits == 1000) tasks.cancel();
        for (int child = 0; height > 0 && child < 2; child++)
            tasks.spawn([=, &tasks] { fib(3), self(tasks, height - 1); });
    };
    CHECK_EQUAL(fw::scope(pool, [&](fw::spawner &tasks) { return search(tasks, 60), 7; }), 7);
    CHECK(visits >= 1000);

    auto no_result = [](fw::spawner &tasks) {
        tasks.cancel();
        return fw::scope([](fw::spawner &) { return 7; });
    };
    CHECK_STATUS(status_of([&] { fw::scope(pool, no_result); }), FW_STOPPED);
}

TEST(a_scope_that_skips_a_task_says_so) {
    fw::pool pool(1);
    gate running = {};
    fw_status status = FW_OK;
    auto body = [&](fw::spawner &tasks) {
        tasks.spawn([] { CHECK(false); });
        wait_at_gate(&running);
    };
    auto task = fw::submit(pool, [&] { status = status_of([&] { fw::scope(body); }); });
    await_at_least(&running.arrived, 1);
    CHECK(task.cancel());
    open_gate(&running);
    CHECK_STATUS(status_of([&] { task.get(); }), FW_CANCELLED);
    CHECK_STATUS(status, FW_STOPPED);
}
