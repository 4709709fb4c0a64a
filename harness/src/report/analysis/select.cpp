#include "report/analysis/select.hpp"

#include <algorithm>

namespace forkwise::report {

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
    std::vector<Results> ordered;
    ordered.reserve(split.size());
    for (auto &[key, group] : split) ordered.push_back(std::move(group));
    return ordered;
}

std::map<std::string, Results, SchedulerOrder> by_scheduler(const Results &results) {
    auto split = by(&CellKey::scheduler, results);
    return {std::make_move_iterator(split.begin()), std::make_move_iterator(split.end())};
}

std::vector<std::string> schedulers_of(const Results &results) {
    std::vector<std::string> names;
    for (const auto &[scheduler, own] : by_scheduler(results)) names.push_back(scheduler);
    return names;
}

Results at_most_threads(const Results &results) {
    Results chosen;
    for (auto &[threads, group] : by(&CellKey::threads, results))
        if (chosen.empty() || !group.front()->oversubscribed) chosen = std::move(group);
    return chosen;
}

Results scheduled(const Results &results) {
    return filter(results, [](const Result &result) { return result.scheduled(); });
}

const Result *fastest(const Results &results) {
    return lowest(results,
                  [](const Result &result) { return result.decisive() ? result.time.value : NAN; });
}

Results by_task_size(const Analysis &analysis, const Results &results) {
    std::multimap<double, const Result *> ladder;
    for (const Result *result : results)
        if (const double task_ns = analysis.task_ns(*result); std::isfinite(task_ns))
            ladder.emplace(task_ns, result);
    Results ordered;
    for (const auto &[task_ns, result] : ladder) ordered.push_back(result);
    return ordered;
}

} // namespace forkwise::report
