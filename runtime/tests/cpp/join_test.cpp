#include "support.hpp"

#include <array>
#include <memory>
#include <string>

namespace {

/// Runs the function where a join is not the outermost one.
template <class Function>
void nested(fw_pool *pool, Function &&function) {
    fw::join(pool, function, [] {});
}

int one() {
    return 1;
}

template <std::size_t Size>
struct alignas(Size > 64 ? 64 : 8) move_only {
    std::unique_ptr<long> sum;
    std::array<char, Size> padding;
};

template <class Result>
Result sum_below(long begin, long end) {
    if (end - begin == 1) return {std::make_unique<long>(begin), {}};
    const long middle = begin + (end - begin) / 2;
    auto [left, right] = fw::join([&] { return sum_below<Result>(begin, middle); },
                                  [&] { return sum_below<Result>(middle, end); });
    *left.sum += *right.sum;
    return std::move(left);
}

/// Leaves that are multiples of `period` throw, and nodes at `catching` count that as nothing.
long count_leaves(int height, int first, int period, int catching) {
    const counted local;
    if (height == 0) return first % period == period - 1 ? throw failure{first} : 1;
    auto half = [&](int offset) {
        return count_leaves(height - 1, first + offset, period, catching);
    };
    try {
        auto [left, right] =
            fw::join([&] { return std::pair(half(0), counted()); },
                     [&] { return std::pair(half(1 << (height - 1)), counted()); });
        return left.first + right.first;
    } catch (const failure &) {
        if (height != catching) throw;
        return 0;
    }
}

long mixed(int n);

// NOLINTNEXTLINE(bugprone-exception-escape): nothing stops this run
FW_TASK(long, c_half, (int, n)) {
    if (n < 2) return n;
    FW_HANDLE(c_half) left;
    FW_FORK(left, c_half, n - 1);
    const long right = mixed(n - 2);
    return FW_JOIN(left, c_half) + right;
}

long mixed(int n) {
    if (n < 2) return n;
    auto through_c = [&] {
        long value = 0;
        CHECK_OK(FW_RUN(fw::current_pool(), &value, c_half, n - 1));
        return value;
    };
    auto [a, b] = fw::join(through_c, [&] { return mixed(n - 2); });
    return a + b;
}

long alternating(fw_pool *here, fw_pool *other, int n) {
    CHECK(fw_current_pool() == here);
    if (n < 2) return n;
    auto [a, b] = fw::join(
        [&] { return alternating(here, other, n - 1); },
        [&] {
            return fw::join(other, [&] { return alternating(other, here, n - 2); }, [] {}).first;
        });
    return a + b;
}

void endless(int depth, atomic_int *leaves) {
    if (depth == 0) return increment(leaves);
    auto half = [&] { endless(depth - 1, leaves); };
    fw::join(half, half);
}

} // namespace

POOL_TEST(join_returns_both_results) {
    fw::pool pool(options);
    for (int round = 0; round < 20 / SLOWDOWN; round++)
        CHECK((fw::join(
                   pool, [] { return fib(22); }, [] { return fib(21); }) ==
               std::pair(17711L, 10946L)));
}

TEST(join_uses_the_default_pool_unless_given_one) {
    fw_pool *usual = nullptr;
    CHECK_OK(fw_default_pool(&usual));
    CHECK(fw::join(fw_current_pool, fw_current_pool) == std::pair(usual, usual));
    fw::pool pool(2);
    nested(pool, [&] { CHECK(fw::join(one, fw_current_pool).second == pool); });
    CHECK_OK(fw_default_pool_destroy());
}

TEST(join_takes_any_function) {
    fw::pool pool(1);
    nested(pool, [] {
        auto counter = [count = 0]() mutable { return ++count; };
        CHECK((fw::join(one, counter) == std::pair(1, 1)));
        CHECK_EQUAL(counter(), 2);
        auto [none, text] =
            fw::join([] {}, [owned = std::make_unique<std::string>("text")] { return *owned; });
        static_assert(std::is_same_v<decltype(none), fw::nothing>);
        CHECK(text == "text");
        CHECK_EQUAL(fw::join(&one, [large = std::array<int, 99>{7}] { return large[0]; }).second,
                    7);
    });
}

POOL_TEST(join_moves_results_of_any_size) {
    fw::pool pool(options);
    nested(pool, [] {
        CHECK_EQUAL(*sum_below<move_only<8>>(0, 2000).sum, 1999000);
        CHECK_EQUAL(*sum_below<move_only<4096>>(0, 2000).sum, 1999000);
    });
}

SCHEDULER_TEST(join_allocates_nothing) {
    options.threads = 1;
    fw::pool pool(options);
    const long before = allocations();
    nested(pool, [] { CHECK_EQUAL(fib(15), 610); });
    CHECK_EQUAL(allocations(), before);
}

POOL_TEST(join_goes_on_when_the_records_run_out) {
    options.max_forks = 3;
    fw::pool pool(options);
    nested(pool, [] {
        CHECK_EQUAL(fib(18), 2584);
        CHECK_EQUAL(mixed(12), 144);
        CHECK_EQUAL(*sum_below<move_only<8>>(0, 500).sum, 124750);
        CHECK_EQUAL(count_leaves(8, 0, 32, 4), 128);
    });
}

POOL_TEST(join_nests_with_c_tasks) {
    fw::pool pool(options);
    for (int round = 0; round < 5; round++) nested(pool, [] { CHECK_EQUAL(mixed(18), 2584); });
}

POOL_TEST(join_passes_between_pools) {
    fw::pool here(options), other(options);
    nested(here, [&] { CHECK_EQUAL(alternating(here, other, 10), 55); });
}

POOL_TEST(an_exception_reaches_the_nearest_handler) {
    fw::pool pool(options);
    for (int round = 0; round < 10 / SLOWDOWN; round++) {
        nested(pool, [] { CHECK_EQUAL(count_leaves(12, 0, 64, 4), 3 * 1024); });
        CHECK_EQUAL(failure_of([&] { nested(pool, [] { count_leaves(12, 0, 3000, -1); }); }), 2999);
        CHECK_EQUAL(counted::alive, 0);
    }
    check_usable(pool);
}

SCHEDULER_TEST(an_exception_keeps_the_second_function_from_starting) {
    options.threads = 1;
    options.borrow_seats = FW_OFF; // or the second run could start beside the worker
    fw::pool pool(options);
    auto fail = [] { fw::join([] { throw failure{1}; }, [] { CHECK(false); }); };
    CHECK_EQUAL(failure_of([&] { fw::submit(pool, fail).get(); }), 1);
    CHECK_EQUAL(failure_of([&] { nested(pool, fail); }), 1);
}

SCHEDULER_TEST(an_exception_stops_a_running_second_function) {
    fw::pool pool = two_threads(options);
    nested(pool, [] {
        atomic_int started = 0;
        auto fail = [&] {
            await_at_least(&started, 1);
            throw failure{1};
        };
        auto wait = [&] {
            increment(&started);
            await_stop();
            throw failure{2};
        };
        CHECK_EQUAL(failure_of([&] { fw::join(fail, wait); }), 1);
        CHECK(!fw_stop_requested());
    });
    check_usable(pool);
}

SCHEDULER_TEST(an_exception_stops_the_first_function_of_an_outermost_join) {
    fw::pool pool = two_threads(options);
    CHECK_EQUAL(failure_of([&] { fw::join(pool, await_stop, [] { throw failure{2}; }); }), 2);
    check_usable(pool);
}

SCHEDULER_TEST(a_stopped_recursion_ends_without_polling) {
    fw::pool pool = two_threads(options);
    atomic_int leaves = 0;
    auto fail = [&] {
        await_at_least(&leaves, 1);
        throw failure{1};
    };
    CHECK_EQUAL(failure_of([&] { fw::join(pool, fail, [&] { endless(60, &leaves); }); }), 1);
    check_usable(pool);
}

TEST(a_refusal_is_thrown_with_its_status) {
    CHECK_STATUS(status_of([] { fw::pool pool(-5); }), FW_BAD_THREADS);
    CHECK_STATUS(status_of([] { fw::join(nullptr, one, one); }), FW_NULL_ARGUMENT);
    fw::pool pool(1);
    CHECK_OK(fw_pool_shutdown(pool));
    CHECK_STATUS(status_of([&] { fw::join(pool, one, one); }), FW_SHUT_DOWN);
    CHECK(std::string(fw::error(FW_SHUT_DOWN).what()) == "the pool is shut down");
}
