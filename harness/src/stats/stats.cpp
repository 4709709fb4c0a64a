#include "stats/stats.hpp"

#include "support/collections.hpp"

#include <boost/math/distributions/binomial.hpp>

#include <cmath>
#include <map>

namespace forkwise::stats {
namespace {

/// The largest k for which the k-th smallest and k-th largest of n values enclose the true median
/// with probability 1 - alpha or more; 0 if even the extremes do not.
std::size_t interval_rank(std::size_t n, double alpha) {
    const boost::math::binomial coin_flips(double(n), 0.5);
    std::size_t holds = 0;
    std::size_t fails = n / 2 + 1;
    while (fails - holds > 1) {
        const std::size_t k = (holds + fails) / 2;
        const double miss = 2 * cdf(coin_flips, double(k - 1));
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
    if (sorted.empty()) return NAN;
    return (sorted[(sorted.size() - 1) / 2] + sorted[sorted.size() / 2]) / 2;
}

void sort_by_round(Series &series) {
    if (!ranges::is_sorted(series, {}, &Observation::round))
        ranges::stable_sort(series, {}, &Observation::round);
}

} // namespace

double median(std::vector<double> values) {
    ranges::sort(values);
    return middle_of_sorted(values);
}

Estimate estimate_median(std::vector<double> values, double alpha) {
    ranges::sort(values);
    const std::size_t n = values.size();
    const std::size_t rank = remembered_rank(n, alpha);
    if (rank == 0) return {middle_of_sorted(values), NAN, NAN, n};
    return {middle_of_sorted(values), values[rank - 1], values[n - rank], n};
}

Estimate estimate_median(const Series &series, double alpha) {
    return estimate_median(mapped(series, &Observation::value), alpha);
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
    return std::size_t(std::ceil(std::log2(2 / alpha)));
}

double corrected_alpha(double alpha, std::size_t comparisons) {
    return alpha / double(std::max<std::size_t>(comparisons, 1));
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
    if (values.empty()) return NAN;
    double log_sum = 0;
    for (const double value : values) log_sum += std::log(value);
    return std::exp(log_sum / double(values.size()));
}

} // namespace forkwise::stats
