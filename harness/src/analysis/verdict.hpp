// Decides whether a head is slower than its base. docs/compare.md explains the rules.
#pragma once

#include "analysis/analysis.hpp"

#include <array>

namespace forkwise {

/// The chance of a false alarm, over all cells and all looks at them.
inline constexpr double strict_alpha = 0.001;

/// A comparison that could have missed a slowdown of more than this is too noisy to pass.
inline constexpr double blind_limit = 0.15;

inline constexpr std::array compared_arms = {Arm::base, Arm::head, Arm::control};

/// The confirming rounds after which the suspects are judged. A cell that is decided drops out,
/// which leaves the rest of the budget to the others. Each look pays its share of the alpha.
inline constexpr std::array looks = {24, 48, 96, 192, 384, 768};

struct ComparedCell {
    enum class State { open, not_slower, faster, slower, failed, skipped };

    std::size_t sweep; ///< Its position in the run.
    CellKey key;       ///< With Arm::none.
    State state = State::open;
    stats::Estimate ratio = {}; ///< Head over base, at 95%, in its latest phase.
    Phase phase = Phase::screen;
    std::string trouble = {};                   ///< Why it failed or was skipped.
    bool is_suspect = false;                    ///< Further rounds could still change its state.
    bool unverified = false, disturbed = false; ///< On either side.
};

struct Comparison {
    Outcome outcome = Outcome::passed;
    std::vector<ComparedCell> cells;
    /// The smallest slowdown that could not have gone unnoticed in any cell; infinite if some cell
    /// has too few rounds.
    double sensitivity = stats::minimum_margin;

    std::size_t count(ComparedCell::State state) const {
        return ranges::count(cells, state, &ComparedCell::state);
    }
};

/// What the run's samples say so far. It replays each look, so a stored run gives the verdict that
/// it gave when it was measured.
Comparison judge_comparison(const Run &run);

} // namespace forkwise
