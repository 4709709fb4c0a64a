// A keeper is a process between ours and a program that we run. It adopts whatever the program
// leaves behind, and kills all of that when the program ends or we do, even by kill -9.
#pragma once

#include "support/process.hpp"

#include <sys/types.h>

namespace forkwise {

/// What a keeper writes to its report descriptor before it exits.
struct KeeperReport {
    int start_error = 0; ///< The errno that kept the program from starting.
    int wait_status = 0;
    Usage usage = {};
};

/// The whole life of a keeper, in a child that has just been forked from `parent` with SIGCHLD and
/// SIGTERM blocked. SIGTERM makes it kill the program. The program inherits its descriptors.
[[noreturn]] void keep(const Invocation &invocation, pid_t parent, int report_descriptor);

} // namespace forkwise
