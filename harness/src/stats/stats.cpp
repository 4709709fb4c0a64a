#include "stats/stats.hpp"

#include <boost/math/distributions/binomial.hpp>

#include <algorithm>
#include <cmath>
#include <limits>
#include <map>

namespace forkwise::stats {
namespace {

constexpr double unknown = std::numeric_limits<double>::quiet_NaN();

/// The largest k for which the k-th smallest and k-th largest of n values enclose the true median
/// with probability 1 - alpha or more; 0 if even the extremes do not.
std::size_t interval_rank(std::size_t n, double alpha) {
    const boost::math::binomial coin_flips(static_cast<double>(n), 0.5);
    std::size_t holds = 0;
    std::size_t fails = n / 2 + 1;
    while (fails - holds > 1) {
        const std::size_t k = (holds + fails) / 2;
        const double miss = 2 * cdf(coin_flips, static_cast<double>(k - 1));
        (miss <= alpha ? holds : fails) = k;
    }
    return holds;
}

/// A large run asks for the same few ranks hundreds of thousands of times.
std::size_t remembered_rank(std::size_t n, double alpha) {
    static thread_local std::map<std::pair<std::size_t, double>, std::size_t> ranks;
    const auto [entry, is_new] = ranks.try_emplace({n, alpha});
    if (is_new) entry->second = interval_rank(n, alpha);
    return entry->second;
}

double middle_of_sorted(const std::vector<double> &sorted) {
    if (sorted.empty()) return unknown;
    return (sorted[(sorted.size() - 1) / 2] + sorted[sorted.size() / 2]) / 2;
}

void sort_by_round(Series &series) {
    const auto earlier = [](const Observation &a, const Observation &b) {
        return a.round < b.round;
    };
    if (!std::is_sorted(series.begin(), series.end(), earlier))
        std::stable_sort(series.begin(), series.end(), earlier);
}

} // namespace

bool Estimate::bounded() const {
    return !std::isnan(low) && !std::isnan(high);
}

Estimate exactly(double value) {
    return {value, unknown, unknown, 1};
}

double median(std::vector<double> values) {
    std::sort(values.begin(), values.end());
    return middle_of_sorted(values);
}

Estimate estimate_median(std::vector<double> values, double alpha) {
    std::sort(values.begin(), values.end());
    const std::size_t n = values.size();
    const std::size_t rank = remembered_rank(n, alpha);
    if (rank == 0) return {middle_of_sorted(values), unknown, unknown, n};
    return {middle_of_sorted(values), values[rank - 1], values[n - rank], n};
}

Estimate estimate_median(const Series &series, double alpha) {
    std::vector<double> values;
    values.reserve(series.size());
    for (const Observation &observation : series) values.push_back(observation.value);
    return estimate_median(std::move(values), alpha);
}

Estimate estimate_ratio(Series numerator, Series denominator, double alpha) {
    sort_by_round(numerator);
    sort_by_round(denominator);
    std::vector<double> logs;
    logs.reserve(numerator.size());
    auto top = numerator.begin();
    auto bottom = denominator.begin();
    while (top != numerator.end() && bottom != denominator.end()) {
        const long top_round = top->round;
        const long bottom_round = bottom->round;
        if (top_round == bottom_round && top->value > 0 && bottom->value > 0)
            logs.push_back(std::log(top->value / bottom->value));
        if (top_round <= bottom_round) ++top;
        if (bottom_round <= top_round) ++bottom;
    }
    const Estimate log = estimate_median(std::move(logs), alpha);
    return {std::exp(log.value), std::exp(log.low), std::exp(log.high), log.count};
}

std::size_t rounds_needed(double alpha) {
    // The extremes of n values miss the median with probability 2 / 2^n.
    return static_cast<std::size_t>(std::ceil(std::log2(2 / alpha)));
}

double corrected_alpha(double alpha, std::size_t comparisons) {
    return alpha / static_cast<double>(std::max<std::size_t>(comparisons, 1));
}

std::optional<double> resolution(const std::vector<Estimate> &control_ratios) {
    std::vector<double> reaches;
    for (const Estimate &ratio : control_ratios)
        if (ratio.bounded()) reaches.push_back(std::max(ratio.high, 1 / ratio.low) - 1);
    if (reaches.empty()) return std::nullopt;
    return median(std::move(reaches));
}

double margin_for(std::optional<double> resolution) {
    return std::max(minimum_margin, resolution.value_or(0));
}

Verdict judge(const Estimate &time_ratio, double margin) {
    if (!time_ratio.bounded()) return Verdict::inconclusive;
    const double above = 1 + margin;
    const double below = 1 / above;
    if (time_ratio.high < below) return Verdict::faster;
    if (time_ratio.low > above) return Verdict::slower;
    if (time_ratio.low >= below && time_ratio.high <= above) return Verdict::equivalent;
    return Verdict::inconclusive;
}

double geometric_mean(const std::vector<double> &values) {
    if (values.empty()) return unknown;
    double log_sum = 0;
    for (const double value : values) log_sum += std::log(value);
    return std::exp(log_sum / static_cast<double>(values.size()));
}

} // namespace forkwise::stats
