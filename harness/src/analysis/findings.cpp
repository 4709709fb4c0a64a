#include "analysis/findings.hpp"

#include "analysis/select.hpp"

namespace forkwise {
namespace {

/// The first rung of the last unbroken stretch that keeps half, or null. That stretch need not
/// reach the top: with too few tasks for the threads, efficiency falls again.
const Result *smallest_efficient(const Analysis &analysis, const Results &rungs) {
    const Result *smallest = nullptr;
    for (const Result *rung : views::reverse(rungs)) {
        if (analysis.speedup(*rung).value >= 0.5 * rung->key().threads)
            smallest = rung;
        else if (smallest != nullptr)
            break;
    }
    return smallest;
}

void find_efficiencies(const Analysis &analysis, const Results &cells, Findings &findings) {
    for (const Results &family :
         groups(by_task_size(analysis, cells), axis::size | axis::threshold | axis::scheduler)) {
        findings.efficiency.emplace_back();
        for (const auto &[scheduler, rungs] : by_scheduler(family)) {
            const Result *smallest = smallest_efficient(analysis, rungs);
            findings.efficiency.back().push_back({rungs, smallest});
            if (smallest != nullptr) findings.stated.push_back(analysis.speedup(*smallest));
        }
    }
}

void find_excesses(const Analysis &analysis, const Results &cells, Findings &findings) {
    for (const Results &problem :
         groups(cells, axis::scheduler | axis::threads | axis::threshold)) {
        const Result *alone = lowest(problem, [&](const Result &one) {
            return one.key().threads == 1 ? -analysis.speedup(one).value : NAN;
        });
        const Ratio gain = alone ? analysis.speedup(*alone) : Ratio();
        for (const Result *cell : problem) {
            const Ratio speedup = analysis.speedup(*cell);
            const double threads =
                std::min(cell->key().threads, analysis.run().machine.usable_cpus);
            if (!cell->decisive() || !(speedup.value >= 1.005 * threads)) continue;
            using Cause = Excess::Cause;
            const bool is_real =
                speedup.low > threads && speedup.value > threads * (1 + stats::minimum_margin);
            findings.excesses.push_back({speedup,
                                         !is_real        ? Cause::noise
                                         : is_gain(gain) ? Cause::slow_serial
                                                         : Cause::caches,
                                         gain});
        }
    }
}

} // namespace

Findings findings_of(const Analysis &analysis) {
    Findings findings{};
    std::map<std::string, Results> by_finding, by_topic;
    Strings topics;
    for (const Sweep &sweep : analysis.run().sweeps) {
        const Results cells = analysis.results(sweep);
        if (cells.empty()) continue;
        const bool is_topic = sweep.finding.empty() || analysis.run().kind == "compare";
        Results &pile = is_topic ? by_topic[cells[0]->topic()] : by_finding[sweep.finding];
        if (is_topic && pile.empty()) topics.push_back(cells[0]->topic());
        pile.append_range(cells);
        find_excesses(analysis, cells, findings);
    }
    find_ties(analysis, by_finding["executor"], findings);
    judge_claims(analysis, scheduled(by_finding["published"]), findings);
    find_efficiencies(analysis, scheduled(by_finding["efficiency"]), findings);
    findings.starvation = scheduled(by_finding["starvation"]);
    findings.latency = scheduled(by_finding["latency"]);
    for (const std::string &topic : topics) add_topic(analysis, by_topic[topic], findings);
    find_departures(analysis, findings);
    return findings;
}

std::map<std::string, std::vector<CellKey>> cells_to_confirm(const Run &run) {
    const Analysis screening(run, false);
    std::set<const Result *> chosen;
    for (const Ratio &ratio : findings_of(screening).stated) {
        if (!ratio.known() || ratio.candidate == ratio.baseline) continue;
        for (const Result *cell : {ratio.candidate, ratio.baseline})
            chosen.insert({cell, screening.find(*cell->sweep, cell->key().with(Arm::control))});
    }
    std::map<std::string, std::vector<CellKey>> keys;
    for (const Result *cell : chosen)
        if (cell != nullptr) keys[cell->sweep->name].push_back(cell->key());
    return keys;
}

bool is_steady(const Results &cells, const std::string &counter) {
    constexpr double widest_interval = 2;
    const Results steady = filter(cells, [&](const Result &cell) {
        const stats::Estimate value = cell.counter(counter);
        return value.high <= widest_interval * value.low;
    });
    return 2 * steady.size() >
           filter(cells, [](const Result &cell) { return cell.time.known(); }).size();
}

} // namespace forkwise
