#include "support.hpp"

#include <array>
#include <climits>
#include <deque>
#include <functional>
#include <memory>
#include <string>
#include <vector>

namespace {

template <class First, class Last>
std::vector<long long> indices_of(fw_pool *pool, First first, Last last) {
    using list = std::vector<long long>;
    auto append = [](list &left, auto index) { left.push_back(static_cast<long long>(index)); };
    auto concatenate = [](list left, const list &right) {
        left.insert(left.end(), right.begin(), right.end());
        return left;
    };
    return fw::parallel_reduce(pool, first, last, list(), append, concatenate, fw::grain{1});
}

} // namespace

POOL_TEST(parallel_for_visits_each_index_once) {
    fw::pool pool(options);
    std::vector<int> visits(20000);
    fw::parallel_for(pool, -15000, 5000, [&](int i) { visits[i + 15000]++; });
    fw::parallel_for(pool, 0, visits.size(), [&](auto i) { visits[i]++; });
    auto ranges = [&](int begin, int end) {
        CHECK(begin < end && end - begin <= 7);
        while (begin < end) visits[begin++]++;
    };
    fw::parallel_for(pool, 0, 20000, ranges, fw::grain{7});
    CHECK(visits == std::vector(20000, 3));
}

TEST(a_range_may_be_empty_or_reach_the_ends_of_its_type) {
    using list = std::vector<long long>;
    fw::pool pool(2);
    CHECK(indices_of(pool, 3, 3).empty() && indices_of(pool, 3, -3).empty());
    CHECK(indices_of(pool, size_t{0}, -1).empty());
    CHECK((indices_of(pool, LLONG_MIN, LLONG_MIN + 2) == list{LLONG_MIN, LLONG_MIN + 1}));
    CHECK((indices_of(pool, INT_MAX - 2, INT_MAX) == list{INT_MAX - 2, INT_MAX - 1}));
    CHECK_EQUAL(indices_of(pool, int8_t{-128}, int8_t{127}).size(), 255);
    CHECK_STATUS(status_of([&] { indices_of(pool, -1, size_t{1}); }), FW_BAD_RANGE);

    auto count = [](uint64_t &total, int begin, int end) { total += int64_t{end} - begin; };
    CHECK_EQUAL(fw::parallel_reduce(pool, INT_MIN, INT_MAX, uint64_t{0}, count, std::plus<>()),
                UINT_MAX);
}

POOL_TEST(loops_nest_with_joins) {
    fw::pool pool(options);
    auto row = [](long &total, int) {
        total +=
            fw::parallel_reduce(0, 20, 0L, [](long &sum, int) { sum += fib(8); }, std::plus<>());
    };
    auto rows = [&] { return fw::parallel_reduce(0, 50, 0L, row, std::plus<>()); };
    CHECK((fw::join(pool, rows, rows) == std::pair(21000L, 21000L)));
}

POOL_TEST(a_reduction_keeps_the_order) {
    fw::pool pool(options);
    auto append = [](std::string &text, int i) { text += static_cast<char>('a' + i % 26); };
    std::string expected;
    for (int i = 0; i < 50000; i++) append(expected, i);
    for (size_t grain : {0, 5})
        CHECK(fw::parallel_reduce(pool, 0, 50000, std::string(), append, std::plus<>(),
                                  fw::grain{grain}) == expected);
}

POOL_TEST(a_total_may_be_large_or_move_only) {
    fw::pool pool(options);
    using bins = std::array<long, 4096>;
    auto merge = [](bins left, const bins &right) {
        for (size_t i = 0; i < left.size(); i++) left[i] += right[i];
        return left;
    };
    auto count = [](bins &total, int i) { total[i % 4096]++; };
    for (long bin : fw::parallel_reduce(pool, 0, 4096 * 9, bins(), count, merge))
        CHECK_EQUAL(bin, 9);

    using owned = std::unique_ptr<long>;
    const owned sum = fw::parallel_reduce(
        pool, 0, 1000, [] { return std::make_unique<long>(); },
        [](owned &total, int i) { *total += i; },
        [](owned left, owned right) { return *left += *right, std::move(left); }, fw::grain{10});
    CHECK_EQUAL(*sum, 499500);
}

POOL_TEST(a_grain_makes_floating_point_sums_repeat) {
    auto sum_on = [](fw_pool *pool) {
        auto add = [](float &sum, int i) { sum += 1.0F / static_cast<float>(i); };
        return fw::parallel_reduce(pool, 1, 100000, 0.0F, add, std::plus<>(), fw::grain{100});
    };
    CHECK(sum_on(fw::pool(options)) == sum_on(fw::pool(1)));
}

POOL_TEST(an_exception_ends_a_loop) {
    fw::pool pool(options);
    std::atomic<long> visits = 0;
    auto body = [&](long) {
        const long earlier = visits++;
        if (earlier == 1000) throw failure{1};
        if (earlier > 1000) await_stop();
    };
    CHECK_EQUAL(failure_of([&] { fw::parallel_for(pool, 0, 1L << 16, body, fw::grain{1}); }), 1);
    CHECK(visits <= 1001 + options.threads);
    check_usable(pool);
}

POOL_TEST(an_exception_in_a_reduction_leaks_no_total) {
    fw::pool pool(options);
    auto fold = [](counted &, int i) { i == 700 ? throw failure{1} : void(); };
    auto keep = [](const counted &left, const counted &) { return left; };
    auto refuse = [](const counted &, const counted &) -> counted { throw failure{2}; };
    auto reduce = [&](int last, auto combine) {
        return failure_of(
            [&] { fw::parallel_reduce(pool, 0, last, counted(), fold, combine, fw::grain{9}); });
    };
    CHECK_EQUAL(reduce(1000, keep), 1);
    CHECK_EQUAL(reduce(500, refuse), 2);
    CHECK_EQUAL(counted::alive, 0);
}

POOL_TEST(a_stop_from_outside_ends_a_loop) {
    fw::pool pool(options);
    auto endless = [&](fw::spawner &tasks) {
        fw::parallel_for(0L, LONG_MAX, [&](long, long) { tasks.cancel(), await_stop(); });
        check_failed(__FILE__, __LINE__, "the loop did not throw");
    };
    fw::scope(pool, endless);
}

POOL_TEST(bounds_may_be_iterators) {
    fw::pool pool(options);
    std::deque<int> values(5000);
    fw::parallel_for(pool, values.begin(), values.end(), [](auto at) { ++*at; });
    fw::parallel_for(pool, values.end(), values.begin(), [](auto at) { ++*at; });
    CHECK(values == std::deque(5000, 1));

    const int digits[] = {1, 2, 3};
    auto append = [](std::string &text, const int *at) { text += std::to_string(*at); };
    CHECK(fw::parallel_reduce(pool, digits, digits + 3, std::string(), append, std::plus<>()) ==
          "123");
}

POOL_TEST(tiles_visit_each_pair_once) {
    fw::pool pool(options);
    std::vector<int> visits(300UL * 200);
    auto visit = [&](int row, size_t column) { visits[(row + 100) * 200L + column]++; };
    fw::parallel_for_tiles(pool, -100, 200, 0, size_t{200}, visit);
    auto tiles = [&](int top, int bottom, int left, int right) {
        CHECK(bottom - top <= 7 && right - left <= 3);
        for (int row = top; row < bottom; row++)
            for (int column = left; column < right; column++) visit(row, column);
    };
    fw::parallel_for_tiles(pool, -100, 200, 0, 200, tiles, fw::tile{7, 3});
    fw::parallel_for_tiles(pool, -100, 200, 5, 0, visit);
    CHECK(visits == std::vector(visits.size(), 2));
}

POOL_TEST(an_exception_ends_tiles) {
    fw::pool pool(options);
    std::atomic<long> visits = 0;
    auto body = [&](int, int, int, int) {
        const long earlier = visits++;
        if (earlier == 100) throw failure{1};
        if (earlier > 100) await_stop();
    };
    CHECK_EQUAL(failure_of([&] { fw::parallel_for_tiles(pool, 0, INT_MAX, 0, INT_MAX, body); }), 1);
    CHECK(visits <= 101 + options.threads);
}

POOL_TEST(a_find_ends_its_loop) {
    fw::pool pool(options);
    auto is_wanted = [](long i) { return i % 100000 == 99999; };
    const std::optional<long> found = fw::parallel_find_any(pool, -5L, LONG_MAX, is_wanted);
    CHECK(found && is_wanted(*found));
    CHECK(fw::parallel_find_any(pool, -5L, 100000L, is_wanted) == 99999);
    CHECK(!fw::parallel_find_any(pool, -5L, 99999L, is_wanted));
    auto refuse = [](int i) { return i == 500 ? throw failure{1} : false; };
    CHECK_EQUAL(failure_of([&] { fw::parallel_find_any(pool, 0, 1000, refuse); }), 1);
}

POOL_TEST(a_scan_gives_each_index_all_before_it) {
    fw::pool pool(options);
    std::vector<long> sums(1000000 / SLOWDOWN);
    const long count = std::ssize(sums);
    auto add = [](long &sum, long i) { sum += i; };
    auto write = [&](long &sum, long i) { sums[i] += sum += i; };
    CHECK_EQUAL(fw::parallel_scan(pool, 0, count, 0L, add, std::plus<>(), write),
                count * (count - 1) / 2);
    for (long i = 0; i < count; i++) CHECK_EQUAL(sums[i], i * (i + 1) / 2);
}

// The first index waits until another thread has folded a later one, so there is a second pass.
SCHEDULER_TEST(a_shared_scan_copies_its_totals) {
    const fw::pool pool = two_threads(options);
    std::vector<std::string> prefixes(26);
    std::atomic<int> folds = 0;
    auto append = [](std::string &text, int i) { text.append(20, static_cast<char>('a' + i)); };
    auto fold = [&](std::string &text, int i) { append(text, i), folds++; };
    auto write = [&](std::string &text, int i) {
        if (i == 0) await_at_least(&folds, 1);
        prefixes[i] = text;
        append(text, i);
    };
    const std::string all =
        fw::parallel_scan(pool, 0, 26, std::string(), fold, std::plus<>(), write);
    std::string expected;
    for (int i = 0; i < 26; append(expected, i++)) CHECK(prefixes[i] == expected);
    CHECK(all == expected);
}

POOL_TEST(an_exception_in_a_scan_leaks_no_total) {
    fw::pool pool(options);
    auto fold = [](counted &, int) {};
    auto keep = [](const counted &left, const counted &) { return left; };
    auto write = [](counted &, int i) { i == 70000 ? throw failure{1} : void(); };
    CHECK_EQUAL(
        failure_of([&] { fw::parallel_scan(pool, 0, 100000, counted(), fold, keep, write); }), 1);
    CHECK_EQUAL(counted::alive, 0);
    check_usable(pool);
}

POOL_TEST(a_named_body_is_not_copied) {
    fw::pool pool(options);
    struct {
        int squares[8] = {};
        void operator()(int i) { squares[i] = i * i; }
    } body;
    fw::parallel_for(pool, 0, 8, body);
    CHECK_EQUAL(body.squares[7], 49);

    int seen = 0;
    fw::parallel_for(pool, 0, 1, [&seen, owned = std::make_unique<int>(7)](int) { seen = *owned; });
    CHECK_EQUAL(seen, 7);
}
