// Every scheduler, and every value of a parameter, against the default.

#include "analysis/findings.hpp"
#include "analysis/select.hpp"

#include <format>

namespace forkwise {

void Standing::add(const Ratio &ratio) {
    if (!ratio.known()) return;
    ratios.insert(ranges::upper_bound(ratios, ratio.value), ratio.value);
    ++verdicts[ratio.verdict];
}

Standing standing_of(const Analysis &analysis, const Results &cases, const std::string &scheduler,
                     const std::string &baseline) {
    Standing standing{scheduler};
    for (const Result *one : cases)
        standing.add(analysis.ratio(analysis.on(scheduler, *one), analysis.on(baseline, *one)));
    return standing;
}

void find_departures(const Analysis &analysis, Findings &findings) {
    if (analysis.run().kind != "run") return;
    std::map<std::string, Standing> by_name;
    for (const Result *cell : scheduled(analysis.all()))
        for (const auto &[name, value] : cell->key().params) {
            CellKey usual = cell->key();
            usual.params.erase(name);
            const Ratio ratio = analysis.ratio(cell, analysis.find(*cell->sweep, usual));
            if (!ratio.known() || cell->oversubscribed || usual.arm == Arm::control) continue;
            const std::string setting = std::format("{}={}", name, value);
            by_name.try_emplace(setting, setting).first->second.add(ratio);
            findings.stated.push_back(ratio);
        }
    findings.departures = to_vector(views::values(by_name));
}

void add_topic(const Analysis &analysis, const Results &all, Findings &findings) {
    Topic &topic = findings.topics.emplace_back(Topic{all});
    const Results cells =
        filter(scheduled(all), [](const Result &one) { return !one.oversubscribed; });
    // A comparison has its verdict. A search drops and adds cells as it goes, so theirs is no
    // ranking.
    if (cells.empty() || analysis.run().kind != "run") return;

    if (groups(cells, axis::scheduler | axis::threads | axis::threshold | axis::size).size() == 1) {
        const Results largest = groups(cells, tunable_axes(analysis, *cells[0])).back();
        topic.choice = choose_setting(analysis, filter(largest, [&](const Result &one) {
                                          return one.sweep == largest[0]->sweep;
                                      }));
        findings.stated.append_range(topic.choice->stated);
        return;
    }
    topic.cases = cases_of(at_most_threads(cells));
    const auto rivals = by_scheduler(cells);
    topic.reference =
        rivals.contains(default_scheduler) ? default_scheduler : rivals.begin()->first;
    for (const std::string &scheduler : schedulers_of(all))
        if (Standing standing = standing_of(analysis, topic.cases, scheduler, topic.reference);
            scheduler != topic.reference && !standing.ratios.empty())
            topic.standings.push_back(std::move(standing));
}

} // namespace forkwise
