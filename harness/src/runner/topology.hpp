#pragma once

#include "support/collections.hpp"

#include <sys/types.h>

#include <memory>

struct hwloc_topology;

namespace forkwise::runner {

enum class Pinning { compact, spread, none };

/// The CPUs of a machine, as hwloc sees them. A CPU is named by the kernel's number.
class Topology {
public:
    /// Only the CPUs that this process was given. Loading what save() wrote spares reading
    /// thousands of the kernel's files on a large machine.
    static Topology of_this_process(const std::string &saved = "");
    void save(const std::string &path) const;
    /// Takes over a loaded topology.
    explicit Topology(hwloc_topology *loaded);

    /// Every CPU, in the order in which workers get them: all cores before any SMT sibling, fast
    /// cores before slow ones, and then neighbours first (compact) or last (spread).
    std::vector<unsigned> cpus(Pinning pinning) const;

    /// 0 for a CPU and itself; the larger, the less the two share.
    unsigned distance(unsigned cpu, unsigned other) const;

    /// Lets a thread, by default the caller, run on `allowed` only. This may fail softly.
    void bind(const std::vector<unsigned> &allowed, pid_t thread = 0) const;

    hwloc_topology *get() const { return topology_.get(); }

private:
    std::shared_ptr<hwloc_topology> topology_;
};

} // namespace forkwise::runner
