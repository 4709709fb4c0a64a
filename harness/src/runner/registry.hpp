#pragma once

#include "support/collections.hpp"

#include <forkwise/workload.h>

namespace forkwise::runner {

/// The workloads of one build that are linked in or loaded, by name.
std::vector<const fw_workload *> workloads(fw_workload_build build);

/// Throws an unsupported Failure that lists the names there are.
const fw_workload &find_workload(const std::string &name, fw_workload_build build);

/// Replaces the built-in workloads by the builds of one user's workload, and returns its name.
std::string load_modules(const Strings &paths);

} // namespace forkwise::runner
