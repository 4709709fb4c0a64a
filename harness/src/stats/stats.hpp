// Distribution-free statistics for timings from a machine that drifts. docs/method.md says why.
#pragma once

#include <cmath>
#include <cstddef>
#include <optional>
#include <vector>

namespace forkwise::stats {

/// The chance that an interval misses the true value, unless the caller asks for another.
inline constexpr double default_alpha = 0.05;

/// Differences below this are ties: code layout alone moves a result nearly as much.
inline constexpr double minimum_margin = 0.07;

/// A median with its exact sign-test interval. The value is NaN without observations; the ends are
/// NaN when there are too few for the level asked for.
struct Estimate {
    double value = NAN, low = NAN, high = NAN;
    std::size_t count = 0;

    bool known() const { return count > 0; }
    bool bounded() const { return !std::isnan(low) && !std::isnan(high); }
    /// For a ratio a/b, the ratio b/a.
    Estimate inverse() const { return {1 / value, 1 / high, 1 / low, count}; }
    Estimate times(double factor) const {
        return {value * factor, low * factor, high * factor, count};
    }
};

/// A value that was not estimated, and so has no interval.
inline Estimate exactly(double value) {
    return {.value = value, .count = 1};
}

/// One cell's time in one round.
struct Observation {
    long round;
    double value;
};
using Series = std::vector<Observation>;

/// NaN for no values.
double median(std::vector<double> values);

Estimate estimate_median(std::vector<double> values, double alpha = default_alpha);
Estimate estimate_median(const Series &series, double alpha = default_alpha);

/// The median of the per-round ratios, taken on the log scale. Only rounds in which both sides have
/// a positive value count, so whatever slowed a whole round cancels.
Estimate estimate_ratio(Series numerator, Series denominator, double alpha = default_alpha);

/// The fewest rounds that give a bounded interval at this level.
std::size_t rounds_needed(double alpha);

/// The level for each of several comparisons such that all hold together at `alpha` (Bonferroni).
double corrected_alpha(double alpha, std::size_t comparisons);

/// The difference, as a fraction, that a typical identical-against-identical ratio fails to rule
/// out: the median, over the controls, of the interval's farther end. Empty if none is bounded.
std::optional<double> resolution(const std::vector<Estimate> &control_ratios);

/// The larger of `minimum_margin` and the resolution.
double margin_for(std::optional<double> resolution);

enum class Verdict { faster, slower, equivalent, inconclusive };

/// Judges the ratio of a candidate's time to a baseline's. The whole interval has to lie below,
/// above or within the band from 1 / (1 + margin) to 1 + margin.
Verdict judge(const Estimate &time_ratio, double margin);

/// NaN for no values.
double geometric_mean(const std::vector<double> &values);

} // namespace forkwise::stats
