// The executor against work stealing against async mode, over task sizes.

#include "analysis/select.hpp"
#include "report/document/text.hpp"
#include "report/sections/axes.hpp"
#include "report/sections/entries.hpp"
#include "report/sections/sections.hpp"
#include "stats/format.hpp"
#include "support/text.hpp"

#include <format>

namespace forkwise::report {
namespace {

using stats::Verdict;

constexpr const char *executor = ExecutorFinding::executor, *stealing = ExecutorFinding::stealing,
                     *async_mode = ExecutorFinding::async_mode;
constexpr unsigned ladder_axes = axis::size | axis::threshold | axis::scheduler;

std::string kind_of_work(const Ladder &ladder) {
    const std::string &workload = ladder.rungs[0]->key().workload;
    if (workload == "tree") return "recursive work";
    if (workload == "flat") return "flat work";
    return workload == "events" ? "event chains" : workload;
}

std::string task_size(const Analysis &analysis, const Ladder &ladder, std::size_t rung) {
    return stats::format_time(analysis.task_ns(*ladder.rungs[rung]));
}

/// The sizes from a rung up that have this verdict.
Strings sizes_judged(const Analysis &analysis, const Ladder &ladder, Verdict verdict,
                     std::size_t from) {
    Strings sizes;
    for (std::size_t rung = from; rung < ladder.rungs.size(); ++rung)
        if (ladder.executor[rung].verdict == verdict)
            sizes.push_back(task_size(analysis, ladder, rung));
    return sizes;
}

std::string tie_words(const Analysis &analysis, const Ladder &ladder) {
    if (!ladder.tie) {
        const auto losses = sizes_judged(analysis, ladder, Verdict::slower, 0);
        return losses.empty() ? "no tie is shown"
                              : "no tie is shown, and it is slower at " + losses.back();
    }
    const std::size_t rung = *ladder.tie;
    const auto open = sizes_judged(analysis, ladder, Verdict::inconclusive, rung);
    return std::format("it {} {} tasks of {}{}{}",
                       ladder.executor[rung].verdict == Verdict::faster ? "is ahead" : "ties",
                       rung == 0 ? "even with" : "from", task_size(analysis, ladder, rung),
                       ladder.executor[rung].confirmed ? "" : " (unconfirmed)",
                       open.empty() ? "" : ", though it is inconclusive at " + listed(open));
}

std::string ladder_words(const Analysis &analysis, const Ladder &ladder) {
    std::string text = std::format("On {}, {}.", kind_of_work(ladder), tie_words(analysis, ladder));
    if (ladder.executor[0].verdict == Verdict::slower)
        text += std::format(" With tasks of {} it is {}.", task_size(analysis, ladder, 0),
                            verdict_words(ladder.executor[0]));
    const Ratio &async = ladder.async_mode[0];
    if (async.known() && async.candidate->counter("max_wait_ns").known())
        text += std::format(
            " There, a task's longest wait is {} in async mode and {} with work stealing.",
            interval_entry(async.candidate->counter("max_wait_ns")).text,
            interval_entry(async.baseline->counter("max_wait_ns")).text);
    return text;
}

/// For ladders without a tie. That need be no loss: a short budget leaves large tasks undecided.
std::string loss_words(const Analysis &analysis, const std::vector<Ladder> &ladders) {
    double loses_at = 0, largest = 0;
    for (const Ladder &ladder : ladders)
        for (const auto &[rung, ratio] : views::zip(ladder.rungs, ladder.executor)) {
            const double task_ns = analysis.task_ns(*rung);
            largest = std::max(largest, task_ns);
            if (ratio.verdict == Verdict::slower) loses_at = std::max(loses_at, task_ns);
        }
    if (loses_at == 0) return " is inconclusive against work stealing.";
    return std::format(" can be slower with tasks of {}{}.", stats::format_time(loses_at),
                       loses_at == largest ? ", the largest tried"
                                           : "; larger ones are inconclusive");
}

Table ladder_table(const Analysis &analysis, const Ladder &ladder) {
    Table table{Axes(analysis, ladder.rungs, ladder_axes).caption("Times by the work in one task"),
                {"Task", "Size", executor, stealing, async_mode,
                 std::format("{} against {}", executor, stealing),
                 std::format("{} against {}", async_mode, stealing)}};
    for (const auto &[rung, central, async] :
         views::zip(ladder.rungs, ladder.executor, ladder.async_mode))
        table.rows.push_back({time_entry(analysis.task_ns(*rung)),
                              count_entry(double(rung->key().size)), time_entry(central.candidate),
                              time_entry(rung), time_entry(async.candidate), verdict_entry(central),
                              verdict_entry(async)});
    return table;
}

std::optional<Chart> ladder_chart(const Analysis &analysis, const Ladder &ladder) {
    LinePlot plot{{"executor " + ladder.rungs[0]->key().workload,
                   "Executor and async mode against work stealing on " + kind_of_work(ladder),
                   describe(analysis, *ladder.rungs[0], ladder_axes) +
                       "; medians with 95% intervals; lower is faster"},
                  {"Work in one task", Scale::Unit::time},
                  {"Time over work stealing's time", Scale::Unit::factor}};
    plot.traces = {{executor, {}}, {async_mode, {}}};
    plot.guides = {{stealing, {}}};
    for (std::size_t i = 0; i < ladder.rungs.size(); ++i) {
        const double task_ns = analysis.task_ns(*ladder.rungs[i]);
        const bool oversubscribed = ladder.rungs[i]->oversubscribed;
        plot.traces[0].points.push_back({task_ns, ladder.executor[i], oversubscribed});
        plot.traces[1].points.push_back({task_ns, ladder.async_mode[i], oversubscribed});
        plot.guides[0].points.push_back({task_ns, stats::exactly(1)});
    }
    return make_chart(plot);
}

} // namespace

std::string executor_words(const Analysis &analysis, const ExecutorFinding &finding) {
    if (finding.widest.empty()) return "";
    if (const Doubt doubt = doubt_about(finding.cells); doubt != Doubt::none)
        return doubt_words(doubt);
    // The sizes from which every kind of work that ties does so, and is not shown to lose.
    double ties_from = 0, open_from = 0;
    Strings others;
    for (const Ladder &ladder : finding.widest) {
        if (!ladder.tie) {
            others.push_back(kind_of_work(ladder));
            continue;
        }
        std::size_t open = *ladder.tie;
        while (open > 0 && ladder.executor[open - 1].verdict == Verdict::inconclusive) --open;
        ties_from = std::max(ties_from, analysis.task_ns(*ladder.rungs[*ladder.tie]));
        open_from = std::max(open_from, analysis.task_ns(*ladder.rungs[open]));
    }
    const std::string lead =
        std::format("On {}, an executor ({})",
                    counted(finding.widest[0].rungs[0]->key().threads, "thread"), executor);
    if (others.size() == finding.widest.size()) return lead + loss_words(analysis, finding.widest);
    // Without the second size, a reader would take the executor to be slower on all smaller tasks.
    return std::format("{} keeps up from tasks of {}{}{}.", lead, stats::format_time(ties_from),
                       open_from < ties_from ? ", perhaps from " + stats::format_time(open_from)
                                             : "",
                       others.empty() ? "" : "; not shown for " + listed(others));
}

Section executor_tie(const Analysis &analysis, const ExecutorFinding &finding) {
    Section section{executor_title};
    if (finding.ladders.empty()) return section;
    add_finding(section, finding.cells,
                std::format("An executor ({}) has one queue for all threads. Work stealing ({}) "
                            "gives each its own, and async mode ({}) runs the oldest task there "
                            "first. From what task size does the executor tie?",
                            executor, stealing, async_mode));
    for (const Ladder &ladder : finding.widest)
        add_finding(section, finding.cells, ladder_words(analysis, ladder));
    for (const Ladder &ladder : finding.ladders) {
        section.add(Depth::brief, ladder_table(analysis, ladder));
        section.add(ladder_chart(analysis, ladder));
    }
    section.add(Depth::brief,
                noise_words(analysis, finding.cells) +
                    " On recursive work fifo and steal run the same code. Every fork on central "
                    "leaves the inline fast path, and its time includes that call.");
    return section;
}

} // namespace forkwise::report
