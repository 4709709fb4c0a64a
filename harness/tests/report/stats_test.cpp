#include "stats/stats.hpp"

#include <gtest/gtest.h>

#include <cmath>
#include <functional>
#include <numeric>
#include <random>

namespace forkwise::stats {
namespace {

std::vector<double> one_to(std::size_t n) {
    std::vector<double> values(n);
    std::iota(values.rbegin(), values.rend(), 1.0);
    return values;
}

Estimate between(double low, double high) {
    return {std::sqrt(low * high), low, high, 10};
}

/// How slow the machine is at each moment; a round takes two moments, one for each arm.
using Weather = std::function<double(long moment)>;
const Weather drift = [](long moment) { return 1 + 0.01 * static_cast<double>(moment); };
const Weather steps = [](long moment) { return moment / 13 % 2 == 0 ? 1.0 : 1.8; };

/// Runs two arms in alternating order with 3% of noise, and returns head's time over base's.
Estimate simulate(const Weather &weather, double slowdown, long rounds, unsigned seed,
                  double alpha) {
    std::mt19937 random(seed);
    std::lognormal_distribution<double> noise(0, 0.03);
    Series base;
    Series head;
    for (long round = 0; round < rounds; ++round) {
        base.push_back({round, weather(2 * round + round % 2) * noise(random)});
        head.push_back({round, slowdown * weather(2 * round + 1 - round % 2) * noise(random)});
    }
    return estimate_ratio(head, base, alpha);
}

TEST(Median, IsTheMiddleValueOrTheMeanOfTwo) {
    EXPECT_EQ(median({5, 1, 900}), 5);
    EXPECT_EQ(median({4, 1, 900, 2}), 3);
    EXPECT_TRUE(std::isnan(median({})));
}

TEST(SignInterval, FiveRoundsCannotGive95PercentAndSixCan) {
    EXPECT_FALSE(estimate_median(one_to(0)).known());
    EXPECT_FALSE(estimate_median(one_to(1)).bounded());
    EXPECT_FALSE(estimate_median(one_to(5)).bounded());
    EXPECT_TRUE(estimate_median(one_to(6)).bounded());
    EXPECT_EQ(rounds_needed(default_alpha), 6U);
}

TEST(SignInterval, UsesTheRanksOfTheBinomialTable) {
    const std::pair<std::size_t, double> ranks[] = {{6, 1},  {8, 1},   {9, 2},    {12, 3},
                                                    {20, 6}, {30, 10}, {100, 40}, {1000, 469}};
    for (const auto &[n, rank] : ranks) {
        const Estimate estimate = estimate_median(one_to(n));
        EXPECT_EQ(estimate.low, rank) << n;
        EXPECT_EQ(estimate.high, static_cast<double>(n) + 1 - rank) << n;
    }
}

TEST(SignInterval, CoversTheTrueMedianOfASkewedDistribution) {
    std::mt19937 random(1);
    std::lognormal_distribution<double> skewed(0, 1);
    int covered = 0;
    for (int trial = 0; trial < 2000; ++trial) {
        std::vector<double> values(17); // exact coverage 95.1%
        for (double &value : values) value = skewed(random);
        const Estimate estimate = estimate_median(values);
        covered += estimate.low <= 1 && 1 <= estimate.high;
    }
    EXPECT_NEAR(covered, 1902, 35);
}

TEST(Correction, RaisesTheFloorOfRounds) {
    EXPECT_EQ(rounds_needed(corrected_alpha(default_alpha, 27)), 11U);
    EXPECT_EQ(rounds_needed(corrected_alpha(default_alpha, 300)), 14U);
    for (const double alpha : {0.05, 0.001, 0.05 / 27, 0.05 / 300}) {
        const std::size_t n = rounds_needed(alpha);
        EXPECT_TRUE(estimate_median(one_to(n), alpha).bounded());
        EXPECT_FALSE(estimate_median(one_to(n - 1), alpha).bounded());
    }
}

TEST(Ratio, PairsByRoundAndSkipsRoundsThatOneSideLacks) {
    const Estimate ratio =
        estimate_ratio({{3, 60}, {0, 2}, {1, 999}, {4, 0}}, {{0, 1}, {2, 5}, {3, 30}, {4, 1}});
    EXPECT_EQ(ratio.count, 2U);
    EXPECT_DOUBLE_EQ(ratio.value, 2);
    EXPECT_FALSE(estimate_ratio({{0, 1}}, {{1, 1}}).known());
}

TEST(Ratio, SwappingTheArmsInvertsIt) {
    const Series a = {{0, 1}, {1, 2}, {2, 3}, {3, 5}, {4, 8}, {5, 13}};
    const Series b = {{0, 2}, {1, 2}, {2, 1}, {3, 7}, {4, 3}, {5, 4}};
    const Estimate swapped = estimate_ratio(b, a);
    const Estimate inverted = estimate_ratio(a, b).inverse();
    EXPECT_NEAR(swapped.value, inverted.value, 1e-12);
    EXPECT_NEAR(swapped.low, inverted.low, 1e-12);
    EXPECT_NEAR(swapped.high, inverted.high, 1e-12);
}

TEST(Ratio, DriftAndStepsRaiseNoAlarmAndHideNoSlowdown) {
    for (const Weather &weather : {drift, steps}) {
        for (unsigned seed = 0; seed < 100; ++seed) {
            EXPECT_EQ(judge(simulate(weather, 1.0, 40, seed, 0.001), minimum_margin),
                      Verdict::equivalent);
            EXPECT_EQ(judge(simulate(weather, 1.2, 40, seed, 0.001), minimum_margin),
                      Verdict::slower);
        }
    }
}

TEST(Verdict, NeedsTheWholeIntervalOnOneSideOfTheMargin) {
    EXPECT_EQ(judge(between(0.5, 0.93), 0.07), Verdict::faster);
    EXPECT_EQ(judge(between(1.08, 3), 0.07), Verdict::slower);
    EXPECT_EQ(judge(between(0.94, 1.06), 0.07), Verdict::equivalent);
    EXPECT_EQ(judge(between(1.02, 1.5), 0.07), Verdict::inconclusive);
    EXPECT_EQ(judge(between(0.9, 1.0), 0.07), Verdict::inconclusive);
}

TEST(Verdict, MissingDataIsNeverAWinOrATie) {
    EXPECT_EQ(judge(estimate_ratio({}, {{0, 1}}), 0.07), Verdict::inconclusive);
    EXPECT_EQ(judge(estimate_ratio({{0, 1}}, {{0, 100}}), 0.07), Verdict::inconclusive);
}

TEST(Margin, IsSevenPercentOrTheResolutionIfLarger) {
    EXPECT_EQ(margin_for(resolution({})), 0.07);
    EXPECT_EQ(margin_for(resolution({between(0.99, 1.02)})), 0.07);
    EXPECT_DOUBLE_EQ(margin_for(resolution({between(0.8, 1.1)})), 0.25);
    EXPECT_NEAR(*resolution({between(1, 1.02), between(1, 1.1), between(1, 2)}), 0.1, 1e-12);
    EXPECT_FALSE(resolution({estimate_median(one_to(3))}));
}

TEST(GeometricMean, TreatsAGainAndTheSameLossAsCancelling) {
    EXPECT_DOUBLE_EQ(geometric_mean({4, 0.25}), 1);
    EXPECT_DOUBLE_EQ(geometric_mean({2, 8}), 4);
    EXPECT_TRUE(std::isnan(geometric_mean({})));
}

} // namespace
} // namespace forkwise::stats
