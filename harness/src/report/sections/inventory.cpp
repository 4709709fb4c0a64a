// The sections that list cells across all sweeps: failures, fork counts, and every cell.

#include "analysis/select.hpp"
#include "report/document/text.hpp"
#include "report/report.hpp"
#include "report/sections/axes.hpp"
#include "report/sections/entries.hpp"
#include "report/sections/sections.hpp"
#include "stats/format.hpp"
#include "support/text.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace forkwise::report {
namespace {

constexpr std::size_t longest_message = 300;

template <typename Predicate>
Results results_where(const Analysis &analysis, Predicate keep) {
    Results kept;
    for (const Result &result : analysis.all())
        if (keep(result)) kept.push_back(&result);
    return kept;
}

std::string message_of(const Result &result) {
    for (const Sample &sample : result.cell->samples)
        if (sample.status != Status::ok) return shortened(trim(sample.message), longest_message);
    return "";
}

Table outcomes_table(const Analysis &analysis, const Results &results, const char *caption) {
    Table table{caption, {"Cell", "Outcome", "Message"}};
    for (const Result *result : results)
        table.add([&]() -> Row {
            return {describe(analysis, *result), outcome_of(*result), message_of(*result)};
        });
    return table;
}

/// A Google Benchmark executable holds many workloads, and has a filter of its own.
std::vector<std::string> selecting_words(const WorkloadInfo &workload, const CellKey &key) {
    std::vector<std::string> words = workload.arguments;
    if (std::count(words.begin(), words.end(), "--google-benchmark") != 1 ||
        words.back() == "--google-benchmark")
        return words;
    std::find(words.begin(), words.end(), "--google-benchmark")[1] +=
        " " + shell_command({"--benchmark_filter=" + exact_pattern(key.workload)});
    return words;
}

Entry rerun_entry(const std::string &program, const Run &run, const Result &result) {
    const CellKey &key = result.key();
    const auto info = run.workloads.find(key.workload);
    std::vector<std::string> words = {program, "run"};
    const auto add = [&words](const std::vector<std::string> &more) {
        words.insert(words.end(), more.begin(), more.end());
    };
    add(info != run.workloads.end() ? selecting_words(info->second, key)
                                    : std::vector<std::string>{"--workload", key.workload});
    if (info == run.workloads.end() || info->second.size_unit != "run")
        add({"--sizes", std::to_string(key.size)});
    const bool has_threshold = info != run.workloads.end() && !info->second.threshold_unit.empty();
    if (key.threshold != 0 ||
        (has_threshold && (key.scheduler != serial_scheduler || is_program(info->second))))
        add({"--thresholds", std::to_string(key.threshold)});
    add({"--schedulers", key.scheduler, "--threads", std::to_string(key.threads), "--pin",
         key.pin});
    if (const auto served = run.schedulers.find(key.scheduler);
        served != run.schedulers.end() && !served->second.peer.empty())
        add({"--peer", served->second.peer});
    for (const auto &[name, value] : key.params)
        add({"--param", fmt::format("{}={}", name, value)});
    if (result.sweep->sample_ms != Sweep().sample_ms)
        add({"--sample-ms", fmt::format("{}", result.sweep->sample_ms)});
    add({"--seed", std::to_string(run.seed)});

    Entry entry = shell_command(words);
    entry.is_command = true;
    return entry;
}

Entry counter_entry(double value) {
    if (std::isnan(value)) return {};
    return value == std::round(value) ? count_entry(value)
                                      : Entry(stats::format_number(value), value);
}

} // namespace

Section failures(const Analysis &analysis) {
    Section section{failures_title};
    const Results failed = results_where(
        analysis, [](const Result &result) { return result.cell->failure() != nullptr; });
    std::map<std::string, std::size_t> tally;
    for (const Result *result : failed) ++tally[to_string(result->cell->failure()->status)];
    std::vector<std::string> kinds;
    kinds.reserve(tally.size());
    for (const auto &[status, count] : tally) kinds.push_back(fmt::format("{} {}", count, status));
    if (!failed.empty())
        section.add(Depth::brief, fmt::format("{} of {} failed ({}).", failed.size(),
                                              counted(analysis.all().size(), "cell"), join(kinds)));

    const Results unsupported = results_where(
        analysis, [](const Result &result) { return result.status == Status::unsupported; });
    section.add(Depth::brief,
                outcomes_table(analysis, failed, "These failed, and count in no ratio."));
    section.add(Depth::full, outcomes_table(analysis, unsupported, "These could not be run."));
    return section;
}

std::vector<std::string> refusals(const Analysis &analysis) {
    constexpr std::size_t most = 5;
    std::map<std::pair<std::string, std::string>, std::set<std::string>> workloads;
    for (const Result &one : analysis.all())
        if (one.status == Status::unsupported ||
            (one.status == Status::starved && one.sweep->finding != "starvation" &&
             !one.cell->failure()))
            workloads[{one.key().scheduler, message_of(one)}].insert(one.key().workload);
    std::vector<std::string> lines;
    for (const auto &[cause, names] : workloads)
        if (lines.size() < most)
            lines.push_back(fmt::format("{} could not run {}: {}", cause.first,
                                        names.size() > 2 ? counted(names.size(), "workload")
                                                         : listed({names.begin(), names.end()}),
                                        cause.second));
    if (workloads.size() > most)
        lines.push_back(fmt::format("The report lists {} why cells could not run.",
                                    counted(workloads.size() - most, "more reason")));
    return lines;
}

Section excesses(const Analysis &analysis, const std::vector<Excess> &found) {
    Section section{excess_title};
    Table table{"A speed-up is against the plain serial code, so it can exceed the thread count.",
                {"Cell", "Speed-up", "Why"}};
    std::size_t slight = 0;
    for (const Excess &one : found) {
        if (one.cause == Excess::Cause::noise) {
            ++slight;
            continue;
        }
        table.add([&]() -> Row {
            return {describe(analysis, *one.speedup.baseline), ratio_entry(one.speedup),
                    one.cause == Excess::Cause::slow_serial
                        ? fmt::format("serial is not the best plain code: {} on one thread has {}",
                                      one.alone.baseline->key().scheduler,
                                      ratio_entry(one.alone).text)
                    : one.alone.known()
                        ? "no cell on one thread beats serial; more cores probably bring more cache"
                        : "more cores bring more cache, or serial is not the best plain code; "
                          "--threads 1 tells which"};
        });
    }
    section.add(Depth::brief, std::move(table));
    if (slight > 0)
        section.add(
            Depth::full,
            fmt::format(
                "In {} the speed-up is above the thread count by no more than its noise, or "
                "than the 7% that code layout can cause.",
                counted(slight, "cell")));
    return section;
}

std::string excess_words(const Findings &findings, const Results &cells) {
    for (const Excess &one : findings.excesses)
        if (one.cause != Excess::Cause::noise &&
            std::count(cells.begin(), cells.end(), one.speedup.baseline))
            return std::string("Speed-up exceeds the thread count: ") +
                   (one.cause == Excess::Cause::slow_serial ? "serial is not the best plain code."
                    : one.alone.known() ? "more cores bring more cache."
                                        : "more cache, or a slow serial version.");
    return "";
}

Section fork_counts(const Analysis &analysis) {
    Section section{"Forks written and tasks recorded"};
    const Results counted_cells = results_where(analysis, [](const Result &result) {
        const double written = result.counter("forks_written").value;
        return written > 0 && (result.key().scheduler == "adaptive" ||
                               result.counter("tasks_recorded").value != written);
    });
    const Results adaptive = results_where(
        analysis, [](const Result &result) { return result.key().scheduler == "adaptive"; });
    if (!adaptive.empty())
        section.add(Depth::brief,
                    "The adaptive scheduler turns most small forks into plain calls, and records a "
                    "task only while other workers could use one. Its times are not the cost of "
                    "recording a fork; steal's are.");

    const Axes axes(analysis, counted_cells);
    Table table{
        axes.caption("From a separate, untimed run; the other cells counted recorded every fork"),
        axes.headings({"Forks written", "Tasks recorded", "Recorded"})};
    for (const Result *result : counted_cells) {
        table.add([&] {
            const double written = result->counter("forks_written").value;
            const double recorded = result->counter("tasks_recorded").value;
            const double percent = 100 * recorded / written;
            return axes.row(*result, {count_entry(written),
                                      count_entry(recorded),
                                      {stats::format_number(percent) + "%", percent}});
        });
    }
    section.add(Depth::brief, std::move(table));
    return section;
}

Section every_cell(const Analysis &analysis) {
    const Results results = results_where(analysis, [](const Result &) { return true; });
    const std::string program = own_command();
    const std::vector<std::string> counters = counter_names(analysis.run());
    const Axes axes(analysis, results);
    Table table{axes.caption("Times with their intervals, the medians of the counters, and the "
                             "command that measures each cell again"),
                axes.headings({"Sweep", "Time", "Speed-up", "Rounds"})};
    table.headings.insert(table.headings.end(), counters.begin(), counters.end());
    table.headings.emplace_back("Command");

    for (const Result *result : results) {
        table.add([&] {
            Row row = axes.row(*result, {result->sweep->name,
                                         result->time.known() && !result->disturbed
                                             ? interval_entry(result->time)
                                             : time_entry(result),
                                         ratio_entry(analysis.speedup(*result)),
                                         count_entry(static_cast<double>(result->time.count))});
            for (const std::string &name : counters)
                row.push_back(counter_entry(result->counter(name).value));
            row.push_back(rerun_entry(program, analysis.run(), *result));
            return row;
        });
    }
    Section section{"Every cell"};
    section.add(Depth::page, std::move(table));
    return section;
}

} // namespace forkwise::report
