#pragma once

#include "support/collections.hpp"

#include <functional>

namespace forkwise {

/// The flags, with each part that may be a file or a folder passed through `replace`.
Strings with_paths_replaced(Strings flags,
                            const std::function<std::string(const std::string &)> &replace);

/// The files that the linker would try for the flags' -l in the folders of their -L.
Strings library_candidates(const Strings &flags);

} // namespace forkwise
