// The steps before and after the measuring that run, tune and compare share.
#pragma once

#include "cli/command.hpp"
#include "driver/session.hpp"

namespace forkwise {

/// Creates a folder under results/, named after the time and `name`.
fs::path unused_folder(const std::string &name);

/// Claims the folder of --out, or else a new one under results/.
FolderLock claim_folder(const Arguments &arguments, const Run &run);

/// Waits for other runs on the same CPUs, unless --no-lock is given.
Descriptor claim_cpus(const Arguments &arguments);

/// Starts a session and passes it to `measure`. If that stops early, says where the samples are.
void measure_run(const Arguments &arguments, Run &run, FolderLock lock, Sampler sampler,
                 const std::function<void(Session &)> &measure);

/// Writes the report from the run's files, and returns its text.
std::string report_on(const Run &run);

/// Says where the results are and how many cells failed, which decides the exit status.
Exit conclude(const Run &run);

} // namespace forkwise
