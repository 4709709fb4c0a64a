#pragma once

#include <functional>
#include <string>
#include <vector>

namespace forkwise {

/// The flags, with each part that may be a file or a folder passed through `replace`.
std::vector<std::string>
with_paths_replaced(std::vector<std::string> flags,
                    const std::function<std::string(const std::string &)> &replace);

/// The files that the linker would try for the flags' -l in the folders of their -L.
std::vector<std::string> library_candidates(const std::vector<std::string> &flags);

} // namespace forkwise
