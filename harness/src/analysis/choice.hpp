// Which scheduler, how many threads and what threshold, for one problem.
#pragma once

#include "analysis/analysis.hpp"

namespace forkwise {

/// What a pool uses unless it is told otherwise. It is recommended until another is shown faster.
inline constexpr const char *default_scheduler = "steal";

/// Why some cells support no advice.
enum class Doubt { none, unverified, busy, unsteady, too_few_rounds };

/// Leaving out the disturbed cells would not do: beside a busy process they are those with the most
/// threads, and the rest would advise too few.
Doubt doubt_about(const Results &cells);

/// One scheduler at its best.
struct Candidate {
    const Result *best;
    const Result *pick; ///< The fastest with the fewest threads that tie with the best.
    /// The ends of the run of thresholds around the pick's that take no more than 7% longer.
    const Result *finest, *coarsest;
    Ratio speedup, against_reference; ///< Of the best.
    std::vector<Ratio> fewer_threads; ///< The fastest with each smaller number, against the best.
};

struct Choice {
    Results cells; ///< They differ only in scheduler, threads and threshold.
    Doubt doubt = Doubt::none;
    std::vector<Candidate> candidates = {}; ///< None if no cell is decisive.
    /// Positions among the candidates. The reference is the default scheduler, or else the fastest.
    std::size_t reference = 0, recommended = 0;
    std::vector<Ratio> stated = {}; ///< What the choice rests on.

    /// Whether there is plain code, and the recommended setting is not shown to beat it.
    bool stays_serial() const;
};

/// The axes along which a workload's cells are ways to solve one problem.
unsigned tunable_axes(const Analysis &analysis, const Result &cell);

Choice choose_setting(const Analysis &analysis, const Results &cells);

/// Whether the interval reaches from no gain to a large one. That is noise, and no sign of a loss.
bool is_unsteady(const stats::Estimate &speedup);

/// With too few rounds for an interval, the median has to do.
bool is_gain(const stats::Estimate &speedup);

} // namespace forkwise
