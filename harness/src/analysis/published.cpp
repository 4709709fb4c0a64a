// The three claims of the Java tutorial "ForkJoinThreds, ForkJoinTasks, ForkJoinPool".

#include "analysis/findings.hpp"
#include "analysis/select.hpp"

namespace forkwise {
namespace {

using stats::Verdict;

/// "About ten times" is taken as within a factor of two.
Judgement judge_tiny_threshold(const Analysis &analysis, const Results &cells) {
    const Results tiny = at_most_threads(filter(cells, [](const Result &cell) {
        return cell.key().size == 1'000'000 && cell.key().threshold == 2 && cell.decisive();
    }));
    if (tiny.empty()) return {};
    const CellKey large = tiny[0]->key().with(&CellKey::threshold, 10'000);
    const Ratio cost = analysis.ratio(tiny[0], analysis.find(*tiny[0]->sweep, large));
    Ruling outcome = Ruling::inconclusive;
    if (cost.low >= 5 && cost.high <= 20) outcome = Ruling::holds;
    if (cost.high < 5 || cost.low > 20) outcome = Ruling::fails;
    return {cost.known() && cost.baseline->decisive() ? outcome : Ruling::inconclusive, cost};
}

/// For a claim that the candidate is not faster.
Judgement unless_faster(const Ratio &ratio) {
    if (ratio.verdict == Verdict::inconclusive) return {Ruling::inconclusive, ratio};
    return {ratio.verdict == Verdict::faster ? Ruling::fails : Ruling::holds, ratio};
}

/// The claim holds if there is one step up in threads that brings no gain, so try the worst step.
Judgement judge_more_threads(const Analysis &analysis, const Results &cells) {
    const auto with_half = [&](const Result &cell) {
        const CellKey half = cell.key().with(&CellKey::threads, cell.key().threads / 2);
        return half.threads >= 2 && cell.decisive() ? analysis.find(*cell.sweep, half) : nullptr;
    };
    const Result *worst = lowest(cells, [&](const Result &cell) {
        return analysis.first_look(with_half(cell), &cell).value;
    });
    return unless_faster(analysis.ratio(worst, worst ? with_half(*worst) : nullptr));
}

/// One cell that beats the loop refutes the claim, so try the best.
Judgement judge_loop_wins(const Analysis &analysis, const Results &cells) {
    const Results parallel = filter(
        cells, [](const Result &cell) { return cell.key().threads >= 2 && !cell.oversubscribed; });
    const Result *best = lowest(parallel, [&](const Result &cell) {
        return analysis.first_look(&cell, analysis.on(serial_scheduler, cell)).value;
    });
    Judgement judgement =
        unless_faster(analysis.ratio(best, best ? analysis.on(serial_scheduler, *best) : nullptr));
    if (judgement.outcome == Ruling::holds && !ranges::all_of(parallel, &Result::decisive))
        judgement.outcome = Ruling::inconclusive;
    return judgement;
}

} // namespace

void judge_claims(const Analysis &analysis, const Results &cells, Findings &findings) {
    const auto claim = [&](int cpus_needed, Judgement (*judge)(const Analysis &, const Results &)) {
        Claim judged{cpus_needed, {}};
        if (analysis.run().machine.usable_cpus < cpus_needed) return judged;
        for (const auto &[scheduler, own] : by_scheduler(cells)) {
            judged.judgements.push_back(judge(analysis, own));
            judged.judgements.back().scheduler = scheduler;
            findings.stated.push_back(judged.judgements.back().evidence);
        }
        return judged;
    };
    findings.published = {cells, claim(1, judge_tiny_threshold), claim(8, judge_more_threads),
                          claim(2, judge_loop_wins)};
}

} // namespace forkwise
