// What the kernel says that this process's threads did, and whether other processes got in the way.
#pragma once

#include "support/cpus.hpp"

#include <cstdint>
#include <map>
#include <set>

namespace forkwise::runner {

struct ThreadActivity {
    double ran_ns = 0;
    double waited_ns = 0; ///< Runnable without a CPU. NaN if the kernel does not count that.
    std::set<unsigned> cpus;
};

/// Every live thread, since its start.
std::map<pid_t, ThreadActivity> all_threads();

/// What happened in a stretch of time.
struct Activity {
    double elapsed_ns = 0;
    std::map<pid_t, ThreadActivity> threads; ///< Those that did more than stir, and still live.
    double departed_ns = 0; ///< The least CPU time that ended threads and child processes took.

    double waited_ns() const;
    size_t cpus_used() const;

    /// Whether other processes took enough of the CPUs to change the time. Threads that share a
    /// CPU also wait for each other, so their waits count only if the machine is busy.
    bool disturbed(int (*others)() = others_runnable) const;
};

/// Watches from its construction on.
class ActivityWatch {
public:
    ActivityWatch();
    Activity so_far() const;

private:
    int64_t start_;
    std::map<pid_t, ThreadActivity> threads_;
    double cpu_ns_;
};

/// Of all threads, ended ones included.
int64_t process_cpu_ns();

} // namespace forkwise::runner
