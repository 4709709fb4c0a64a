#pragma once

#include "cell/topology.hpp"

#include <mutex>
#include <string>

namespace forkwise::cell {

/// Throws an unsupported Failure for any word but compact, spread and none.
Pinning parse_pinning(const std::string &word);

/// Where the threads of one trial run. With more threads than usable CPUs nothing is pinned.
class Placement {
public:
    Placement(Topology topology, Pinning pinning, unsigned threads, unsigned usable_cpus);

    /// The CPUs for a seat. A thread beyond the last seat, such as a spare, may use all of them.
    std::vector<unsigned> cpus_of_seat(unsigned seat) const;
    /// The CPUs for threads that only submit: those no worker has, or else all.
    std::vector<unsigned> cpus_outside() const;
    /// Seat by seat, row by row; empty when nothing is pinned.
    std::vector<unsigned> distances() const;

    /// Binds the calling thread, and records where the kernel then says it may run. Any thread.
    void take_seat(unsigned seat);
    void stay_outside() const;

    /// What was recorded, seat by seat: "0;1", or "0-3;0-3". "-" is a seat that was never taken.
    std::string read_back() const;

private:
    Topology topology_;
    std::vector<unsigned> cpus_;
    unsigned pinned_seats_;
    mutable std::mutex mutex_; // guards seen_
    std::vector<std::string> seen_;
};

} // namespace forkwise::cell
