#pragma once

#include "results/run.hpp"

namespace forkwise {

struct Slot {
    const Sweep *sweep;
    Cell *cell;
};

/// The order of one round, which the seed and the round decide. Cells of one sweep, workload and
/// size stay together, and those that differ only in scheduler and arm are neighbours. Which of
/// the neighbours goes first rotates from round to round.
std::vector<Slot> order_round(const std::vector<Slot> &slots, std::uint64_t seed, int round);

} // namespace forkwise
