// What a run was measured on, and what should make a reader doubt it.

#include "analysis/select.hpp"
#include "report/document/text.hpp"
#include "report/sections/entries.hpp"
#include "report/sections/sections.hpp"
#include "stats/format.hpp"
#include "support/timing.hpp"

#include <format>

namespace forkwise::report {
namespace {

bool repeats_a_cell(const Run &run) {
    std::set<CellKey> keys;
    return ranges::any_of(run.cells(),
                          [&](const Cell &cell) { return !keys.insert(cell.key).second; });
}

/// "2, 5 and 7 to 9".
std::string ranges_of(const std::vector<int> &numbers) {
    return listed(
        mapped(numbers | views::chunk_by([](int a, int b) { return b == a + 1; }), [](auto run) {
            return std::to_string(run.front()) +
                   (run.size() == 1 ? "" : " to " + std::to_string(run.back()));
        }));
}

Table facts_table(const Run &run) {
    Table table{"", {"Fact", "Value"}};
    table.rows = {{"command", shell_command(Strings{"forkwise"} + run.command)},
                  {"forkwise", std::string(trim(run.version + " " + run.commit))},
                  {"seed", std::to_string(run.seed)}};
    table.rows[0][1].is_command = true;
    for (const auto &[name, value] : run.machine.facts) table.rows.push_back({name, value});
    for (const auto &[name, value] : run.machine.environment)
        table.rows.push_back({"$" + name, value});
    return table;
}

Table builds_table(const Run &run) {
    Table table{"", {"Code", "Version", "Compiler", "Flags"}};
    for (const auto &[name, info] : run.schedulers)
        table.rows.push_back({name, info.version, info.compiler, info.flags});
    for (const auto &[name, info] : run.workloads)
        if (info.kind() == WorkloadInfo::Kind::file)
            table.rows.push_back(
                {"workload " + name, info.digest, info.compiler,
                 info.flags.empty() ? "as given: " + shell_command(info.arguments) : info.flags});
    return table;
}

std::string origin_of(const Run &run) {
    const Cpus cpus = run.machine.cpus();
    const bool is_flat = cpus.socket == cpus.usable;
    return std::format("{}, {}{}, {}.", run.machine.cpu_model, counted(cpus.usable, "usable CPU"),
                       is_flat
                           ? ""
                           : std::format(" on {} in {}", counted(cpus.physical, "physical core"),
                                         counted(run.machine.sockets(), "socket")),
                       run.started);
}

Strings warnings(const Analysis &analysis) {
    const Run &run = analysis.run();
    Strings found = run.notes;
    if (const std::vector<int> absent = run.missing_shards(); !absent.empty())
        found.push_back(std::format("This covers {} of {} shards; missing: {}.", run.shards.size(),
                                    run.shard_count, ranges_of(absent)));
    found.append_range(refusals(analysis));
    const auto warn = [&](bool (*counts)(const Result &), const std::string &text) {
        if (const auto cells = ranges::count_if(analysis.results(), counts))
            found.push_back(std::format("{} {}", counted(cells, "cell"), text));
    };
    warn([](const Result &one) { return one.unverified; },
         "ran unverified, with no expected answer and no check.");
    warn([](const Result &one) { return one.disturbed; },
         "marked ~ ran while the machine was busy. Such cells decide nothing.");
    warn([](const Result &one) { return one.counter(cut_short_counter).known(); },
         "had samples that timed less than --sample-ms asks, because the untimed steps took so "
         "long.");
    // A search gives most of its cells few rounds on purpose.
    if (run.kind != "tune")
        warn([](const Result &one) { return one.time.known() && !one.time.bounded(); },
             std::format("had fewer than {} rounds, too few for an interval or a verdict.",
                         stats::rounds_needed(stats::default_alpha)));
    warn([](const Result &one) { return one.cell->samples.empty(); }, "did not run.");
    for (const auto &[name, reason] : run.missing)
        found.push_back(std::format("The peer {} is missing: {}", name, reason));
    found.append_range(run.machine.warnings);
    warn([](const Result &one) { return one.oversubscribed; },
         std::format("marked * had more threads than the {}. Such cells decide nothing.",
                     counted(run.machine.usable_cpus, "usable CPU")));
    return found;
}

} // namespace

Section conditions(const Analysis &analysis) {
    Section section{"Method and machine"};
    section.add(
        Depth::brief,
        "A cell is one setting, a sample times it in a fresh process, and a round takes one sample "
        "of each cell. A time is the median over the rounds. A ratio is the median of the ratios "
        "within each round, so it can differ from the ratio of two times; its exact 95% interval "
        "follows, not corrected for the number of cells. Two cells tie if that whole interval is "
        "within the margin, and one is faster if it is all beyond. A ratio marked † is from fresh "
        "rounds, taken after its cells were chosen.");
    if (repeats_a_cell(analysis.run()))
        section.add(Depth::brief, "A cell that is in two sweeps has two times: each sweep measures "
                                  "it beside the cells that it is compared with.");
    section.add(Depth::full, facts_table(analysis.run()));
    section.add(Depth::full, builds_table(analysis.run()));
    return section;
}

Document document_for(const Analysis &analysis, std::string title) {
    return {
        std::move(title), origin_of(analysis.run()), {}, warnings(analysis), {failures(analysis)}};
}

} // namespace forkwise::report
