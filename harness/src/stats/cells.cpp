#include "stats/cells.hpp"

namespace forkwise::stats {
namespace {

const Cell *repeated_by(const Sweep &sweep, CellKey control) {
    for (const Arm arm : {Arm::none, Arm::base}) {
        control.arm = arm;
        if (const Cell *cell = sweep.find(control)) return cell;
    }
    return nullptr;
}

} // namespace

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

std::vector<Estimate> control_ratios(const Sweep &sweep, Phase phase, double alpha) {
    std::vector<Estimate> ratios;
    for (const Cell &cell : sweep.cells) {
        if (cell.key.arm != Arm::control) continue;
        if (const Cell *original = repeated_by(sweep, cell.key))
            ratios.push_back(time_ratio(cell, *original, phase, alpha));
    }
    return ratios;
}

} // namespace forkwise::stats
