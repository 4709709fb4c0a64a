// Every scheduler of a topic against the default.

#include "analysis/findings.hpp"
#include "analysis/select.hpp"

#include <algorithm>

namespace forkwise {

Standing standing_of(const Analysis &analysis, const Results &cases, const std::string &scheduler,
                     const std::string &baseline) {
    Standing standing{scheduler};
    for (const Result *one : cases) {
        const Ratio ratio =
            analysis.ratio(analysis.on(scheduler, *one), analysis.on(baseline, *one));
        if (!ratio.known()) continue;
        standing.ratios.push_back(ratio.value);
        ++standing.verdicts[ratio.verdict];
    }
    std::sort(standing.ratios.begin(), standing.ratios.end());
    return standing;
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
        findings.stated.insert(findings.stated.end(), topic.choice->stated.begin(),
                               topic.choice->stated.end());
        return;
    }
    topic.cases = cases_of(at_most_threads(cells));
    const auto rivals = by_scheduler(cells);
    topic.reference = rivals.count(default_scheduler) ? default_scheduler : rivals.begin()->first;
    for (const std::string &scheduler : schedulers_of(all))
        if (Standing standing = standing_of(analysis, topic.cases, scheduler, topic.reference);
            scheduler != topic.reference && !standing.ratios.empty())
            topic.standings.push_back(std::move(standing));
}

} // namespace forkwise
