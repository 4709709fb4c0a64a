#pragma once

#include "runner/topology.hpp"

#include <nlohmann/json_fwd.hpp>

namespace forkwise::runner {

/// What a reader of the results needs to know about this machine, with warnings.
nlohmann::json machine_facts(const Topology &topology);

/// The most memory that this process has held.
double peak_rss_kb();

} // namespace forkwise::runner
