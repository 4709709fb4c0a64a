#pragma once

#include "cell/trial.hpp"

#include <functional>

namespace forkwise::cell {

/// Two readings of fw_now.
struct Interval {
    int64_t begin;
    int64_t end;
    int64_t length() const { return end - begin; }
};

/// Times and counters are per run of the workload.
struct Timing {
    double wall_ns = 0;
    double cpu_ns = 0;
    int64_t iterations = 0;
    Counters counters;
};

/// Runs the trial for at least `warm_up_ms`, then times it for about the request's min_time_ms.
/// A min_time_ms of 0 asks for one cold run. Every run is verified. `totals` gives running counts,
/// such as steals.
Timing time_trial(Trial &trial, double warm_up_ms, const std::function<Counters()> &totals);

/// One verified run, outside Google Benchmark. Returns when the timed part took place.
Interval run_once(Trial &trial);

} // namespace forkwise::cell
