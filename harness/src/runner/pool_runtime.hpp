#pragma once

#include "runner/runtime.hpp"

namespace forkwise::runner {

class Timeline;

/// forkwise's own schedulers, and the two serial references.
class PoolRuntime : public Runtime {
public:
    std::string version() const override;
    Strings schedulers() const override;
    Builds builds() const override;
    fw_workload select(Request &request) override;
    void host(Trial &trial, Placement &placement, const std::function<void()> &body) override;
    Counters totals() override;

    /// Whether a serial build has called a part of the API that its stand-in lacks.
    static bool went_past_stand_in();

    /// All zero without a pool.
    fw_counts counts() const;

    /// Instruments for the pools to come. Timed runs have neither.
    bool count_forks = false;
    Timeline *timeline = nullptr;
};

} // namespace forkwise::runner
