#include "support.hpp"

#include <memory>
#include <vector>

using namespace std::chrono_literals;

POOL_TEST(submit_moves_the_function_in_and_the_result_out) {
    fw::pool pool(options);
    fw::future<std::unique_ptr<long>> future =
        fw::submit(pool, [owned = std::make_unique<long>(), kept = counted()]() mutable {
            *owned = fib(15);
            return std::move(owned);
        });
    CHECK_EQUAL(*future.get(), 610);
    CHECK_EQUAL(counted::alive, 0);
    CHECK_STATUS(status_of([&] { future.get(); }), FW_NULL_ARGUMENT);
}

POOL_TEST(get_rethrows_the_tasks_exception) {
    fw::pool pool(options);
    fw::future<void> future = fw::submit(pool, [] { throw failure{3}; });
    CHECK_STATUS(fw_future_get(future, nullptr, FW_FOREVER), FW_FAILED);
    CHECK_EQUAL(failure_of([&] { future.get(); }), 3);
    check_usable(pool);
}

TEST(a_dropped_future_lets_its_task_go_on_and_reports_its_exception) {
    atomic_int reports = 0;
    fw_pool_options options = fw_fixed_preset(1);
    options.context = &reports;
    options.on_error = [](void *count, int) { increment(count); };
    gate held = {};
    {
        fw::pool pool(options);
        fw::submit(pool, [&] { return wait_at_gate(&held), counted(); });
        fw::submit(pool, [] { throw counted(); });
        open_gate(&held);
    }
    CHECK_EQUAL(reports, 1);
    CHECK_EQUAL(counted::alive, 0);
}

TEST(a_future_times_out_and_is_cancelled) {
    fw::pool pool(fw_fixed_preset(1));
    gate held = {};
    auto running = fw::submit(pool, [&] { wait_at_gate(&held); });
    auto queued = fw::submit(pool, [kept = counted()] { CHECK(false); });
    CHECK(!queued.wait_for(1ms) && !queued.wait_for(std::chrono::hours::min()));
    CHECK(queued.cancel());
    open_gate(&held);
    CHECK(running.wait_for(std::chrono::hours::max()) && queued.wait_for(1h));
    CHECK(!running.cancel());
    CHECK_STATUS(status_of([&] { queued.get(); }), FW_CANCELLED);
    CHECK_EQUAL(counted::alive, 0);
}

TEST(a_refused_submission_throws_and_keeps_nothing) {
    fw::pool pool(1);
    CHECK_OK(fw_pool_shutdown(pool));
    CHECK_STATUS(status_of([&] { fw::submit(pool, [kept = counted()] {}); }), FW_SHUT_DOWN);
    CHECK_EQUAL(counted::alive, 0);
}

TEST(submit_passes_the_priority_on) {
    std::vector<int> order;
    gate held = {};
    {
        fw::pool pool(fw_scheduled_preset(1));
        fw::submit(pool, [&] { wait_at_gate(&held); });
        await_at_least(&held.arrived, 1);
        for (int priority : {1, 3, 2})
            fw::submit(pool, [&order, priority] { order.push_back(priority); }, priority);
        open_gate(&held);
    }
    CHECK((order == std::vector{3, 2, 1}));
}

TEST(a_task_that_its_submitter_runs_forks_in_its_own_pool) {
    fw_pool_options options = fw_fixed_preset(1);
    options.capacity = 1;
    options.when_full = FW_CALLER_RUNS;
    fw::pool full(options), other(2);
    gate held = {};
    fw::submit(full, [&] { wait_at_gate(&held); });
    await_at_least(&held.arrived, 1);
    fw::submit(full, [] {});
    fw::scope(other, [&](fw::spawner &) {
        auto pools =
            fw::submit(full, [] { return fw::join(fw_current_pool, [] { return fib(12); }); });
        CHECK((pools.get() == std::pair<fw_pool *, long>(full, 144)));
    });
    open_gate(&held);
    CHECK_OK(fw_pool_wait_idle(full, FW_FOREVER));
}
