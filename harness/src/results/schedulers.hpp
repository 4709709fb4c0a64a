#pragma once

#include "support/collections.hpp"

namespace forkwise {

struct LibraryScheduler {
    std::string name, summary;
};

/// The runtime's own list, in its order.
const std::vector<LibraryScheduler> &library_schedulers();

/// The position of a name in that list; its length for any other name.
std::size_t library_rank(std::string_view name);

} // namespace forkwise
