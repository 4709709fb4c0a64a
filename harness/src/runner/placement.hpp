#pragma once

#include "runner/activity.hpp"
#include "runner/topology.hpp"
#include "support/collections.hpp"

#include <mutex>

namespace forkwise::runner {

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
    /// The CPUs of all seats together.
    std::vector<unsigned> cpus_inside() const;
    /// Seat by seat, row by row; empty when nothing is pinned.
    std::vector<unsigned> distances() const;

    /// Binds the calling thread. Any thread may call it.
    void take_seat(unsigned seat);
    void stay_outside() const;

    /// Lets every seat use the CPUs of all seats, or pins each again. A thread inherits its
    /// creator's CPUs, so code that starts threads of its own must run with the seats shared.
    void share_seats(bool shared);
    bool seats_are_shared() const { return shared_; }
    /// Whether threads other than the caller and the seated ones took part.
    bool has_strangers(const Activity &activity) const;

    /// Where the kernel says that each seat's thread may run: "0;1", or "0-3;0-3". "-" is a seat
    /// that was never taken.
    std::string read_back() const;
    /// Throws a misplaced Failure if a pinned thread is not where it was put.
    void verify() const;

private:
    void seat_thread(pid_t thread, unsigned seat);

    Topology topology_;
    std::vector<unsigned> cpus_;
    unsigned pinned_seats_;
    mutable std::mutex mutex_; // guards the rest; only the thread that starts runs writes shared_
    bool shared_ = false;
    std::map<pid_t, unsigned> seats_;
    Strings seen_;
};

} // namespace forkwise::runner
