#include "results/schedulers.hpp"

#include <forkwise.h>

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
    return ranges::find(all, name, &LibraryScheduler::name) - all.begin();
}

} // namespace forkwise
