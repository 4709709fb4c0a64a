// The statistics of stats.hpp, applied to measured cells.
#pragma once

#include "results/run.hpp"
#include "stats/stats.hpp"

namespace forkwise::stats {

/// The status of the first sample that did not end ok, or else ok.
Status status_of(const Cell &cell);

/// The cell's wall times in one phase. Empty unless every sample of the cell ended ok: the times of
/// a cell that was wrong once are not worth having.
Series times(const Cell &cell, Phase phase);

/// The candidate's time over the baseline's. Both must be from one sweep.
Estimate time_ratio(const Cell &candidate, const Cell &baseline, Phase phase,
                    double alpha = default_alpha);

} // namespace forkwise::stats
