// Charts of how time depends on the axes of a sweep.
#pragma once

#include "analysis/analysis.hpp"
#include "report/document/document.hpp"

namespace forkwise::report {

/// Adds, for each workload, whichever of these its cells allow: time against threshold, speed-up
/// against threads, the heat map of both, and speed-up against size.
void add_trend_charts(Section &section, const Analysis &analysis, const Results &cells);

/// A line for each scheduler, of speed-up against threads.
LinePlot speedup_plot(const Analysis &analysis, const Results &cells);

} // namespace forkwise::report
