// Which CPUs a thread may use, and who else wants one.
#pragma once

#include <sys/types.h>

#include <set>
#include <vector>

namespace forkwise {

/// The CPUs that a thread of this process, by default the caller, may use; none if it has ended.
std::set<unsigned> affinity_of(pid_t thread = 0);

/// Keeps the caller to these CPUs. Returns false, with errno set, if it cannot.
bool confine_to(const std::vector<unsigned> &cpus);

/// How many threads of other processes keep wanting a CPU just now, on the whole machine.
int others_runnable();

} // namespace forkwise
