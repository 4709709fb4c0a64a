// The parts of a report. Each is defined in a file of its own name.
#pragma once

#include "report/analysis/analysis.hpp"
#include "report/document/document.hpp"

namespace forkwise::report {

// A sweep's `finding` selects one of these, which gets the results of all the sweeps that name it.
Section executor_tie(Analysis &analysis, const Results &results);
Section published_grid(Analysis &analysis, const Results &results);
Section efficiency(Analysis &analysis, const Results &results);
Section starvation(Analysis &analysis, const Results &results);
Section latency(Analysis &analysis, const Results &results);

/// Every scheduler against the others, for the sweeps of one topic that name no finding.
Section comparison(Analysis &analysis, const Results &results);

// These cover the whole run.
Section failures(const Analysis &analysis);
Section fork_counts(const Analysis &analysis);
Section every_cell(const Analysis &analysis);
Section conditions(const Analysis &analysis);
std::vector<std::string> warnings(const Analysis &analysis);
/// Where and when it ran.
std::string origin_of(const Run &run);

/// The cells of runs that cannot be merged, such as those of different machines.
Section side_by_side(const std::vector<Analysis> &analyses);

} // namespace forkwise::report
