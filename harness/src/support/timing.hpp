// What the samples of a workload and of a program have in common.
#pragma once

#include <algorithm>

namespace forkwise {

/// How long a sample may go on, with its untimed steps, to time what it was asked for. One that is
/// still short of that has the counter `cut_short`.
inline double longest_sample_ns(double asked_ns) {
    return std::max(5 * asked_ns, 1e9);
}
inline constexpr const char *cut_short_counter = "cut_short";

/// How many threads of other processes keep wanting a CPU just now, on the whole machine.
int others_runnable();

} // namespace forkwise
