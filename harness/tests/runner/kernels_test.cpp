#include "runner/trial.hpp"

extern "C" {
#include "support/sorting.h"
#include "support/submitting.h"
#include "support/summing.h"
#include "support/tally.h"
#include "support/totals.h"
}

#include <gmock/gmock.h>

#include <algorithm>
#include <numeric>

namespace forkwise::runner {
namespace {

using Keys = std::vector<uint64_t>;

Keys random_keys(size_t count, uint64_t kinds, uint64_t seed) {
    Keys keys(count);
    for (uint64_t &key : keys) key = UINT64_MAX - fw_random(&seed) % kinds;
    return keys;
}

Keys sorted(Keys keys) {
    ranges::sort(keys);
    return keys;
}

TEST(Sorting, AgreesWithTheStandardLibrary) {
    for (uint64_t kinds : {uint64_t{1}, uint64_t{3}, uint64_t{50}, UINT64_MAX})
        for (size_t count = 1; count < 300; count += 1 + count / 8) {
            Keys keys = random_keys(count, kinds, count), wanted = sorted(keys);
            sort_keys(keys.data(), count);
            ASSERT_EQ(keys, wanted);
        }
}

TEST(Sorting, MergesRunsOfAnyLengths) {
    for (size_t split = 0; split <= 40; split++)
        for (uint64_t kinds : {2, 1000}) {
            Keys keys = random_keys(40, kinds, split), merged(40);
            uint64_t *first = keys.data();
            std::sort(first, first + split);
            std::sort(first + split, first + 40);
            merge_keys(merged.data(), first, split, first + split, 40 - split);
            ASSERT_EQ(merged, sorted(keys));
        }
}

size_t keys_partitioned(uint64_t *keys, size_t count) {
    if (count < 2) return 0;
    key_split split = partition_keys(keys, count);
    return count + keys_partitioned(keys, split.low_end) +
           keys_partitioned(keys + split.high_begin, count - split.high_begin);
}

TEST(Sorting, StaysNLogNOnRegularInputs) {
    constexpr size_t log_count = 15, count = size_t{1} << log_count;
    using Pattern = size_t (*)(size_t);
    const Pattern patterns[] = {[](size_t i) { return i; }, [](size_t i) { return count - i; },
                                [](size_t) { return size_t{5}; }, [](size_t i) { return i % 7; },
                                [](size_t i) { return std::min(i, count - i); }};
    for (Pattern pattern : patterns) {
        Keys keys(count);
        for (size_t i = 0; i < count; i++) keys[i] = pattern(i);
        EXPECT_LT(keys_partitioned(keys.data(), count), 2 * count * log_count);
    }
}

TEST(Sorting, TheCheckSeesDisorderAndALostKey) {
    fw_workload sort{};
    sort.size.usual = 100;
    sort.setup = setup_keys;
    Trial trial(sort, {});
    restore_keys(&trial);
    EXPECT_STREQ(check_keys(&trial), "the keys are not in order");
    sort_all_keys(&trial);
    EXPECT_EQ(check_keys(&trial), nullptr);
    uint64_t *keys = static_cast<sort_state *>(trial.state)->keys;
    keys[1] = keys[0];
    EXPECT_STREQ(check_keys(&trial), "keys were lost or doubled");
}

int64_t leaves_by_recursion(int64_t count, int64_t threshold) {
    if (count <= threshold) return 1;
    return leaves_by_recursion(count / 2, threshold) +
           leaves_by_recursion(count - count / 2, threshold);
}

TEST(Leaves, AreThoseOfTheRecursion) {
    for (int64_t count = 1; count < 200; count++)
        for (int64_t threshold = 1; threshold < 20; threshold++)
            ASSERT_EQ(leaves_of_halving(count, threshold), leaves_by_recursion(count, threshold));
}

TEST(Tally, SeesATaskThatRanInPlaceOfAnother) {
    auto verdict = [](const Keys &numbers) {
        tally_open(3, 1);
        for (uint64_t number : numbers) tally_task(number);
        tally_wait();
        return tally_check(nullptr);
    };
    EXPECT_EQ(verdict({2, 0, 1}), nullptr);
    EXPECT_STREQ(verdict({2, 2, 0}), "a task was lost or ran twice");
}

TEST(Totals, SeeAnIndexThatOneEarlyRunSkipped) {
    static const auto add_to = [](fw_trial *trial, size_t count) {
        uint32_t *values = next_run(trial)->values;
        for (size_t i = 0; i < count; i++) values[i] += 3;
    };
    Trial trial(fw_workload{}, {});
    setup_totals(&trial, 10, [](fw_trial *first) { add_to(first, 10); });
    add_to(&trial, 10);
    check_totals(&trial);
    EXPECT_TRUE(trial.is_right());
    add_to(&trial, 9);
    add_to(&trial, 10);
    check_totals(&trial);
    EXPECT_FALSE(trial.is_right());
}

TEST(Waits, AreReportedByNearestRank) {
    Trial trial(fw_workload{}, {});
    std::vector<int64_t> waits(2000);
    std::iota(waits.rbegin(), waits.rend(), 1);
    report_waits(&trial, waits.data(), waits.size());
    EXPECT_EQ(
        trial.counters,
        (Counters{{"p50_ns", 1000}, {"p99_ns", 1980}, {"p999_ns", 1998}, {"max_wait_ns", 2000}}));
}

} // namespace
} // namespace forkwise::runner
