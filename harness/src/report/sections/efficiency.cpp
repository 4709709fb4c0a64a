// The smallest task at which each runtime still gets half of the ideal speed-up.

#include "report/analysis/select.hpp"
#include "report/sections/axes.hpp"
#include "report/sections/entries.hpp"
#include "report/sections/sections.hpp"
#include "stats/format.hpp"

#include <fmt/core.h>

namespace forkwise::report {
namespace {

constexpr double half = 0.5;
constexpr unsigned varied = axis::size | axis::threshold | axis::scheduler;

stats::Estimate efficiency_of(const Analysis &analysis, const Result &result) {
    return analysis.speedup(result).times(1.0 / result.key().threads);
}

/// The first rung of the last unbroken stretch that keeps half, or null. That stretch need not
/// reach the top: with too few tasks for the threads, efficiency falls again.
const Result *smallest_efficient(const Analysis &analysis, const Results &ladder) {
    const Result *smallest = nullptr;
    for (auto rung = ladder.rbegin(); rung != ladder.rend(); ++rung) {
        if (efficiency_of(analysis, **rung).value >= half)
            smallest = *rung;
        else if (smallest != nullptr)
            break;
    }
    return smallest;
}

Entry efficiency_entry(const stats::Estimate &efficiency) {
    Entry entry{stats::format_percent(efficiency.value), efficiency.value};
    if (efficiency.bounded())
        entry.text += fmt::format(" ({} to {})", stats::format_percent(efficiency.low),
                                  stats::format_percent(efficiency.high));
    return entry;
}

void add_family(Section &section, Analysis &analysis, const Results &family) {
    const std::string shared = describe(analysis, *family[0], varied);
    Table table{fmt::format("The smallest measured task that keeps 50% efficiency ({}).", shared),
                {"Scheduler", "Task", "Efficiency there", "Smallest task tried"}};
    LinePlot plot{{"efficiency " + family[0]->key().workload, "Efficiency against task size",
                   shared + "; medians with 95% intervals; 1x is the ideal speed-up"},
                  {"Serial work in one task", Scale::Unit::time},
                  {"Speed-up over plain serial code, per thread", Scale::Unit::factor}};
    plot.guides = {{"50%", {}}};
    std::vector<std::string> clauses;

    for (const auto &[scheduler, ladder] : by_scheduler(family)) {
        const Entry least = time_entry(analysis.task_ns(*ladder[0]));
        if (const Result *rung = smallest_efficient(analysis, ladder)) {
            const Entry size = time_entry(analysis.task_ns(*rung));
            const Ratio speedup = analysis.headline(analysis.on(serial_scheduler, *rung), rung);
            table.rows.push_back({scheduler, size,
                                  efficiency_entry(speedup.times(1.0 / rung->key().threads)),
                                  least});
            clauses.push_back(fmt::format("{}{} on {}", size.text,
                                          rung == ladder[0] ? " or less" : "", scheduler));
        } else {
            table.rows.push_back({scheduler, "not reached", "", least});
            clauses.push_back("not reached on " + scheduler);
        }
        plot.traces.push_back({scheduler, {}});
        for (const Result *rung : ladder)
            plot.traces.back().points.push_back(
                {analysis.task_ns(*rung), efficiency_of(analysis, *rung), rung->oversubscribed});
    }

    for (const Result *end : {family.front(), family.back()})
        plot.guides[0].points.push_back({analysis.task_ns(*end), stats::exactly(half)});
    if (!family[0]->oversubscribed)
        section.findings.push_back(fmt::format(
            "The smallest task that keeps 50% efficiency ({}) is {}.", shared, listed(clauses)));
    section.add(Depth::brief, std::move(table));
    section.add(make_chart(plot));
}

} // namespace

Section efficiency(Analysis &analysis, const Results &results) {
    Section section{"Task size for 50% efficiency"};
    section.add(Depth::full,
                "Efficiency is the speed-up over the one plain serial program, divided "
                "by the threads. A task's size is its share of that program's time.");
    for (const Results &family : groups(by_task_size(analysis, scheduled(results)), varied))
        add_family(section, analysis, family);
    return section;
}

} // namespace forkwise::report
