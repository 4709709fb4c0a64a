#include "analysis/tuning.hpp"

#include "analysis/select.hpp"

namespace forkwise {
namespace {

Results scheduled_in(const Analysis &analysis, const std::string &name) {
    for (const Sweep &sweep : analysis.run().sweeps)
        if (sweep.name == name) return scheduled(analysis.results(sweep));
    return {};
}

} // namespace

AtSize judge_size(const Analysis &analysis, const Result &cell) {
    const Ratio speedup = analysis.speedup(cell);
    if (!speedup.bounded()) return AtSize::unknown;
    if (cell.disturbed || speedup.candidate->disturbed) return AtSize::unclear;
    if (is_gain(speedup)) return AtSize::gains;
    return is_unsteady(speedup) ? AtSize::unclear : AtSize::no_gain;
}

Tuning judge_search(const Analysis &analysis) {
    const Results tried = scheduled_in(analysis, search_sweep);
    Tuning tuning{
        choose_setting(analysis,
                       filter(tried, [](const Result &one) { return !one.fresh.empty(); })),
        tried.size()};
    // A busy machine may have kept the best setting out of the finals.
    if (doubt_about(tried) == Doubt::busy) tuning.choice.doubt = Doubt::busy;
    for (const Result *cell : scheduled_in(analysis, sizes_sweep)) { // By rising size.
        const AtSize outcome = judge_size(analysis, *cell);
        if (outcome == AtSize::gains && !tuning.smallest_gain) tuning.smallest_gain = cell;
        if (outcome == AtSize::no_gain) tuning.largest_loss = cell;
        if (outcome == AtSize::unclear) tuning.unclear = cell;
    }
    return tuning;
}

} // namespace forkwise
