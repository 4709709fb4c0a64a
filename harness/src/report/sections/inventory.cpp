// The sections that list cells across all sweeps: failures, fork counts, and every cell.

#include "analysis/select.hpp"
#include "plan/values.hpp"
#include "report/document/text.hpp"
#include "report/report.hpp"
#include "report/sections/axes.hpp"
#include "report/sections/entries.hpp"
#include "report/sections/sections.hpp"
#include "stats/format.hpp"
#include "support/text.hpp"

#include <format>

namespace forkwise::report {
namespace {

constexpr std::size_t longest_message = 300;

std::string message_of(const Result &result) {
    return shortened(trim(result.cell->first_trouble()->message), longest_message);
}

Table outcomes_table(const Analysis &analysis, const Results &results, const char *caption) {
    Table table{caption, {"Cell", "Outcome", "Message"}};
    return table.add_each(results, [&](const Result *result) -> Row {
        return {describe(analysis, *result), outcome_of(*result), message_of(*result)};
    });
}

/// A Google Benchmark executable holds many workloads, and has a filter of its own.
Strings selecting_words(const WorkloadInfo &workload, const CellKey &key) {
    Strings words = workload.arguments;
    if (words.empty()) return {"--workload", key.workload};
    if (workload.kind() != WorkloadInfo::Kind::google_benchmark) return words;
    // Among several executables, a benchmark's name starts with its own.
    const bool is_alone = ranges::count(words, "--google-benchmark") == 1;
    for (auto [flag, value] : words | views::pairwise)
        if (flag == "--google-benchmark" && is_alone)
            value += " " + shell_command({"--benchmark_filter=" + exact_pattern(key.workload)});
    return words;
}

Entry rerun_entry(const std::string &program, const Analysis &analysis, const Result &result) {
    const Run &run = analysis.run();
    const CellKey &key = result.key();
    const WorkloadInfo info = analysis.info(result);
    Strings words = Strings{program, "run"} + selecting_words(info, key);
    const auto add = [&words](const Strings &more) { words.append_range(more); };
    if (info.size_unit != "run") add({"--sizes", std::to_string(key.size)});
    if (key.threshold != 0 ||
        (info.has_threshold() && (key.scheduler != serial_scheduler || info.is_program())))
        add({"--thresholds", std::to_string(key.threshold)});
    add({"--schedulers", key.scheduler, "--threads", std::to_string(key.threads), "--pin",
         key.pin});
    if (const std::string peer = value_or(run.schedulers, key.scheduler).peer; !peer.empty())
        add({"--peer", peer});
    for (const auto &[name, value] : key.params) add({"--param", name + "=" + as_list_item(value)});
    if (result.sweep->sample_ms != Sweep().sample_ms)
        add({"--sample-ms", std::format("{}", result.sweep->sample_ms)});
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
    const Results failed = filter(
        analysis.all(), [](const Result &result) { return result.cell->failure() != nullptr; });
    std::map<std::string, std::size_t> tally;
    for (const Result *result : failed) ++tally[to_string(result->cell->failure()->status)];
    Strings kinds;
    for (const auto &[status, count] : tally) kinds.push_back(std::format("{} {}", count, status));
    if (!failed.empty())
        section.add(Depth::brief,
                    std::format("{} of {} failed ({}).", failed.size(),
                                counted(analysis.results().size(), "cell"), join(kinds)));

    const Results unsupported = filter(
        analysis.all(), [](const Result &result) { return result.status == Status::unsupported; });
    section.add(Depth::brief,
                outcomes_table(analysis, failed, "These failed, and count in no ratio."));
    section.add(Depth::full, outcomes_table(analysis, unsupported, "These could not be run."));
    return section;
}

Strings refusals(const Analysis &analysis) {
    constexpr std::size_t most = 5;
    std::map<std::pair<std::string, std::string>, std::set<std::string>> workloads;
    for (const Result &one : analysis.results())
        if (one.status == Status::unsupported ||
            (one.status == Status::starved && one.sweep->finding != "starvation" &&
             !one.cell->failure()))
            workloads[{one.key().scheduler, message_of(one)}].insert(one.key().workload);
    Strings lines;
    for (const auto &[cause, names] : workloads)
        if (lines.size() < most)
            lines.push_back(std::format("{} could not run {}: {}", cause.first,
                                        names.size() > 2 ? counted(names.size(), "workload")
                                                         : listed({names.begin(), names.end()}),
                                        cause.second));
    if (workloads.size() > most)
        lines.push_back(std::format("The report lists {} why cells could not run.",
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
                        ? std::format("serial is not the best plain code: {} on one thread has {}",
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
        section.add(Depth::full,
                    std::format("In {} the speed-up is above the thread count by no more than its "
                                "noise, or than the {} that code layout can cause.",
                                counted(slight, "cell"), stats::format_minimum_margin()));
    return section;
}

std::string excess_words(const Findings &findings, const Results &cells) {
    for (const Excess &one : findings.excesses)
        if (one.cause != Excess::Cause::noise && ranges::contains(cells, one.speedup.baseline))
            return std::string("Speed-up exceeds the thread count: ") +
                   (one.cause == Excess::Cause::slow_serial ? "serial is not the best plain code."
                    : one.alone.known() ? "more cores probably bring more cache."
                                        : "more cache, or a slow serial version.");
    return "";
}

Section fork_counts(const Analysis &analysis) {
    Section section{"Forks written and tasks recorded"};
    const Results counted_cells = filter(analysis.all(), [](const Result &result) {
        const double written = result.counter("forks_written").value;
        return written > 0 && (result.key().scheduler == "adaptive" ||
                               result.counter("tasks_recorded").value != written);
    });
    const Results adaptive = filter(
        analysis.all(), [](const Result &result) { return result.key().scheduler == "adaptive"; });
    if (!adaptive.empty())
        section.add(counted_cells.empty() ? Depth::full : Depth::brief,
                    "The adaptive scheduler turns most small forks into plain calls, and records a "
                    "task only while other workers could use one. Its times are not the cost of "
                    "recording a fork; steal's are.");

    const Axes axes(analysis, counted_cells);
    Table table{
        axes.caption("From a separate, untimed run; the other cells counted recorded every fork"),
        axes.headings({"Forks written", "Tasks recorded", "Recorded"})};
    table.add_each(counted_cells, [&](const Result *result) {
        const double written = result->counter("forks_written").value;
        const double recorded = result->counter("tasks_recorded").value;
        const Entry share = {stats::format_number(100 * recorded / written) + "%",
                             100 * recorded / written};
        return axes.row(*result, {count_entry(written), count_entry(recorded), share});
    });
    section.add(Depth::brief, std::move(table));
    return section;
}

Section every_cell(const Analysis &analysis) {
    const Results results = analysis.all();
    const std::string program = own_command();
    const Strings counters = analysis.run().counter_names();
    const Axes axes(analysis, results);
    Table table{axes.caption("Times with their intervals, the medians of the counters, and the "
                             "command that measures each cell again"),
                axes.headings({"Sweep", "Time", "Speed-up", "Rounds"}) + counters +
                    Strings{"Command"}};
    table.add_each(results, [&](const Result *result) {
        const Entry time = result->time.known() && !result->disturbed ? interval_entry(result->time)
                                                                      : time_entry(result);
        Row row =
            axes.row(*result, {result->sweep->name, time, ratio_entry(analysis.speedup(*result)),
                               count_entry(double(result->time.count))});
        for (const std::string &name : counters)
            row.push_back(counter_entry(result->counter(name).value));
        row.push_back(rerun_entry(program, analysis, *result));
        return row;
    });
    Section section{"Every cell"};
    section.add(Depth::page, std::move(table));
    return section;
}

} // namespace forkwise::report
