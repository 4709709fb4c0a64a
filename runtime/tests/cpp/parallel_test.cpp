#include "support.hpp"

#include <array>
#include <climits>
#include <functional>
#include <memory>
#include <string>
#include <vector>

namespace {

template <class First, class Last>
std::vector<long long> indices_of(fw_pool *pool, First first, Last last) {
    using list = std::vector<long long>;
    auto append = [](list &left, auto index) { left.push_back(static_cast<long long>(index)); };
    auto concatenate = [](list left, const list &right) { return left.append_range(right), left; };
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
    auto keep = [](counted left, const counted &) { return left; };
    auto refuse = [](const counted &, const counted &) -> counted { throw failure{2}; };
    auto reduce = [&](int last, auto combine) {
        return failure_of(
            [&] { fw::parallel_reduce(pool, 0, last, counted(), fold, combine, fw::grain{9}); });
    };
    CHECK_EQUAL(reduce(1000, keep), 1);
    CHECK_EQUAL(reduce(500, refuse), 2);
    CHECK_EQUAL(counted::alive, 0);
}
