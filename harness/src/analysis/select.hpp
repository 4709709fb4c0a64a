// Picking and grouping results.
#pragma once

#include "analysis/analysis.hpp"

#include <functional>

namespace forkwise {

/// Axes of a cell's key, as bits.
namespace axis {
inline constexpr unsigned workload = 1, size = 2, threshold = 4, scheduler = 8, threads = 16;
}

/// Whether it is serial code or one of the library's schedulers, and so no peer or command.
bool is_own(const std::string &scheduler);

/// Serial code, then the library's schedulers, then the others alphabetically.
struct SchedulerOrder {
    bool operator()(const std::string &left, const std::string &right) const;
};

/// Results that differ only along the `free` axes, group by group in key order.
std::vector<Results> groups(const Results &results, unsigned free);

std::map<std::string, Results, SchedulerOrder> by_scheduler(const Results &results);

Strings schedulers_of(const Results &results);

/// Those with the most threads that the machine has CPUs for; failing that, with the fewest.
Results at_most_threads(const Results &results);

/// `keep` takes a Result, or is one of its members.
Results filter(const Results &results, auto keep) {
    Results kept = results;
    std::erase_if(kept, [&](const Result *one) { return !std::invoke(keep, *one); });
    return kept;
}

bool any(const Results &results, auto condition) {
    return !filter(results, condition).empty();
}

/// Without the serial references.
inline Results scheduled(const Results &results) {
    return filter(results, &Result::scheduled);
}

/// Grouped by the value of one field of the key, such as &CellKey::threads.
template <typename Field>
std::map<Field, Results> by(Field CellKey::*field, const Results &results) {
    std::map<Field, Results> split;
    for (const Result *result : results) split[result->key().*field].push_back(result);
    return split;
}

/// The result with the lowest score that is not NaN, or null.
const Result *lowest(const Results &results, auto score) {
    const Result *best = nullptr;
    double best_score = INFINITY;
    for (const Result *result : results)
        if (const double value = score(*result); value < best_score)
            best = result, best_score = value;
    return best;
}

/// The fastest of those that a finding may rest on, or null. They must be from one sweep.
const Result *fastest(const Analysis &analysis, const Results &results);

/// Any one cell of each case: of each group, within a sweep, that differs only in the scheduler.
Results cases_of(const Results &cells);

/// In order of Analysis::task_ns, without those for which it is unknown.
Results by_task_size(const Analysis &analysis, const Results &results);

} // namespace forkwise
