#pragma once

#include "driver/order.hpp"
#include "driver/protocol.hpp"
#include "results/run_writer.hpp"

#include <cmath>
#include <functional>

namespace forkwise {

class Progress;

/// Takes one sample.
using Sampler = std::function<Reply(const Request &)>;

/// Some cells of a sweep, to be measured up to a round.
struct Batch {
    Sweep *sweep;
    std::vector<CellKey> keys;
    int last_round;
};

struct Stage {
    std::string name = {}; ///< Labels the progress; a stage without one shows none.
    Phase phase = Phase::screen;
    std::vector<Batch> batches = {};
    int first_round = 1;
    double deadline_s = HUGE_VAL; ///< On the session's clock.
    bool needs_a_round = false;   ///< The first round runs even if it does not fit.
};

/// Measures a run's cells in rounds, and saves each sample as it arrives.
class Session {
public:
    Session(Run &run, FolderLock lock, Sampler sampler);

    Run &run() { return run_; }

    /// Runs whole rounds for as long as they fit, and returns the number of the last. It skips
    /// samples that the run already has, and cells that have once not ended ok. Keys that are new
    /// to their sweep join the plan. A sample that other processes disturbed is taken again while
    /// there is time to spare.
    int measure(const Stage &stage);

    /// The session's clock: the time that all the run's samples took, also those before a resume.
    double spent_s() const { return spent_s_; }

    /// The time at which that share of the run's budget is spent; never, if it has no budget.
    double budget_mark(double share) const;

private:
    void add_new_cells(const Stage &stage);
    double expected_s(const Slot &slot, Phase phase) const;
    Reply ask_until_undisturbed(const Request &request, const Cell &cell, double spare_s);
    void take_sample(const Slot &slot, Phase phase, int round, double spare_s, Progress &progress);

    Run &run_;
    RunWriter writer_;
    Sampler sampler_;
    double spent_s_ = 0;
    double retaken_s_ = 0; ///< The part of that which went on samples that were dropped.
    double sampled_s_ = 0, guessed_s_ = 0; ///< Of the samples so far, to correct further guesses.
};

/// How long a sample will take, for want of any measurement of that cell.
double guess_sample_s(const Sweep &sweep, const CellKey &key);

} // namespace forkwise
