#pragma once

#include "runner/runtime.hpp"

namespace forkwise::runner {

/// What this executable can run, and how it was built.
nlohmann::json describe(const Runtime &runtime);

} // namespace forkwise::runner
