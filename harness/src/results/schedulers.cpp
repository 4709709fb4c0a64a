#include "results/schedulers.hpp"

#include <forkwise.h>

#include <algorithm>

namespace forkwise {

const std::vector<LibraryScheduler> &library_schedulers() {
    static const std::vector<LibraryScheduler> all = [] {
        std::vector<LibraryScheduler> found;
        for (fw_scheduler one{}; fw_scheduler_name(one = fw_scheduler(one + 1)) != nullptr;)
            found.push_back({fw_scheduler_name(one), fw_scheduler_summary(one)});
        return found;
    }();
    return all;
}

std::size_t library_rank(std::string_view name) {
    const auto &all = library_schedulers();
    return std::find_if(all.begin(), all.end(), [&](const auto &one) { return one.name == name; }) -
           all.begin();
}

} // namespace forkwise
