// The smallest task at which each runtime still gets half of the ideal speed-up.

#include "analysis/select.hpp"
#include "report/sections/axes.hpp"
#include "report/sections/entries.hpp"
#include "report/sections/sections.hpp"
#include "stats/format.hpp"

#include <format>

namespace forkwise::report {
namespace {

constexpr double half = 0.5;
constexpr unsigned varied = axis::size | axis::threshold | axis::scheduler;

stats::Estimate efficiency_of(const Analysis &analysis, const Result &result) {
    return analysis.speedup(result).times(1.0 / result.key().threads);
}

Entry efficiency_entry(const stats::Estimate &efficiency) {
    return {stats::format_percent(efficiency.value) +
                stats::format_interval(efficiency, stats::format_percent),
            efficiency.value};
}

void add_family(Section &section, const Analysis &analysis,
                const std::vector<Efficiency> &schedulers) {
    Results family;
    for (const Efficiency &one : schedulers) family.append_range(one.rungs);
    family = by_task_size(analysis, family);
    const std::string shared = describe(analysis, *family[0], varied);
    Table table{std::format("The smallest measured task that keeps 50% efficiency ({}).", shared),
                {"Scheduler", "Task", "Efficiency there", "Smallest task tried"}};
    LinePlot plot{{"efficiency " + family[0]->key().workload, "Efficiency against task size",
                   shared + "; medians with 95% intervals; 1x is the ideal speed-up"},
                  {"Serial work in one task", Scale::Unit::time},
                  {"Speed-up over plain serial code, per thread", Scale::Unit::factor}};
    plot.guides = {{"50%", {}}};
    Strings clauses;

    for (const auto &[ladder, smallest] : schedulers) {
        const std::string &scheduler = ladder[0]->key().scheduler;
        const Entry least = time_entry(analysis.task_ns(*ladder[0]));
        if (smallest != nullptr) {
            const Entry size = time_entry(analysis.task_ns(*smallest));
            table.rows.push_back(
                {scheduler, size, efficiency_entry(efficiency_of(analysis, *smallest)), least});
            clauses.push_back(std::format("{}{} on {}", size.text,
                                          smallest == ladder[0] ? " or less" : "", scheduler));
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
        add_finding(section, family,
                    std::format("The smallest task that keeps 50% efficiency ({}) is {}.", shared,
                                listed(clauses)));
    section.add(Depth::brief, std::move(table));
    section.add(make_chart(plot));
}

} // namespace

Section efficiency(const Analysis &analysis, const std::vector<std::vector<Efficiency>> &families) {
    Section section{"Task size for 50% efficiency"};
    for (const std::vector<Efficiency> &family : families) add_family(section, analysis, family);
    if (!families.empty())
        section.add(Depth::full,
                    "Efficiency is the speed-up over the one plain serial program, divided "
                    "by the threads. A task's size is its share of that program's time.");
    return section;
}

} // namespace forkwise::report
