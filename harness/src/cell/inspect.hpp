#pragma once

#include "cell/pool_runtime.hpp"

namespace forkwise::cell {

/// Gives the runtime its two untimed operations, `count` and `profile`.
void add_inspections(PoolRuntime &runtime);

} // namespace forkwise::cell
