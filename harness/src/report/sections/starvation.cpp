// Recursion on an executor whose threads block on their children's futures.

#include "analysis/select.hpp"
#include "report/document/text.hpp"
#include "report/sections/axes.hpp"
#include "report/sections/entries.hpp"
#include "report/sections/sections.hpp"
#include "stats/format.hpp"

#include <format>

namespace forkwise::report {
namespace {

/// The scheduler with the parameters that the plan set, such as "central with waiting=block".
std::string configuration(const Result &result) {
    Strings params;
    for (const auto &[name, value] : result.key().params)
        params.push_back(std::format("{}={}", name, value));
    return result.key().scheduler + (params.empty() ? "" : " with " + listed(params));
}

std::string starved_clause(const Result &result) {
    const stats::Estimate needed = result.counter("threads_needed");
    return std::format(
        "{} starved on {}{}", configuration(result), counted(result.key().threads, "thread"),
        needed.known() ? " and would need " + stats::format_count(needed.value) : "");
}

std::string sentence(const Results &results) {
    const Results starved =
        filter(results, [](const Result &result) { return result.status == Status::starved; });
    Strings victims;
    for (const auto &[scheduler, own] : by_scheduler(starved))
        victims.push_back(starved_clause(*at_most_threads(own).back()));

    const Results alone = filter(results, [](const Result &result) {
        return result.key().threads == 1 && result.time.known();
    });
    Strings survivors;
    for (const auto &[scheduler, own] : by_scheduler(alone))
        survivors.push_back(own[0]->key().params.empty() ? "default " + scheduler
                                                         : configuration(*own[0]));

    std::string text =
        victims.empty() ? "No executor starved on recursive work."
                        : "A blocking executor starves on recursive work: " + listed(victims) + ".";
    if (survivors.empty()) return text;
    return std::format("{} One thread is enough for {}.", text, listed(survivors));
}

} // namespace

Section starvation(const Analysis &analysis, const Results &cells) {
    Section section{"Starvation"};
    if (!any(cells, [](const Result &result) { return !result.cell->samples.empty(); }))
        return section;

    section.add(Depth::brief, sentence(cells));
    const Axes axes(analysis, cells);
    Table table{axes.caption("Each task submits both halves and waits for their futures"),
                axes.headings({"Time", "Threads it would need"})};
    table.add_each(cells, [&](const Result *result) {
        const double needed =
            result->status == Status::starved ? result->counter("threads_needed").value : NAN;
        return axes.row(*result, {time_entry(result), count_entry(needed)});
    });
    section.add(Depth::brief, std::move(table));
    return section;
}

} // namespace forkwise::report
