// The table of the Java tutorial "ForkJoinThreds, ForkJoinTasks, ForkJoinPool", rerun and judged.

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

Row published_entries(const CellKey &key) {
    for (const PublishedRow &row : published)
        if (row.elements == key.size && row.threshold == key.threshold)
            return {row.on_2_4_and_8_threads, row.plain_loop};
    return {"", ""};
}

Table times_beside_published(const Analysis &analysis, const Results &results) {
    Table table = table_by_threads(analysis, results, "Measured times beside the published ones",
                                   [](const Result *cell) { return time_entry(cell); });
    table.headings.insert(table.headings.end(),
                          {"Plain loop", "Published ms, 2 / 4 / 8 threads", "Published ms, loop"});
    for (auto [row, line] : views::zip(table.rows, groups(results, axis::threads)))
        row = row + Row{time_entry(analysis.on(serial_scheduler, *line[0]))} +
              published_entries(line[0]->key());
    return table;
}

std::string outcome_words(Ruling outcome) {
    if (outcome == Ruling::inconclusive) return "is inconclusive";
    return outcome == Ruling::holds ? "holds" : "does not hold";
}

/// `compared` says what the evidence's cell is set against.
void add_claim(Section &section, const Analysis &analysis, const Results &cells, const Claim &claim,
               const std::string &text, const std::string &compared) {
    const std::string lead = "The claim that " + text;
    if (claim.judgements.empty())
        return add_finding(section, cells,
                           std::format("{} is not testable here: it needs {} usable CPUs.", lead,
                                       claim.cpus_needed));
    Table table{"", {"Scheduler", "The claim", "Cell", "Against " + compared}};
    std::map<Ruling, Strings> schedulers;
    for (const Judgement &one : claim.judgements) {
        const Result *cell = one.evidence.candidate;
        table.rows.push_back(
            {one.scheduler, outcome_words(one.outcome),
             cell ? describe(analysis, *cell, axis::scheduler) : "missing or failed",
             verdict_entry(one.evidence)});
        schedulers[one.outcome].push_back(one.scheduler);
    }
    Strings clauses;
    for (const auto &[outcome, names] : schedulers)
        clauses.push_back(outcome_words(outcome) + " for " + listed(names));
    add_finding(section, cells, std::format("{} {}.", lead, join(clauses, "; it ")));
    section.add(Depth::brief, std::move(table));
}

} // namespace

Section published_grid(const Analysis &analysis, const PublishedFinding &finding) {
    Section section{"The published threshold table"};
    const Results &cells = finding.cells;
    if (cells.empty()) return section;

    add_finding(
        section, cells,
        "The Java tutorial \"ForkJoinThreds, ForkJoinTasks, ForkJoinPool\" sums a list with "
        "ForkJoinPool, and claims three things: a tiny threshold costs about ten times a large "
        "one, more threads do not always help, and no parallel cell beats the plain loop.");
    add_claim(section, analysis, cells, finding.tiny_threshold,
              "a tiny threshold costs about ten times a large one (5 to 20 times)",
              "threshold 10,000");
    add_claim(section, analysis, cells, finding.more_threads, "more threads do not always help",
              "half the threads");
    add_claim(section, analysis, cells, finding.loop_wins, "no parallel cell beats the plain loop",
              "the plain loop, in C");
    section.add(Depth::brief,
                "The tutorial states no unit, but its code counts milliseconds. It ran on "
                "another machine, so compare the patterns and not the times.");
    for (const auto &[scheduler, own] : by_scheduler(cells))
        section.add(Depth::brief, times_beside_published(analysis, own));
    return section;
}

} // namespace forkwise::report
