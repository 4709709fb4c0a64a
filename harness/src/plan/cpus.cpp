#include "plan/cpus.hpp"

#include <algorithm>

namespace forkwise {

Cpus cpus_of(const Machine &machine) {
    // A quota limits the usable CPUs, and leaves the topology as it is.
    const int usable = std::max(1, machine.usable_cpus);
    const int cores = machine.physical_cores() > 0 ? machine.physical_cores() : usable;
    return {usable, std::min(usable, cores),
            std::clamp(cores / std::max(1, machine.sockets()), 1, usable)};
}

} // namespace forkwise
