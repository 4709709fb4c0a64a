// The executor against work stealing against async mode, over task sizes.

#include "report/analysis/select.hpp"
#include "report/document/text.hpp"
#include "report/sections/axes.hpp"
#include "report/sections/entries.hpp"
#include "report/sections/sections.hpp"
#include "stats/format.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace forkwise::report {
namespace {

using stats::Verdict;

constexpr const char *executor = "central";
constexpr const char *stealing = "steal";
constexpr const char *async_mode = "fifo";
constexpr unsigned task_size_axes = axis::size | axis::threshold;

/// The `steal` cells of one workload and thread count, from the smallest tasks to the largest.
using Ladder = Results;

std::string kind_of_work(const Ladder &ladder) {
    const std::string &workload = ladder[0]->key().workload;
    if (workload == "tree") return "recursive work";
    if (workload == "flat") return "flat work";
    return workload == "events" ? "event chains" : workload;
}

Ratio against_stealing(const Analysis &analysis, const char *scheduler, const Result &rung) {
    return analysis.ratio(analysis.on(scheduler, rung), &rung);
}

/// Noise widens the margin, but that must not move the tie to tasks where the executor trails.
bool is_close(const Ratio &ratio) {
    return ratio.value <= 1 + stats::minimum_margin;
}

/// Where screening puts the tie: the first rung that is close and above every clear loss.
std::size_t likely_tie(const Analysis &analysis, const Ladder &ladder) {
    std::size_t likely = ladder.size() - 1;
    for (std::size_t rung = ladder.size(); rung-- > 0;) {
        const Ratio ratio = against_stealing(analysis, executor, *ladder[rung]);
        if (ratio.verdict == Verdict::slower) break;
        if (is_close(ratio)) likely = rung;
    }
    return likely;
}

struct Tie {
    bool found = false;
    std::size_t rung = 0;      ///< The largest if none was found.
    std::vector<Ratio> ratios; ///< The executor's time over work stealing's, for each rung.
};

/// Confirms the likely rung and its neighbours, and takes the first that is shown to tie.
Tie find_tie(Analysis &analysis, const Ladder &ladder) {
    const std::size_t likely = likely_tie(analysis, ladder);
    const std::size_t first = likely == 0 ? 0 : likely - 1;
    Tie tie{false, ladder.size() - 1, {}};
    for (std::size_t rung = 0; rung < ladder.size(); ++rung) {
        const Result *rival = analysis.on(executor, *ladder[rung]);
        const bool near = rung >= first && rung <= likely + 1;
        tie.ratios.push_back(near ? analysis.headline(rival, ladder[rung])
                                  : analysis.ratio(rival, ladder[rung]));
    }
    for (std::size_t rung = ladder.size(); rung-- > first;) {
        const Verdict verdict = tie.ratios[rung].verdict;
        if (verdict == Verdict::slower) break;
        if (verdict == Verdict::inconclusive || !is_close(tie.ratios[rung])) continue;
        tie.found = true;
        tie.rung = rung;
    }
    return tie;
}

std::string task_size(const Analysis &analysis, const Result &rung) {
    return stats::format_time(analysis.task_ns(rung));
}

/// The common advice is that on flat or well-sized tasks the two tie.
const char *advice_verdict(const Tie &tie) {
    if (tie.found) return tie.rung == 0 ? "holds at every size" : "holds from that size";
    return tie.ratios.back().verdict == Verdict::slower ? "does not hold" : "inconclusive";
}

Row tie_row(const Analysis &analysis, const Ladder &ladder, const Tie &tie) {
    const Ratio &there = tie.ratios[tie.rung];
    const auto at = [&](std::size_t rung) -> Entry {
        return {fmt::format("{}: {}", task_size(analysis, *ladder[rung]), stated(tie.ratios[rung])),
                tie.ratios[rung].value};
    };
    return {tie.found ? time_entry(analysis.task_ns(*ladder[tie.rung])) : Entry("no tie shown"),
            at(tie.rung),
            tie.rung == 0 ? Entry() : at(tie.rung - 1),
            {stats::format_percent(analysis.margin(there)), analysis.margin(there)},
            advice_verdict(tie)};
}

std::string no_tie_clause(const Analysis &analysis, const Ladder &ladder, const Tie &tie) {
    const std::string lead = fmt::format("on {} no tie is shown", kind_of_work(ladder));
    for (std::size_t rung = ladder.size(); rung-- > 0;)
        if (tie.ratios[rung].verdict == Verdict::slower)
            return fmt::format(
                "{} (it is slower at {}{})", lead, task_size(analysis, *ladder[rung]),
                rung == tie.rung ? ", the largest size" : ", and inconclusive above");
    return lead + " (the data are inconclusive)";
}

std::string tie_clause(const Analysis &analysis, const Ladder &ladder, const Tie &tie) {
    if (!tie.found) return no_tie_clause(analysis, ladder, tie);
    const std::string size = task_size(analysis, *ladder[tie.rung]);
    const Ratio &there = tie.ratios[tie.rung];
    return fmt::format("on {} it {} {} {} (margin {}{})", kind_of_work(ladder),
                       there.verdict == Verdict::faster ? "is ahead" : "ties",
                       tie.rung == 0 ? "even with tasks of" : "once a task lasts", size,
                       stats::format_percent(analysis.margin(there)),
                       there.confirmed ? "" : ", unconfirmed");
}

void add_ties(Section &section, Analysis &analysis, const std::vector<Ladder> &ladders,
              const Axes &axes) {
    Table table{axes.caption("Where the executor ties, with its time over work stealing's; the "
                             "advice is that on flat or well-sized tasks the two tie"),
                axes.headings({"Ties from", "There", "One size smaller", "Margin", "Advice"})};
    std::string ties;
    std::vector<std::string> smallest;
    for (const Ladder &ladder : ladders) {
        const Tie tie = find_tie(analysis, ladder);
        table.rows.push_back(axes.row(*ladder[0], tie_row(analysis, ladder, tie)));
        ties += (ties.empty() ? "" : "; ") + tie_clause(analysis, ladder, tie);
        if (tie.ratios[0].known())
            smallest.push_back(fmt::format("{} on {} of {}", stats::format_ratio(tie.ratios[0]),
                                           kind_of_work(ladder), task_size(analysis, *ladder[0])));
    }
    section.findings.push_back(
        fmt::format("The executor ({}) against work stealing ({}) on {}: {}.", executor, stealing,
                    counted(ladders[0][0]->key().threads, "thread"), ties));
    if (!smallest.empty())
        section.findings.push_back(
            fmt::format("With the smallest tasks, the executor's time over work stealing's is {}.",
                        listed(smallest)));
    section.add(Depth::brief, std::move(table));
}

/// Async mode only differs where tasks submit tasks, and those workloads report their waits.
void add_async_finding(Section &section, Analysis &analysis, const Ladder &ladder) {
    const Result &rung = *ladder[0];
    const Result *rival = analysis.on(async_mode, rung);
    if (rival == nullptr || !rival->counter("max_wait_ns").known()) return;
    const Ratio ratio = analysis.headline(rival, &rung);
    if (!ratio.known()) return;
    section.findings.push_back(fmt::format("Async mode ({}) takes {} work stealing's time on {} of "
                                           "{}, and a task's longest wait is {} "
                                           "against {}.",
                                           async_mode, stated(ratio), kind_of_work(ladder),
                                           task_size(analysis, rung),
                                           stats::format_time(rival->counter("max_wait_ns").value),
                                           stats::format_time(rung.counter("max_wait_ns").value)));
}

Table ladder_table(const Analysis &analysis, const Ladder &ladder) {
    const Axes axes(analysis, ladder, task_size_axes | axis::scheduler);
    Table table{axes.caption("Times and their ratios"),
                {"Task", "Size", executor, stealing, async_mode,
                 fmt::format("{} / {}", executor, stealing),
                 fmt::format("{} / {}", async_mode, stealing)}};
    for (const Result *rung : ladder)
        table.add([&]() -> Row {
            return {time_entry(analysis.task_ns(*rung)),
                    count_entry(static_cast<double>(rung->key().size)),
                    time_entry(analysis.on(executor, *rung)),
                    time_entry(rung),
                    time_entry(analysis.on(async_mode, *rung)),
                    verdict_entry(against_stealing(analysis, executor, *rung)),
                    verdict_entry(against_stealing(analysis, async_mode, *rung))};
        });
    return table;
}

std::optional<Chart> ladder_chart(const Analysis &analysis, const Ladder &ladder) {
    LinePlot plot{{"executor " + ladder[0]->key().workload,
                   "Executor and async mode against work stealing on " + kind_of_work(ladder),
                   describe(analysis, *ladder[0], task_size_axes | axis::scheduler) +
                       "; medians with 95% intervals; lower is faster"},
                  {"Work in one task", Scale::Unit::time},
                  {"Time over work stealing's time", Scale::Unit::factor}};
    plot.traces = {{executor, {}}, {async_mode, {}}};
    plot.guides = {{stealing, {}}};
    for (const Result *rung : ladder) {
        const double task_ns = analysis.task_ns(*rung);
        for (Trace &trace : plot.traces)
            trace.points.push_back({task_ns, against_stealing(analysis, trace.name.c_str(), *rung),
                                    rung->oversubscribed});
        plot.guides[0].points.push_back({task_ns, stats::exactly(1)});
    }
    return make_chart(plot);
}

std::vector<Ladder> ladders_of(const Analysis &analysis, const Results &results) {
    std::vector<Ladder> ladders = groups(by_task_size(analysis, results), task_size_axes);
    // Recursive work is what the comparison is best known for, so it leads.
    std::reverse(ladders.begin(), ladders.end());
    return ladders;
}

} // namespace

Section executor_tie(Analysis &analysis, const Results &results) {
    Section section{"Executor, work stealing and async mode"};
    const Results rungs =
        filter(results, [](const Result &result) { return result.key().scheduler == stealing; });
    const Results widest =
        filter(at_most_threads(rungs), [](const Result &result) { return !result.oversubscribed; });

    if (const std::vector<Ladder> ladders = ladders_of(analysis, widest); !ladders.empty()) {
        add_ties(section, analysis, ladders,
                 Axes(analysis, widest, task_size_axes | axis::scheduler));
        for (const Ladder &ladder : ladders) add_async_finding(section, analysis, ladder);
    }
    for (const Ladder &ladder : ladders_of(analysis, rungs)) {
        section.add(Depth::brief, ladder_table(analysis, ladder));
        section.add(ladder_chart(analysis, ladder));
    }
    section.add(
        Depth::brief,
        "On recursive work fifo and steal run the same code, so that ratio is a control. "
        "Every fork on central leaves the inline fast path, and its ratio includes that call.");
    return section;
}

} // namespace forkwise::report
