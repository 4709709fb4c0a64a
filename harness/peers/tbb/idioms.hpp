#pragma once

#include <forkwise/workload.h>
#include <oneapi/tbb/task_arena.h>
#include <oneapi/tbb/task_group.h>

namespace forkwise::runner {

/// Where peer_execute enqueues, and the context of every fork. Set while a trial runs.
inline tbb::task_arena *current_arena = nullptr;
inline tbb::task_group_context *current_context = nullptr;

/// Two workloads as most people would write them, with tbb::parallel_invoke: the yardstick that
/// shows whether the adapter is slow.
fw_status fib_by_invoke(fw_trial *trial);
fw_status sum_by_invoke(fw_trial *trial);

} // namespace forkwise::runner
