// Finds the scheduler, threads and threshold for one job. docs/tune.md explains the search.
#pragma once

#include "driver/session.hpp"
#include "plan/catalog.hpp"
#include "stats/stats.hpp"

#include <optional>

namespace forkwise::advice {

struct SearchSpace {
    CellKey serial; ///< The job as plain code. Every candidate has its size and parameters.
    std::vector<std::string> schedulers;
    std::vector<int> threads;                ///< Rising.
    std::vector<std::int64_t> thresholds;    ///< Rising.
    std::vector<std::int64_t> smaller_sizes; ///< Falling.
};

/// A list of the thresholds worth trying at this size, and the smaller sizes worth trying.
std::string thresholds_to_search(const Workload &workload, std::int64_t size);
std::vector<std::int64_t> sizes_below(const Workload &workload, std::int64_t size);

struct Finalist {
    CellKey key;
    stats::Estimate time, speedup;
    stats::Estimate against_best; ///< Its time over the best one's.
    bool ties = false;            ///< Shown to be within the margin of the best.
    bool loses = false;           ///< Shown to be slower than that.
};

struct Tuning {
    std::vector<Finalist> finalists; ///< The best first. Empty if nothing ran.
    stats::Estimate serial_time = {NAN, NAN, NAN, 0};
    bool confirmed = false;   ///< The figures are from enough fresh rounds for an interval.
    bool stay_serial = false; ///< The best is not shown to beat the plain code.
    double margin = stats::minimum_margin;
    std::optional<std::size_t> fewest_threads; ///< A finalist that ties with fewer than the best.
    /// The best at the smallest size where it beats the plain code, and the next size tried.
    std::optional<CellKey> smallest_win;
    std::optional<std::int64_t> largest_loss;
    std::optional<std::int64_t> unclear_size; ///< Where noise ended the search of sizes.
    std::size_t cells_tried = 0;
};

/// The run's sweeps become "search" and "sizes", which the tuning fills as it goes.
void prepare_tuning(Run &run, const SearchSpace &space);

Tuning tune(Session &session, const SearchSpace &space);

/// What to use, in plain words.
std::string describe(const Tuning &tuning, const Workload &workload);

} // namespace forkwise::advice
