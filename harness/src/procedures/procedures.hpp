// What the commands that measure do. Each prints its result, and throws InputError or RunError.
#pragma once

#include "plan/settings.hpp"

namespace forkwise {

class Session;

enum class Exit { done = 0, failed = 1, bad_input = 2, regression = 3, too_noisy = 4 };

/// Screens every cell, confirms those that the findings rest on, and writes the report.
Exit run_experiment(const Settings &settings);
/// Prints the plan and its time, and measures nothing.
Exit print_plan(const Settings &settings);
/// Takes the samples that the run in `settings.out` lacks. If the settings have sweeps, those must
/// be the run's.
Exit resume_run(const Settings &settings);

/// The measuring part of those: it screens every cell, and then confirms those that the findings
/// rest on, within the run's budget. It skips the samples that the run has already.
void measure_experiment(Session &session);

Exit tune(Settings settings);
Exit profile(Settings settings);

} // namespace forkwise
