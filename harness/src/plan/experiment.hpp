// From an experiment file and flags to settings. Everything here throws InputError with the place
// and the cause.
#pragma once

#include "plan/settings.hpp"

namespace forkwise {

/// The values typed after each flag, such as "--sizes".
using Flags = std::map<std::string, Strings>;

/// Starts from the defaults in `settings`, reads the experiment, and lets the flags override it.
/// The experiment is a file, the name of a built-in one, or empty for one sweep of what --workload
/// names.
Settings read_settings(Settings settings, const std::string &experiment, const Flags &flags);

void read_experiment(const fs::path &file, Settings &settings);
void apply_flags(const Flags &flags, Settings &settings);

/// The names of the experiments that come with forkwise.
Strings built_in_experiments();

bool names_what_to_measure(const Flags &flags);

} // namespace forkwise
