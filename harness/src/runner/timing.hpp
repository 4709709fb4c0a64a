#pragma once

#include "runner/activity.hpp"
#include "runner/trial.hpp"

#include <functional>

namespace forkwise::runner {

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
    Activity activity;   ///< Of all the runs together, and the untimed steps between them.
    double timed_ns = 0; ///< Of all the runs together.
};

/// Warms up for at least `warm_up_ms`, then times runs for at least the request's min_time_ms, or
/// one run if that is 0. Every run is verified. `first_run_ns` is how long the run before took, and
/// `totals` gives running counts, such as steals.
Timing time_trial(Trial &trial, double first_run_ns, double warm_up_ms,
                  const std::function<Counters()> &totals);

/// One verified run, outside Google Benchmark. Returns when the timed part took place.
Interval run_once(Trial &trial);

} // namespace forkwise::runner
