#include "support.hpp"

#include <algorithm>
#include <cmath>
#include <deque>
#include <memory>
#include <random>
#include <stdexcept>
#include <string>
#include <vector>

namespace {

constexpr size_t long_count = 40000 / SLOWDOWN;

template <class Container, class Make>
Container random_items(size_t count, Make make) {
    std::minstd_rand random(count);
    Container items;
    while (items.size() < count) items.push_back(make(static_cast<int>(random() % count) - 5));
    return items;
}

template <class Container, class Make, class Less = std::less<>>
void check_against_std_sort(fw_pool *pool, Make make, Less less = {}) {
    for (size_t count : {size_t{0}, size_t{1}, size_t{13}, size_t{500}, long_count}) {
        Container items = random_items<Container>(count, make), expected = items;
        std::sort(expected.begin(), expected.end(), less);
        fw::sort(pool, items.begin(), items.end(), less);
        CHECK(items == expected);
        fw::sort(pool, items.rbegin(), items.rend(), less);
        CHECK(std::equal(items.rbegin(), items.rend(), expected.begin()));
    }
}

using boxes = std::vector<std::unique_ptr<int>>;

boxes random_boxes(size_t count) {
    return random_items<boxes>(count, [](int value) { return std::make_unique<int>(value); });
}

long sum_of(const boxes &items) {
    long sum = 0;
    for (const auto &item : items) sum += *item;
    return sum;
}

} // namespace

TEST(a_sort_agrees_with_std_sort) {
    fw::pool pool(3);
    check_against_std_sort<std::deque<double>>(pool, [](int n) { return n; }, std::greater<>());
    check_against_std_sort<std::vector<std::pair<short, long>>>(
        pool, [](int n) { return std::pair<short, long>(static_cast<short>(n % 7), -n); });
    check_against_std_sort<std::vector<std::string>>(
        pool, [](int n) { return std::to_string(n) + std::string(n & 31, '.'); });
}

TEST(a_sort_uses_the_default_pool_and_survives_nans) {
    auto items = random_items<std::vector<float>>(
        long_count, [](int n) { return n % 3 ? static_cast<float>(n) : NAN; });
    auto is_nan = [](float item) { return std::isnan(item); };
    auto nans = std::count_if(items.begin(), items.end(), is_nan);
    fw::sort(items.begin(), items.end());
    CHECK_EQUAL(std::count_if(items.begin(), items.end(), is_nan), nans);
    std::erase_if(items, is_nan);
    fw::sort(items.begin(), items.end());
    CHECK(std::is_sorted(items.begin(), items.end()));
    CHECK_OK(fw_default_pool_destroy());
}

SCHEDULER_TEST(an_exception_ends_a_sort_and_loses_no_element) {
    fw::pool pool = two_threads(options);
    for (long allowed = 0;; allowed = 3 * allowed + 1) {
        boxes items = random_boxes(long_count);
        const long sum = sum_of(items);
        std::atomic<long> comparisons = 0;
        auto less = [&](const auto &left, const auto &right) {
            if (comparisons++ >= allowed) throw std::out_of_range("comparisons");
            return *left < *right;
        };
        try {
            fw::sort(pool, items.begin(), items.end(), less);
            CHECK(comparisons <= allowed);
            CHECK(std::is_sorted(items.begin(), items.end(),
                                 [](auto &left, auto &right) { return *left < *right; }));
            return;
        } catch (const std::out_of_range &) {
            CHECK_EQUAL(sum_of(items), sum);
        }
    }
}

TEST(a_sort_throws_its_status) {
    fw::pool pool(1);
    std::vector<float> items = {2, 1};
    CHECK_STATUS(status_of([&] { fw::sort(pool, items.end(), items.begin()); }), FW_BAD_RANGE);
    CHECK_OK(fw_pool_shutdown(pool));
    CHECK_STATUS(status_of([&] { fw::sort(pool, items.begin(), items.end()); }), FW_SHUT_DOWN);
}
