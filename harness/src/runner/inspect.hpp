#pragma once

#include "runner/pool_runtime.hpp"

namespace forkwise::runner {

/// Gives the runtime its two untimed operations, `count` and `profile`.
void add_inspections(PoolRuntime &runtime);

} // namespace forkwise::runner
