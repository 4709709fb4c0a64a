#include "stats/cells.hpp"

namespace forkwise::stats {

Status status_of(const Cell &cell) {
    for (const Sample &sample : cell.samples)
        if (sample.status != Status::ok) return sample.status;
    return Status::ok;
}

Series times(const Cell &cell, Phase phase) {
    Series series;
    if (status_of(cell) != Status::ok) return series;
    series.reserve(cell.samples.size());
    for (const Sample &sample : cell.samples)
        if (sample.phase == phase) series.push_back({sample.round, sample.wall_ns});
    return series;
}

Estimate time_ratio(const Cell &candidate, const Cell &baseline, Phase phase, double alpha) {
    return estimate_ratio(times(candidate, phase), times(baseline, phase), alpha);
}

} // namespace forkwise::stats
