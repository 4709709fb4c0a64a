#include "driver/order.hpp"

#include <algorithm>
#include <random>
#include <tuple>

namespace forkwise {
namespace {

using Group = std::vector<Slot>;

/// Gathers the slots that have the same label, and shuffles the groups.
std::vector<Group> shuffled_groups(const Group &slots, std::mt19937_64 &random, auto label) {
    std::map<decltype(label(slots[0])), Group> by_label;
    for (const Slot &slot : slots) by_label[label(slot)].push_back(slot);
    std::vector<Group> groups = to_vector(views::values(by_label));
    ranges::shuffle(groups, random);
    return groups;
}

/// After each full turn the direction changes, so that no arm always follows the same other.
void rotate_arms(Group &arms, int round) {
    const auto count = int(arms.size());
    if (count > 2 && round / count % 2 == 1) ranges::reverse(arms);
    std::rotate(arms.begin(), arms.begin() + round % count, arms.end());
}

} // namespace

std::vector<Slot> order_round(const std::vector<Slot> &slots, std::uint64_t seed, int round) {
    std::seed_seq seeds = {seed, seed >> 32, std::uint64_t(round)};
    std::mt19937_64 random(seeds);
    auto job = [](const Slot &slot) {
        return std::tie(slot.sweep->name, slot.cell->key.workload, slot.cell->key.size);
    };
    auto comparison = [](const Slot &slot) {
        const CellKey &key = slot.cell->key;
        return std::tie(key.params, key.threshold, key.pin, key.threads);
    };
    std::vector<Slot> order;
    for (const Group &block : shuffled_groups(slots, random, job))
        for (Group &arms : shuffled_groups(block, random, comparison)) {
            rotate_arms(arms, round - 1);
            order.append_range(arms);
        }
    return order;
}

} // namespace forkwise
