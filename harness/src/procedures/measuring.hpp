// The steps before and after the measuring that the procedures share.
#pragma once

#include "driver/runners.hpp"
#include "driver/session.hpp"
#include "procedures/procedures.hpp"
#include "report/report.hpp"

namespace forkwise {

/// Compiles the user's workload files, or puts the user's programs in the place of workloads.
void add_users_code(Settings &settings, Runners &runners);

/// A run without samples. The cells of schedulers that are missing are left out of it.
Run plan_run(const std::string &kind, const Settings &settings, Runners &runners);

/// Creates a folder under results/, named after the time and `name`.
fs::path unused_folder(const std::string &name);

/// Claims the folder of --out, or else a new one under results/.
FolderLock claim_folder(const Settings &settings, const Run &run);

/// Waits for the CPUs, starts a session and passes it to `measure`. If that stops early, says where
/// the samples are.
void measure_run(const Settings &settings, Run &run, FolderLock lock, Sampler sampler,
                 const std::function<void(Session &)> &measure);

/// Writes the report from the run's files, and returns its text.
report::Printout report_on(const Run &run);

/// Says where the results are and how many cells failed, which decides the exit status.
Exit conclude(const Run &run);

Exit exit_status(Outcome outcome);

} // namespace forkwise
