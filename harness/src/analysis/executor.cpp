// From what task size the executor keeps up with work stealing.

#include "analysis/findings.hpp"
#include "analysis/select.hpp"

namespace forkwise {
namespace {

using stats::Verdict;

/// Where screening puts the tie: the first rung that is close and above every clear loss.
std::size_t likely_tie(const Analysis &analysis, const Results &rungs) {
    std::size_t likely = rungs.size() - 1;
    for (std::size_t rung = rungs.size(); rung-- > 0;) {
        const Ratio ratio =
            analysis.first_look(analysis.on(ExecutorFinding::executor, *rungs[rung]), rungs[rung]);
        if (ratio.verdict == Verdict::slower) break;
        if (ratio.is_close()) likely = rung;
    }
    return likely;
}

Ladder climb(const Analysis &analysis, const Results &rungs, std::vector<Ratio> &stated) {
    const auto against_stealing = [&](const char *scheduler) {
        return mapped(rungs, [&](const Result *rung) {
            return analysis.ratio(analysis.on(scheduler, *rung), rung);
        });
    };
    Ladder ladder{rungs,
                  against_stealing(ExecutorFinding::executor),
                  against_stealing(ExecutorFinding::async_mode),
                  {}};
    const std::size_t likely = likely_tie(analysis, rungs), first = likely == 0 ? 0 : likely - 1;
    for (std::size_t rung = first; rung < rungs.size(); ++rung) {
        const Ratio &ratio = ladder.executor[rung];
        if (rung <= likely + 1 || ratio.verdict == Verdict::inconclusive) stated.push_back(ratio);
        if (ratio.verdict == Verdict::slower) ladder.tie.reset();
        if (ratio.keeps_up() && !ladder.tie) ladder.tie = rung;
    }
    // Async mode only differs where tasks submit tasks, and those workloads report their waits.
    if (rungs[0]->counter("max_wait_ns").known()) stated.push_back(ladder.async_mode[0]);
    return ladder;
}

} // namespace

void find_ties(const Analysis &analysis, const Results &cells, Findings &findings) {
    ExecutorFinding &finding = findings.executor;
    finding.cells = cells;
    const Results rungs = by_task_size(analysis, by_scheduler(cells)[ExecutorFinding::stealing]);
    // Recursive work is what the comparison is best known for, so it leads.
    for (const Results &own : views::reverse(groups(rungs, axis::size | axis::threshold))) {
        const bool is_widest = !own[0]->oversubscribed &&
                               own[0]->key().threads == at_most_threads(rungs)[0]->key().threads;
        std::vector<Ratio> unstated;
        finding.ladders.push_back(climb(analysis, own, is_widest ? findings.stated : unstated));
        if (is_widest) finding.widest.push_back(finding.ladders.back());
    }
}

} // namespace forkwise
