// Why a workload scales as it does: the presentation of profiled runs.
#pragma once

#include "results/run.hpp"

namespace forkwise::report {

/// One instrumented run of a cell.
struct Profile {
    CellKey key;
    std::string json;     ///< The runner's reply; empty if it failed.
    std::string failure;  ///< Then, the outcome and its message.
    std::string timeline; ///< The name of its trace file in the run's folder.
};

/// Writes profile.md, profile.html and their charts into the run's folder, and returns the text for
/// a terminal. The run has one sweep, which holds the profiles' cells with their timed samples.
std::string write_profile(const Run &run, const std::vector<Profile> &profiles);

} // namespace forkwise::report
