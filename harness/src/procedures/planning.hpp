// The way from settings to a plan, which all the procedures share.
#pragma once

#include "driver/cell_runner.hpp"
#include "plan/settings.hpp"

namespace forkwise {

/// Compiles the user's workload files, or puts the user's programs in the place of workloads.
void add_users_code(Settings &settings, CellRunner &runner);

/// A run without samples. The cells of schedulers that are missing are left out of it.
Run plan_run(const std::string &kind, const Settings &settings, CellRunner &runner);

} // namespace forkwise
