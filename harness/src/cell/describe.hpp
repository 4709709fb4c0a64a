#pragma once

#include "cell/runtime.hpp"

namespace forkwise::cell {

/// What this executable can run, and how it was built.
nlohmann::json describe(const Runtime &runtime);

} // namespace forkwise::cell
