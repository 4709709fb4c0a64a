// What the commands that measure have in common: their flags, and the way from flags to a plan.
#pragma once

#include "cli/command.hpp"
#include "driver/cell_runner.hpp"
#include "driver/session.hpp"
#include "plan/experiment.hpp"

namespace forkwise {

/// The flags that choose cells, followed by `more`.
std::vector<Option> planning_options(const std::vector<Option> &more);

/// The flag's value, with the flag as its place.
Setting flag_setting(const Arguments &arguments, const std::string &flag);

/// The experiment named by the argument `experiment`, with the flags applied. Without that
/// argument, --workload makes one sweep, and otherwise the built-in `fallback` is used.
Experiment experiment_from(const Arguments &arguments, const std::string &fallback = "");

/// Sets a key of each sweep that does not set it yet.
void set_default(Experiment &experiment, const std::string &key, const std::string &value);

/// The names of the experiments that come with forkwise.
std::vector<std::string> built_in_experiments();

/// Adds the peers of --peer to the runner and, unless --schedulers is given, to the experiment.
void add_peers(const Arguments &arguments, Experiment &experiment, CellRunner &runner);

/// Compiles the experiment's C files.
void add_workload_files(const Experiment &experiment, CellRunner &runner);

/// A run without samples. The cells of schedulers that are missing are left out of it.
Run plan_run(const std::string &kind, const Arguments &arguments, const Experiment &experiment,
             CellRunner &runner);

} // namespace forkwise
