#include "support/timing.hpp"

#include <algorithm>
#include <chrono>
#include <climits>
#include <filesystem>
#include <fstream>
#include <thread>

namespace forkwise {
namespace {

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
