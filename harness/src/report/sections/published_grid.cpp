// The table of the Java tutorial "ForkJoinThreds, ForkJoinTasks, ForkJoinPool", rerun and judged.

#include "report/analysis/select.hpp"
#include "report/document/text.hpp"
#include "report/sections/axes.hpp"
#include "report/sections/entries.hpp"
#include "report/sections/sections.hpp"
#include "report/sections/trends.hpp"
#include "stats/format.hpp"

#include <fmt/core.h>

#include <array>

namespace forkwise::report {
namespace {

using stats::Verdict;

struct PublishedRow {
    std::int64_t elements, threshold;
    const char *on_2_4_and_8_threads;
    const char *plain_loop;
};

constexpr PublishedRow published[] = {
    {10'000, 2, "10 / 9 / 10", "3"},          {10'000, 1000, "3 / 4 / 4", "3"},
    {10'000, 10'000, "3 / 3 / 3", "3"},       {100'000, 2, "33 / 33 / 27", "5"},
    {100'000, 1000, "9 / 9 / 9", "5"},        {100'000, 10'000, "7 / 7 / 8", "5"},
    {1'000'000, 2, "300 / 278 / 268", "7"},   {1'000'000, 1000, "25 / 35 / 55", "7"},
    {1'000'000, 10'000, "27 / 34 / 40", "7"},
};
constexpr int most_published_threads = 8;

Row published_entries(const CellKey &key) {
    for (const PublishedRow &row : published)
        if (row.elements == key.size && row.threshold == key.threshold)
            return {row.on_2_4_and_8_threads, row.plain_loop};
    return {"", ""};
}

Table grid_table(const Analysis &analysis, const Results &results) {
    const Axes axes(analysis, results, axis::threads);
    const auto columns = by(&CellKey::threads, results);
    Table table{axes.caption("Measured times beside the published ones"), axes.headings({})};
    for (const auto &[threads, column] : columns)
        table.headings.push_back(counted(threads, "thread") +
                                 (column[0]->oversubscribed ? "*" : ""));
    for (const char *heading : {"Plain loop", "Published 2 / 4 / 8", "Published loop"})
        table.headings.emplace_back(heading);

    for (const Results &line : groups(results, axis::threads)) {
        table.add([&] {
            Row row = axes.row(*line[0], {});
            CellKey key = line[0]->key();
            for (const auto &[threads, column] : columns) {
                key.threads = threads;
                row.push_back(time_entry(analysis.find(*line[0]->sweep, key)));
            }
            row.push_back(time_entry(analysis.on(serial_scheduler, *line[0])));
            for (Entry &entry : published_entries(key)) row.push_back(std::move(entry));
            return row;
        });
    }
    return table;
}

constexpr const char *holds = "holds";
constexpr const char *fails = "does not hold";
constexpr const char *open = "is inconclusive";
constexpr const char *untestable = "is not testable here";

struct Judgement {
    std::string outcome;
    std::string evidence;
    std::string figure = {}; ///< The ratio alone, for the findings.
};

const Judgement no_data = {open, "its cells are missing or failed"};

/// "About ten times" is taken as within a factor of two.
Judgement judge_tiny_threshold(Analysis &analysis, const Results &results) {
    const Results tiny = at_most_threads(filter(results, [](const Result &result) {
        return result.key().size == 1'000'000 && result.key().threshold == 2;
    }));
    if (tiny.empty() || !tiny[0]->decisive()) return no_data;
    CellKey large = tiny[0]->key();
    large.threshold = 10'000;
    const Ratio cost = analysis.headline(tiny[0], analysis.find(*tiny[0]->sweep, large));
    if (!cost.known()) return no_data;

    const char *outcome = open;
    if (cost.low >= 5 && cost.high <= 20) outcome = holds;
    if (cost.high < 5 || cost.low > 20) outcome = fails;
    return {outcome,
            fmt::format("on {}, threshold 2 takes {} the time of threshold 10,000",
                        counted(large.threads, "thread"), stated(cost)),
            stats::format_number(cost.value) + "x"};
}

/// The claim holds if there is one step up in threads that brings no gain, so try the worst step.
Judgement judge_more_threads(Analysis &analysis, const Results &results) {
    const int cpus = analysis.run().machine.usable_cpus;
    if (cpus < most_published_threads)
        return {untestable, fmt::format("it needs {} usable CPUs, and there {} {}",
                                        most_published_threads, cpus == 1 ? "is" : "are", cpus)};
    const auto with_half = [&](const Result &result) {
        CellKey half = result.key();
        half.threads /= 2;
        return half.threads >= 2 && result.decisive() ? analysis.find(*result.sweep, half)
                                                      : nullptr;
    };
    const Result *worst = lowest(results, [&](const Result &result) {
        return analysis.ratio(with_half(result), &result).value;
    });
    if (worst == nullptr) return no_data;

    const Ratio step = analysis.headline(worst, with_half(*worst));
    return {step.verdict == Verdict::inconclusive ? open
            : step.verdict == Verdict::faster     ? fails
                                                  : holds,
            fmt::format("the worst doubling of threads ({}) takes {} the time",
                        describe(analysis, *worst, axis::workload | axis::scheduler), stated(step)),
            stats::format_number(step.value) + "x the time"};
}

/// One cell that beats the loop refutes the claim, so try the best.
Judgement judge_loop_wins(Analysis &analysis, const Results &results) {
    if (analysis.run().machine.usable_cpus < 2) return {untestable, "it needs 2 usable CPUs"};
    const Results parallel = filter(results, [](const Result &result) {
        return result.key().threads >= 2 && !result.oversubscribed;
    });
    const Result *best =
        lowest(parallel, [&](const Result &result) { return -analysis.speedup(result).value; });
    if (best == nullptr) return no_data;

    const Ratio time = analysis.headline(best, analysis.on(serial_scheduler, *best));
    const bool complete =
        filter(parallel, [](const Result &result) { return !result.time.known(); }).empty();
    const char *outcome = time.verdict != Verdict::inconclusive && complete ? holds : open;
    return {time.verdict == Verdict::faster ? fails : outcome,
            fmt::format("the best cell ({}) takes {} the loop's time",
                        describe(analysis, *best, axis::workload | axis::scheduler), stated(time)),
            "best speed-up " + stats::format_number(1 / time.value) + "x"};
}

struct Claim {
    const char *text;
    Judgement (*judge)(Analysis &, const Results &);
};

constexpr std::array<Claim, 3> claims = {{
    {"a tiny threshold costs about ten times a large one", judge_tiny_threshold},
    {"more threads do not always help", judge_more_threads},
    {"no parallel cell beats the plain loop", judge_loop_wins},
}};

/// Adds the claim's table and its sentence.
void judge(Section &section, const Claim &claim, Analysis &analysis, const Results &results) {
    Table table{fmt::format("The claim that {}:", claim.text),
                {"Scheduler", "Verdict", "Evidence"}};
    std::map<std::string, std::vector<std::string>> schedulers_by_outcome;
    for (const auto &[scheduler, own] : by_scheduler(results)) {
        const Judgement judgement = claim.judge(analysis, own);
        if (judgement.outcome == untestable) {
            section.findings.push_back(fmt::format("The published claim that {} {}: {}.",
                                                   claim.text, untestable, judgement.evidence));
            section.add(Depth::full, section.findings.back());
            return;
        }
        table.rows.push_back({scheduler, judgement.outcome, judgement.evidence});
        schedulers_by_outcome[judgement.outcome].push_back(
            judgement.figure.empty() ? scheduler
                                     : fmt::format("{} ({})", scheduler, judgement.figure));
    }
    std::string clauses;
    for (const char *outcome : {holds, fails, open})
        if (const auto &schedulers = schedulers_by_outcome[outcome]; !schedulers.empty())
            clauses += fmt::format("{}{} for {}", clauses.empty() ? "" : "; it ", outcome,
                                   listed(schedulers));
    section.findings.push_back(fmt::format("The published claim that {} {}.", claim.text, clauses));
    section.add(Depth::brief, std::move(table));
}

} // namespace

Section published_grid(Analysis &analysis, const Results &results) {
    Section section{"The published threshold table"};
    const Results cells = scheduled(results);
    if (cells.empty()) return section;

    section.add(
        Depth::full,
        "The Java tutorial \"ForkJoinThreds, ForkJoinTasks, ForkJoinPool\" sums a list with "
        "ForkJoinPool. It states no unit, but its code counts milliseconds. It ran on "
        "another machine, so compare the patterns and not the times. The first claim is "
        "judged at a million elements, and holds between 5x and 20x.");
    for (const auto &[scheduler, own] : by_scheduler(cells))
        section.add(Depth::brief, grid_table(analysis, own));
    for (const Claim &claim : claims) judge(section, claim, analysis, cells);
    section.add(heat_map(analysis,
                         groups(cells, axis::scheduler | axis::threads | axis::threshold).back()));
    return section;
}

} // namespace forkwise::report
