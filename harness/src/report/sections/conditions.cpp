// What a run was measured on, and what should make a reader doubt it.

#include "report/document/text.hpp"
#include "report/sections/entries.hpp"
#include "report/sections/sections.hpp"
#include "stats/format.hpp"
#include "support/text.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace forkwise::report {
namespace {

template <typename Predicate>
std::size_t count_cells(const Analysis &analysis, Predicate counts) {
    return std::count_if(analysis.all().begin(), analysis.all().end(), counts);
}

std::string margin_sentence(const Analysis &analysis) {
    const std::optional<double> resolution = analysis.resolution(Phase::screen);
    const std::string margin = stats::format_percent(analysis.margin(Phase::screen));
    if (!resolution)
        return fmt::format("No control arm measured the noise; the margin is {}.", margin);
    std::string text =
        fmt::format("Identical cells agree to within {} in screening, so the margin is {}",
                    stats::format_percent(*resolution), margin);
    if (analysis.margin(Phase::confirm) != analysis.margin(Phase::screen))
        text += fmt::format(", and {} on the fresh rounds that confirm the findings",
                            stats::format_percent(analysis.margin(Phase::confirm)));
    return text + ".";
}

Table facts_table(const Run &run) {
    Table table{"", {"Fact", "Value"}};
    std::vector<std::string> command = run.command;
    command.insert(command.begin(), "forkwise");
    table.rows = {{"command", shell_command(command)},
                  {"forkwise", std::string(trim(run.version + " " + run.commit))},
                  {"seed", std::to_string(run.seed)}};
    table.rows[0][1].is_command = true;
    for (const auto &[name, value] : run.machine.facts) table.rows.push_back({name, value});
    return table;
}

Table builds_table(const Run &run) {
    Table table{"", {"Scheduler", "Version", "Compiler", "Flags"}};
    for (const auto &[name, info] : run.schedulers)
        table.rows.push_back({name, info.version, info.compiler, info.flags});
    return table;
}

} // namespace

std::string origin_of(const Run &run) {
    return fmt::format("{}, {}, {}.", run.machine.cpu_model,
                       counted(run.machine.usable_cpus, "usable CPU"), run.started);
}

Section conditions(const Analysis &analysis) {
    Section section{"Method and machine"};
    section.add(
        Depth::brief,
        "Each sample is a fresh process. A ratio is the median of the ratios within each "
        "round, and what follows it in parentheses is its exact 95% interval, not corrected "
        "for the number of cells. A verdict needs that whole interval beyond or within the "
        "margin. " +
            margin_sentence(analysis));
    section.add(Depth::full, facts_table(analysis.run()));
    section.add(Depth::full, builds_table(analysis.run()));
    return section;
}

std::vector<std::string> warnings(const Analysis &analysis) {
    const Run &run = analysis.run();
    std::vector<std::string> found = run.machine.warnings;
    const auto warn = [&found](std::size_t cells, const std::string &text) {
        if (cells > 0) found.push_back(fmt::format("{} {}", counted(cells, "cell"), text));
    };
    warn(
        count_cells(analysis, [](const Result &result) { return result.oversubscribed; }),
        fmt::format("marked * had more threads than the {}. Oversubscribed cells ran unpinned, and "
                    "decide no finding.",
                    counted(run.machine.usable_cpus, "usable CPU")));
    warn(count_cells(
             analysis,
             [](const Result &result) { return result.time.known() && !result.time.bounded(); }),
         fmt::format("had fewer than {} rounds, too few for an interval or a verdict.",
                     stats::rounds_needed(stats::default_alpha)));
    warn(count_cells(analysis, [](const Result &result) { return result.cell->samples.empty(); }),
         "did not run.");
    if (static_cast<int>(run.shards.size()) < run.shard_count)
        found.push_back(
            fmt::format("This covers {} of {} shards.", run.shards.size(), run.shard_count));
    for (const auto &[name, reason] : run.missing)
        found.push_back(fmt::format("The peer {} is missing: {}", name, reason));
    return found;
}

} // namespace forkwise::report
