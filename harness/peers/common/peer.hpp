#pragma once

#include "cell/runtime.hpp"

namespace forkwise::cell {

/// Enough for the 17,844 levels of UTS T3L on any peer. It is only address space until it is used.
constexpr size_t peer_stack_bytes = size_t{512} << 20;

/// serve(), on a thread that has that much stack, as will every thread started with the defaults.
int serve_peer(int argc, char **argv, Runtime &runtime);

/// For a peer without an executor's queue: refuses a trial that asks for one, rather than put a
/// time under a name that it does not deserve.
void refuse_executor_parameters(const Trial &trial);
/// The part of that which holds for every peer: forkwise's policies of stealing and waking.
void refuse_policies(const Trial &trial);

/// Calls `act(arrival)` on each of `threads` threads, by submitting tasks that wait for each other.
/// So every thread has started, and can be pinned, before the first run.
void on_every_thread(unsigned threads, const std::function<void(std::function<void()>)> &submit,
                     const std::function<void(unsigned)> &act);

} // namespace forkwise::cell
