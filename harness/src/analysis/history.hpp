// Paired ratios along the commits of many runs. docs/ci.md gives the rules.
#pragma once

#include "analysis/analysis.hpp"

namespace forkwise {

/// One cell's time over a reference's that ran beside it, so that the machine's speed cancels.
struct Track {
    struct Point {
        stats::Estimate level = {};
        const Run *run = nullptr;
        /// A comparison with the commit before has decided already whether there is a change.
        std::optional<bool> is_change = {};
    };

    const Analysis *analysis;
    const Result *cell;    ///< In the latest run that has it.
    std::string reference; ///< A scheduler; empty for the first commit of a chain of comparisons.
    std::vector<Point> points; ///< One for each commit.
};

struct Change {
    std::size_t track;
    std::size_t commit, last_before; ///< It came in after the one, and by the other.
    stats::Estimate factor;
    bool is_borne_out;    ///< By the gate, or by the next commit.
    bool machine_changed; ///< Which can move a ratio too.
};

struct History {
    Strings commits; ///< In the order in which they were first measured.
    std::vector<Track> tracks;
    std::vector<Change> changes; ///< The latest first, and then the largest.
    std::size_t gaps = 0;        ///< Comparisons whose base no earlier one reached.
};

/// Nothing unless the runs are of one kind, cover three commits or more, and have ratios.
std::optional<History> history_of(const std::vector<Analysis> &analyses);

} // namespace forkwise
