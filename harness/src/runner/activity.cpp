#include "runner/activity.hpp"

#include "support/collections.hpp"

#include <forkwise.h>
#include <sys/resource.h>

#include <cmath>
#include <filesystem>
#include <fstream>

namespace forkwise::runner {
namespace {

/// Shares of the elapsed time. A thread below the first only stirred. A sample is disturbed if its
/// threads lost the second on average, or one of them the third, since a join waits for that one.
constexpr double least_activity = 0.01, most_mean_loss = 0.05, most_single_loss = 0.25;

double cpu_ns_with_children() {
    rusage children{};
    getrusage(RUSAGE_CHILDREN, &children);
    int64_t total = process_cpu_ns();
    for (const timeval &time : {children.ru_utime, children.ru_stime})
        total += time.tv_sec * FW_SECOND + time.tv_usec * FW_MICROSECOND;
    return double(total);
}

} // namespace

std::map<pid_t, ThreadActivity> all_threads() {
    std::map<pid_t, ThreadActivity> threads;
    for (const auto &entry : std::filesystem::directory_iterator("/proc/self/task")) {
        const pid_t id = std::stoi(entry.path().filename());
        ThreadActivity thread;
        if (!(std::ifstream(entry.path() / "schedstat") >> thread.ran_ns >> thread.waited_ns))
            thread.ran_ns = thread.waited_ns = NAN;
        thread.cpus = affinity_of(id);
        if (!thread.cpus.empty()) threads[id] = std::move(thread);
    }
    return threads;
}

double Activity::waited_ns() const {
    double total = 0;
    for (const auto &[id, thread] : threads) total += thread.waited_ns;
    return total;
}

size_t Activity::cpus_used() const {
    std::set<unsigned> cpus;
    for (const auto &[id, thread] : threads) cpus.insert_range(thread.cpus);
    return cpus.size();
}

bool Activity::disturbed(int (*others)()) const {
    const size_t cpus = cpus_used();
    size_t claims = 0;
    double ran_ns = departed_ns, longest_wait_ns = 0;
    for (const auto &[id, thread] : threads) {
        claims += thread.cpus.size();
        ran_ns += thread.ran_ns;
        longest_wait_ns = std::max(longest_wait_ns, thread.waited_ns);
    }
    // Others cannot have taken more than this process left.
    const double lost_ns = std::min(waited_ns(), double(cpus) * elapsed_ns - ran_ns);
    const auto at_once = double(std::min(cpus, threads.size()));
    const bool lost_much = lost_ns > most_mean_loss * at_once * elapsed_ns ||
                           std::min(lost_ns, longest_wait_ns) > most_single_loss * elapsed_ns;
    const bool share_cpus = claims > cpus || departed_ns > 0;
    return lost_much && (!share_cpus || others() > 0);
}

// The live threads are read before the whole process here, and after it below. So the time that
// they do not account for is never overstated.
ActivityWatch::ActivityWatch()
    : start_(fw_now()), threads_(all_threads()), cpu_ns_(cpu_ns_with_children()) {}

Activity ActivityWatch::so_far() const {
    double unaccounted_ns = cpu_ns_with_children() - cpu_ns_;
    std::map<pid_t, ThreadActivity> now = all_threads();
    Activity activity;
    activity.elapsed_ns = double(fw_now() - start_);
    for (auto &[id, thread] : now) {
        if (const auto before = threads_.find(id); before != threads_.end()) {
            thread.ran_ns -= before->second.ran_ns;
            thread.waited_ns -= before->second.waited_ns;
        }
        unaccounted_ns -= thread.ran_ns;
        const bool stirred =
            thread.ran_ns + thread.waited_ns < least_activity * activity.elapsed_ns;
        if (!stirred) activity.threads[id] = std::move(thread);
    }
    if (unaccounted_ns > least_activity * activity.elapsed_ns)
        activity.departed_ns = unaccounted_ns;
    return activity;
}

int64_t process_cpu_ns() {
    timespec time{};
    clock_gettime(CLOCK_PROCESS_CPUTIME_ID, &time);
    return time.tv_sec * FW_SECOND + time.tv_nsec;
}

} // namespace forkwise::runner
