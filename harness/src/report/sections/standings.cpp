#include "report/sections/standings.hpp"

#include "report/analysis/select.hpp"
#include "report/document/text.hpp"
#include "report/sections/axes.hpp"
#include "report/sections/entries.hpp"
#include "stats/format.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace forkwise::report {
namespace {

std::string head_against_base(const Analysis &analysis, const Results &heads) {
    const auto change = [&](const Result &head) {
        CellKey base = head.key();
        base.arm = Arm::base;
        return analysis.ratio(&head, analysis.find(*head.sweep, base));
    };
    const Results paired = filter(heads, [&](const Result &head) { return change(head).known(); });
    if (paired.empty()) return "";
    std::vector<double> changes;
    for (const Result *head : paired) changes.push_back(change(*head).value);
    const Result *worst = lowest(paired, [&](const Result &head) { return -change(head).value; });
    return fmt::format(
        "In screening, head takes {}x the time of base, as a geometric mean over {}. "
        "The worst ({}) takes {}. The verdict is in verdict.md.",
        stats::format_number(stats::geometric_mean(changes)), counted(paired.size(), "cell"),
        describe(analysis, *worst), stats::format_ratio(change(*worst)));
}

/// The best way to run one workload's largest input.
std::string best_cell(Analysis &analysis, const Results &cells) {
    const bool fixed_work = !analysis.threshold_is_duration(cells[0]->key().workload);
    const unsigned tunable = axis::scheduler | axis::threads | (fixed_work ? axis::threshold : 0);
    const Results family = groups(cells, tunable).back();
    const Result *best = fastest(family);
    if (best == nullptr) return "";

    const CellKey &key = best->key();
    std::string text =
        fmt::format("On {}, the fastest is {} on {}{}: {}", describe(analysis, *best, tunable),
                    key.scheduler, counted(key.threads, "thread"),
                    fixed_work && key.threshold != 0
                        ? " at threshold " + stats::format_count(static_cast<double>(key.threshold))
                        : "",
                    stats::format_time(best->time.value));
    if (const Ratio speedup = analysis.headline(analysis.on(serial_scheduler, *best), best);
        speedup.known() && best->scheduled())
        text += fmt::format(", a speed-up of {} over plain serial code", stated(speedup));

    const Result *next = fastest(filter(
        family, [&](const Result &other) { return other.key().scheduler != key.scheduler; }));
    const Ratio gap = analysis.headline(next, best);
    if (!gap.known()) return text + ".";
    return fmt::format("{}. The next scheduler, {}, takes {} that time: {}.", text,
                       next->key().scheduler, stated(gap), stats::to_string(gap.verdict));
}

/// The scheduler with the lowest mean time, among those that finished the most cases.
std::string leader_of(const Analysis &analysis, const Results &cells, const Columns &columns) {
    const auto schedulers = by_scheduler(cells);
    std::string leader = schedulers.begin()->first;
    for (const auto &[scheduler, own] : schedulers) {
        const std::size_t leaders_cases = schedulers.at(leader).size();
        if (own.size() > leaders_cases ||
            (own.size() == leaders_cases &&
             mean_ratio(analysis, columns.at(scheduler), columns.at(leader)).mean < 1))
            leader = scheduler;
    }
    return leader;
}

std::string best_on_average(const Analysis &analysis, const Results &all) {
    const Results cells = at_most_threads(all);
    const Results cases = cases_of(cells);
    std::vector<std::string> rivals = schedulers_of(cells);
    if (cells[0]->scheduled()) rivals.insert(rivals.begin(), serial_scheduler);
    const Columns columns = columns_of(analysis, cases, rivals);
    const std::string leader = leader_of(analysis, cells, columns);

    std::vector<std::string> clauses;
    for (const std::string &scheduler : rivals) {
        const MeanRatio ratio = mean_ratio(analysis, columns.at(scheduler), columns.at(leader));
        if (scheduler == leader || ratio.cases == 0) continue;
        clauses.push_back(fmt::format(
            "{} {}{}x{}", scheduler, clauses.empty() ? "takes " : "",
            stats::format_number(ratio.mean),
            ratio.cases == cases.size() ? "" : " (" + counted(ratio.cases, "case") + ")"));
    }
    if (clauses.empty()) return "";
    return fmt::format("In {} ({} on {}), {} has the lowest geometric mean time. Against that, {}.",
                       cells[0]->topic(), counted(cases.size(), "case"),
                       counted(cells[0]->key().threads, "thread"), leader, listed(clauses));
}

} // namespace

Columns columns_of(const Analysis &analysis, const Results &cases,
                   const std::vector<std::string> &schedulers) {
    Columns columns;
    for (const Result *one : cases)
        for (const std::string &scheduler : schedulers)
            columns[scheduler].push_back(analysis.on(scheduler, *one));
    return columns;
}

MeanRatio mean_ratio(const Analysis &analysis, const Results &candidates,
                     const Results &baselines) {
    std::vector<double> ratios;
    for (std::size_t i = 0; i < candidates.size(); ++i) {
        const Ratio ratio = analysis.ratio(candidates[i], baselines[i]);
        if (ratio.known()) ratios.push_back(ratio.value);
    }
    if (ratios.empty()) return {NAN, NAN, NAN, 0};
    const auto [least, most] = std::minmax_element(ratios.begin(), ratios.end());
    return {stats::geometric_mean(ratios), *least, *most, ratios.size()};
}

Results cases_of(const Results &cells) {
    Results cases;
    for (const Results &group : groups(cells, axis::scheduler))
        for (const Result *cell : group)
            if (cell == group[0] || cell->sweep != cases.back()->sweep) cases.push_back(cell);
    return cases;
}

std::string standings(Analysis &analysis, const Results &cells) {
    const Results decisive = filter(cells, [](const Result &result) { return result.decisive(); });
    // A search drops and adds cells as it goes, so their medians are no ranking.
    if (decisive.empty() || analysis.run().kind == "tune") return "";
    const Results heads =
        filter(decisive, [](const Result &result) { return result.key().arm == Arm::head; });
    if (!heads.empty()) return head_against_base(analysis, heads);

    const bool one_problem =
        groups(decisive, axis::scheduler | axis::threads | axis::threshold | axis::size).size() ==
        1;
    return one_problem ? best_cell(analysis, decisive) : best_on_average(analysis, decisive);
}

} // namespace forkwise::report
