#include "analysis/choice.hpp"

#include "analysis/select.hpp"

namespace forkwise {
namespace {

/// Walks away from the pick, and returns the last cell that is close to it.
const Result *last_good(const Analysis &analysis, const Results &line, const Result *pick,
                        std::vector<Ratio> &stated) {
    const Result *good = pick;
    for (const Result *next : ranges::subrange(ranges::find(line, pick) + 1, line.end())) {
        const Ratio ratio = analysis.ratio(next, pick);
        if (ratio.verdict == stats::Verdict::inconclusive) stated.push_back(ratio);
        if (!next->decisive() || !ratio.is_close()) break;
        good = next;
    }
    return good;
}

void add_candidate(const Analysis &analysis, const Results &own, Choice &choice) {
    const Result *best = fastest(analysis, own);
    if (best == nullptr) return;
    const Result *pick = best;
    std::vector<Ratio> fewer;
    for (const auto &[threads, group] : by(&CellKey::threads, own)) {
        if (threads >= best->key().threads) break;
        const Ratio &ratio = fewer.emplace_back(analysis.ratio(fastest(analysis, group), best));
        if (ratio.verdict != stats::Verdict::slower) choice.stated.push_back(ratio);
        if (ratio.keeps_up() && pick == best) pick = ratio.candidate;
    }
    const Results line = by(&CellKey::threads, own).at(pick->key().threads);
    const Result *finest =
        last_good(analysis, to_vector(views::reverse(line)), pick, choice.stated);
    const Result *coarsest = last_good(analysis, line, pick, choice.stated);
    choice.candidates.push_back({best, pick, finest, coarsest, analysis.speedup(*best), {}, fewer});
}

} // namespace

Doubt doubt_about(const Results &cells) {
    const Results timed =
        filter(cells, [](const Result &one) { return one.time.known() && !one.oversubscribed; });
    if (ranges::any_of(timed, &Result::unverified)) return Doubt::unverified;
    for (const auto &[threads, group] : by(&CellKey::threads, timed))
        if (3 * filter(group, &Result::disturbed).size() >= group.size()) return Doubt::busy;
    const bool has_interval = any(timed, [](const Result &one) { return one.time.bounded(); });
    return has_interval || timed.empty() ? Doubt::none : Doubt::too_few_rounds;
}

bool is_gain(const stats::Estimate &speedup) {
    return speedup.value > 1 + stats::minimum_margin && !(speedup.low <= 1);
}

bool is_unsteady(const stats::Estimate &speedup) {
    constexpr double large_gain = 1.5;
    return !is_gain(speedup) && speedup.high > large_gain;
}

bool Choice::stays_serial() const {
    const Ratio &speedup = candidates.at(recommended).speedup;
    return speedup.known() && !is_gain(speedup);
}

unsigned tunable_axes(const Analysis &analysis, const Result &cell) {
    return axis::scheduler | axis::threads |
           (analysis.info(cell).threshold_is_duration() ? 0 : axis::threshold);
}

Choice choose_setting(const Analysis &analysis, const Results &cells) {
    Choice choice{cells, doubt_about(cells)};
    std::vector<Candidate> &candidates = choice.candidates;
    for (const auto &[scheduler, own] : by_scheduler(cells)) add_candidate(analysis, own, choice);
    if (candidates.empty()) return choice;

    const Results bests = mapped(candidates, &Candidate::best);
    const auto position = [&](const Result *best) {
        return std::size_t(ranges::find(bests, best) - bests.begin());
    };
    const Results usual = by_scheduler(bests)[default_scheduler];
    choice.recommended = choice.reference =
        position(fastest(analysis, usual.empty() ? bests : usual));
    for (Candidate &one : candidates) {
        one.against_reference = analysis.ratio(one.best, bests[choice.reference]);
        choice.stated.insert(choice.stated.end(), {one.speedup, one.against_reference});
    }
    const Results faster = filter(bests, [&](const Result &one) {
        return candidates[position(&one)].against_reference.verdict == stats::Verdict::faster;
    });
    if (!faster.empty()) choice.recommended = position(fastest(analysis, faster));
    if (const Result *serial = analysis.on(serial_scheduler, *bests[0]);
        serial && serial->disturbed)
        choice.doubt = Doubt::busy;
    const auto may_gain = [&](const Result &one) {
        return one.key().threads > 1 && one.decisive() && is_unsteady(analysis.speedup(one));
    };
    if (choice.doubt == Doubt::none && choice.stays_serial() && any(cells, may_gain))
        choice.doubt = Doubt::unsteady;
    return choice;
}

} // namespace forkwise
