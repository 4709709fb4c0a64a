#include "support/cpus.hpp"

#include <algorithm>
#include <chrono>
#include <climits>
#include <filesystem>
#include <fstream>
#include <sched.h>
#include <thread>

namespace forkwise {
namespace {

using CpuMask = cpu_set_t[16]; // 16,384 CPUs, more than Linux allows

int own_runnable() {
    int count = 0;
    for (const auto &entry : std::filesystem::directory_iterator("/proc/self/task")) {
        std::string status; // ID (NAME) STATE ...
        std::getline(std::ifstream(entry.path() / "stat"), status);
        count += status.contains(") R ");
    }
    return count;
}

} // namespace

// Asks the kernel itself: hwloc reports success for bindings that it only pretends to make.
std::set<unsigned> affinity_of(pid_t thread) {
    CpuMask mask = {};
    std::set<unsigned> cpus;
    if (sched_getaffinity(thread, sizeof mask, mask) != 0) return cpus;
    const auto count = std::size_t(CPU_COUNT_S(sizeof mask, mask));
    for (unsigned cpu = 0; cpus.size() < count; cpu++)
        if (CPU_ISSET_S(cpu, sizeof mask, mask)) cpus.insert(cpus.end(), cpu);
    return cpus;
}

bool confine_to(const std::vector<unsigned> &cpus) {
    CpuMask mask = {};
    for (unsigned cpu : cpus) CPU_SET_S(cpu, sizeof mask, mask);
    return sched_setaffinity(0, sizeof mask, mask) == 0;
}

// The kernel goes on counting a thread that has just gone to sleep, so one look is not enough.
int others_runnable() {
    int least = INT_MAX;
    for (int look = 0; look < 3 && least > 0; ++look) {
        std::this_thread::sleep_for(std::chrono::microseconds(200));
        const int ours = own_runnable();
        double load = 0;
        int runnable = 0;
        std::ifstream("/proc/loadavg") >> load >> load >> load >> runnable;
        least = std::min(least, runnable - ours);
    }
    return std::max(least, 0);
}

} // namespace forkwise
