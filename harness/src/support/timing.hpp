// The rules about time on which the command and its runners agree.
#pragma once

#include <algorithm>
#include <string_view>

namespace forkwise {

/// How long a sample may go on, with its untimed steps, to time what it was asked for. One that is
/// still short of that has the counter `cut_short`.
inline double longest_sample_ns(double asked_ns) {
    return std::max(5 * asked_ns, 1e9);
}
inline constexpr const char *cut_short_counter = "cut_short";

/// Whether a threshold in this unit is how long a task lasts: "ns", or "ns a leaf".
inline bool is_duration(std::string_view unit) {
    return unit == "ns" || unit.starts_with("ns ");
}

} // namespace forkwise
