// The sentence that sums up a sweep, and the means that it rests on.
#pragma once

#include "report/analysis/analysis.hpp"

#include <string>

namespace forkwise::report {

/// One scheduler's time over another's, across the cases that both finished.
struct MeanRatio {
    double mean;  ///< Geometric. NaN, like the extremes, if there are no such cases.
    double least; ///< The candidate's best case.
    double most;  ///< Its worst.
    std::size_t cases;
};

/// For each scheduler, its result in each of some cases; null where it has none.
using Columns = std::map<std::string, Results>;
Columns columns_of(const Analysis &analysis, const Results &cases,
                   const std::vector<std::string> &schedulers);

/// Of two columns.
MeanRatio mean_ratio(const Analysis &analysis, const Results &candidates, const Results &baselines);

/// Any one cell of each case: of each group, within a sweep, that differs only in the scheduler.
Results cases_of(const Results &cells);

/// What the cells say about which scheduler or build is faster; empty if they say nothing.
std::string standings(Analysis &analysis, const Results &cells);

} // namespace forkwise::report
