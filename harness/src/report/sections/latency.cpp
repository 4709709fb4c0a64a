// How long a task waits between its intended submission and its start.

#include "analysis/select.hpp"
#include "report/document/text.hpp"
#include "report/sections/axes.hpp"
#include "report/sections/entries.hpp"
#include "report/sections/sections.hpp"
#include "stats/format.hpp"

#include <format>

namespace forkwise::report {
namespace {

struct Percentile {
    const char *counter;
    const char *name;
    double place; ///< Doubling spaces them evenly on a logarithmic axis.
};

constexpr Percentile percentiles[] = {{"p50_ns", "p50", 1},
                                      {"p99_ns", "p99", 2},
                                      {"p999_ns", "p99.9", 4},
                                      {"max_wait_ns", "longest", 8}};

stats::Estimate wait(const Result &result, const char *counter) {
    return result.time.known() ? result.counter(counter) : stats::Estimate();
}

/// Otherwise the thread that submits competes with a worker, and the tail measures the kernel.
bool leaves_a_cpu(const Analysis &analysis, const Result &result) {
    return result.key().threads < analysis.run().machine.usable_cpus;
}

/// Those that are not mostly noise.
std::vector<Percentile> steady_percentiles(const Results &rivals) {
    std::vector<Percentile> steady;
    for (const Percentile &percentile : percentiles)
        if (is_steady(rivals, percentile.counter)) steady.push_back(percentile);
    return steady;
}

std::string sentence(const Analysis &analysis, const Results &rivals) {
    Strings clauses;
    for (const auto &[scheduler, own] : by_scheduler(rivals))
        if (own[0]->decisive() && wait(*own[0], "p50_ns").known())
            clauses.push_back(stats::format_time(wait(*own[0], "p50_ns").value) + " on " +
                              scheduler);
    if (clauses.empty() || !is_steady(rivals, "p50_ns")) return "";
    return std::format("The median wait for a task to start ({}) is {}.",
                       describe(analysis, *rivals[0], axis::scheduler | axis::size),
                       listed(clauses));
}

Table table_of(const Analysis &analysis, const Results &rivals) {
    Table table{std::format("Waits, as medians over the rounds ({}).{}",
                            describe(analysis, *rivals[0], axis::scheduler),
                            leaves_a_cpu(analysis, *rivals[0])
                                ? ""
                                : " The submitter shares a CPU with a worker."),
                {"Scheduler"}};
    for (const Percentile &percentile : percentiles)
        table.headings.push_back(
            std::format("{}{}", percentile.name,
                        is_steady(rivals, percentile.counter) ? "" : " (mostly noise)"));
    for (const auto &[scheduler, own] : by_scheduler(rivals)) {
        Row row = {scheduler};
        for (const Percentile &percentile : percentiles)
            row.push_back(own[0]->time.known() ? interval_entry(wait(*own[0], percentile.counter))
                                               : time_entry(own[0]));
        table.rows.push_back(std::move(row));
    }
    return table;
}

std::optional<Chart> chart_of(const Analysis &analysis, const Results &rivals) {
    LinePlot plot{
        {"latency " + counted(rivals[0]->key().threads, "thread"), "How long a task waits to start",
         describe(analysis, *rivals[0], axis::scheduler) + "; medians with 95% intervals"},
        {"Percentile"},
        {"Wait from intended submission", Scale::Unit::time}};
    const std::vector<Percentile> steady = steady_percentiles(rivals);
    if (steady.size() < std::size(percentiles))
        plot.heading.subtitle += "; percentiles that are mostly noise are left out";
    for (const Percentile &percentile : steady)
        plot.x.ticks.emplace_back(percentile.place, percentile.name);
    // Each scheduler is nudged sideways so that the intervals do not hide each other.
    double nudge = std::pow(1.03, -0.5 * double(rivals.size() - 1));
    for (const auto &[scheduler, own] : by_scheduler(rivals)) {
        plot.traces.push_back({scheduler, {}});
        for (const Percentile &percentile : steady)
            plot.traces.back().points.push_back({percentile.place * nudge,
                                                 wait(*own[0], percentile.counter),
                                                 own[0]->oversubscribed});
        nudge *= 1.03;
    }
    return make_chart(plot);
}

} // namespace

Section latency(const Analysis &analysis, const Results &cells) {
    Section section{"Latency"};
    if (cells.empty()) return section;
    const Results roomy =
        filter(cells, [&](const Result &result) { return leaves_a_cpu(analysis, result); });
    const Results widest =
        groups(at_most_threads(roomy.empty() ? cells : roomy), axis::scheduler).front();
    add_finding(section, widest, sentence(analysis, widest));
    section.add(Depth::full, "Tasks arrive on a fixed schedule, however far the pool falls behind, "
                             "and each wait counts from the time its task was due.");
    for (const Results &rivals : groups(cells, axis::scheduler)) {
        section.add(Depth::brief, table_of(analysis, rivals));
        section.add(chart_of(analysis, rivals));
    }
    return section;
}

} // namespace forkwise::report
