#pragma once

#include "runner/placement.hpp"
#include "runner/trial.hpp"

#include <functional>

namespace forkwise::runner {

/// Starts the JVM and has forkwise.Cell set up the trial, then call `body`. Once a process.
void host_in_jvm(Trial &trial, Placement &placement, const std::function<void()> &body);

/// Replaces the workload's steps by those of its Java version, which work only inside `body`.
void use_java_steps(fw_workload &workload);

} // namespace forkwise::runner
