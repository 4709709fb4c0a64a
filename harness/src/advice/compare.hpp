// Decides whether a head is slower than its base. docs/compare.md explains the rules.
#pragma once

#include "driver/session.hpp"
#include "stats/stats.hpp"

namespace forkwise::advice {

/// The chance of a false alarm, over all cells and all looks at them.
inline constexpr double strict_alpha = 0.001;

/// A comparison that could have missed a slowdown of more than this is too noisy to pass.
inline constexpr double blind_limit = 0.15;

struct ComparedCell {
    enum class State { open, not_slower, faster, slower, failed, skipped };

    std::size_t sweep; ///< Its position in the run.
    CellKey key;       ///< With Arm::none.
    State state = State::open;
    stats::Estimate ratio = {NAN, NAN, NAN, 0}; ///< Head over base, at 95%, in its latest phase.
    Phase phase = Phase::screen;
    std::string trouble = {}; ///< Why it failed or was skipped.
};

struct Comparison {
    enum class Outcome { passed, failed, regression, too_noisy };

    Outcome outcome = Outcome::passed;
    std::vector<ComparedCell> cells;
    std::map<std::string, std::string> missing; ///< Schedulers, and why.
    /// The smallest slowdown that could not have gone unnoticed in any cell; infinite if some cell
    /// has too few rounds.
    double sensitivity = stats::minimum_margin;
};

/// Replaces each cell by its base, its head, and a control that repeats the base.
void add_arms(std::vector<Sweep> &sweeps);

/// Screens every cell, and confirms the suspects on fresh rounds, within the run's budget.
Comparison compare(Session &session);

/// The verdict and a table, as Markdown that also reads well as plain text.
std::string describe(const Comparison &comparison, const std::string &base,
                     const std::string &head);

} // namespace forkwise::advice
