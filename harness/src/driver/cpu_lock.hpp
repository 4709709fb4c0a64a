#pragma once

#include "support/files.hpp"

namespace forkwise {

/// Waits until no other run of this user and host measures on any CPU that this process may use,
/// and keeps others out until the descriptor is closed. Runs on disjoint CPUs do not wait for each
/// other.
Descriptor lock_cpus();

} // namespace forkwise
