#include "analysis/select.hpp"

#include "results/schedulers.hpp"

namespace forkwise {
namespace {

/// The serial references, then the library's schedulers, then all others alike.
std::size_t rank(std::string_view scheduler) {
    if (is_serial(scheduler)) return scheduler == serial_scheduler ? 0 : 1;
    return 2 + library_rank(scheduler);
}

} // namespace

bool is_own(const std::string &scheduler) {
    return is_serial(scheduler) || library_rank(scheduler) < library_schedulers().size();
}

bool SchedulerOrder::operator()(const std::string &left, const std::string &right) const {
    return rank(left) != rank(right) ? rank(left) < rank(right) : left < right;
}

std::vector<Results> groups(const Results &results, unsigned free) {
    std::map<CellKey, Results> split;
    for (const Result *result : results) {
        CellKey key = result->key();
        if (free & axis::workload) key.workload.clear();
        if (free & axis::size) key.size = 0;
        if (free & axis::threshold) key.threshold = 0;
        if (free & axis::scheduler) key.scheduler.clear();
        if (free & axis::threads) key.threads = 0;
        split[std::move(key)].push_back(result);
    }
    return to_vector(views::values(split) | views::as_rvalue);
}

std::map<std::string, Results, SchedulerOrder> by_scheduler(const Results &results) {
    return {std::from_range, by(&CellKey::scheduler, results)};
}

Strings schedulers_of(const Results &results) {
    return to_vector(views::keys(by_scheduler(results)));
}

Results at_most_threads(const Results &results) {
    Results chosen;
    for (auto &[threads, group] : by(&CellKey::threads, results))
        if (chosen.empty() || !group.front()->oversubscribed) chosen = std::move(group);
    return chosen;
}

const Result *fastest(const Analysis &analysis, const Results &results) {
    const Results decisive = filter(results, &Result::decisive);
    // Ratios to any one of them cancel the drift that plain times have.
    const Result *anchor = lowest(decisive, [](const Result &one) { return one.time.value; });
    return lowest(decisive,
                  [&](const Result &one) { return analysis.first_look(&one, anchor).value; });
}

Results cases_of(const Results &cells) {
    Results cases;
    for (const Results &group : groups(cells, axis::scheduler))
        for (const Result *cell : group)
            if (cell == group[0] || cell->sweep != cases.back()->sweep) cases.push_back(cell);
    return cases;
}

Results by_task_size(const Analysis &analysis, const Results &results) {
    std::multimap<double, const Result *> ladder;
    for (const Result *result : results)
        if (const double task_ns = analysis.task_ns(*result); std::isfinite(task_ns))
            ladder.emplace(task_ns, result);
    return to_vector(views::values(ladder));
}

} // namespace forkwise
