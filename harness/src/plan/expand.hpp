#pragma once

#include "plan/catalog.hpp"
#include "plan/settings.hpp"
#include "results/run.hpp"

#include <functional>

namespace forkwise {

inline constexpr std::size_t most_cells = 100'000;
inline constexpr std::size_t most_samples = 10'000'000;
inline constexpr int most_threads = 4096;

/// The list that a sweep gets if it names no schedulers.
Strings usual_schedulers(const Catalog &catalog);

/// The cells asked for. Throws InputError for a bad value or a plan past the limits.
std::vector<Sweep> expand(const Settings &settings, const Catalog &catalog);

/// Keeps one shard's cells. All cells of one sweep, workload and size stay together, since those
/// are compared with each other.
void keep_shard(std::vector<Sweep> &sweeps, Shard shard);

/// Removes the cells that meet the condition, and any sweep that this empties.
void remove_cells(std::vector<Sweep> &sweeps, const std::function<bool(const Cell &)> &condition);

} // namespace forkwise
