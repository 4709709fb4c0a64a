// Finds the scheduler, threads and threshold for one job. docs/tune.md explains the search.
#pragma once

#include "driver/session.hpp"
#include "plan/catalog.hpp"

namespace forkwise {

struct SearchSpace {
    CellKey serial; ///< The job as plain code. Every candidate has its size and parameters.
    Strings schedulers;
    std::vector<int> threads;                ///< Rising.
    std::vector<std::int64_t> thresholds;    ///< Rising.
    std::vector<std::int64_t> smaller_sizes; ///< Falling.
};

/// A list of the thresholds worth trying at this size, and the smaller sizes worth trying.
std::string thresholds_to_search(const Workload &workload, std::int64_t size);
std::vector<std::int64_t> sizes_below(const Workload &workload, std::int64_t size);

/// Replaces the run's sweeps by those that the search fills as it goes.
void prepare_search(Run &run, const SearchSpace &space);

/// Measures until analysis/tuning.hpp can advise, within the run's budget.
void search(Session &session, const SearchSpace &space);

} // namespace forkwise
