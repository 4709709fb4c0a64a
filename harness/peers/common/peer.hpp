#pragma once

#include "runner/runtime.hpp"

#include <forkwise/stand_in/schedule.h>

namespace forkwise::runner {

/// Enough for the 17,844 levels of UTS T3L on any peer. It is only address space until it is used.
constexpr size_t peer_stack_bytes = size_t{512} << 20;

/// serve(), on a thread that has that much stack, as will every thread started with the defaults.
int serve_peer(int argc, char **argv, Runtime &runtime);

/// For a peer without an executor's queue: refuses a trial that asks for one, rather than put a
/// time under a name that it does not deserve.
void refuse_executor_parameters(const Trial &trial);
/// The part of that which holds for every peer: forkwise's policies of stealing and waking.
void refuse_policies(const Trial &trial);

/// Sets what peer_schedule() returns, from the end of the scheduler's name.
void choose_schedule(const Trial &trial);

/// Calls `act(arrival)` on each of `threads` threads, by submitting tasks that wait for each other.
/// So every thread has started, and can be pinned, before the first run.
void on_every_thread(unsigned threads, const std::function<void(std::function<void()>)> &submit,
                     const std::function<void(unsigned)> &act);

} // namespace forkwise::runner
