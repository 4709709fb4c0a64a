#include "cli/command.hpp"
#include "driver/cell_runner.hpp"
#include "support/text.hpp"

#include <fmt/format.h>

namespace forkwise {
namespace {

void print_parameters(const std::vector<Parameter> &parameters, int indent) {
    for (const Parameter &parameter : parameters)
        fmt::print("{:{}}--param {}={} ({}): {}\n", "", indent, parameter.name,
                   parameter.choices.empty() ? "N" : join(parameter.choices, ","), parameter.usual,
                   parameter.summary);
}

void print_workload(const Workload &workload) {
    constexpr int indent = 18;
    fmt::print("  {:<15} {}\n{:{}}size: {} ({})", workload.name, workload.info.summary, "", indent,
               workload.info.size_unit, workload.size.usual);
    if (workload.has_threshold())
        fmt::print("; threshold: {} ({})", workload.info.threshold_unit, workload.threshold.usual);
    fmt::print("\n");
    print_parameters(workload.parameters, indent);
}

void print_scheduler(const std::string &name, CellRunner &runner) {
    const CellRunner::Server &server = runner.server(name);
    fmt::print("  {:<17} {}\n", name,
               server.why_missing.empty() ? server.info.version : "missing: " + server.why_missing);
}

Exit list(const Arguments &) {
    CellRunner runner(Installation::own());
    const Catalog &catalog = runner.catalog();
    fmt::print("Workloads, with their defaults in brackets:\n");
    for (const Workload &workload : catalog.workloads) print_workload(workload);
    fmt::print("\nParameters of every workload:\n");
    print_parameters(catalog.common_parameters, 2);
    fmt::print("\nSchedulers:\n");
    for (const std::string &name : catalog.own_schedulers) print_scheduler(name, runner);
    for (const std::string &name : catalog.peer_schedulers) print_scheduler(name, runner);
    fmt::print("\nExperiments:\n");
    for (const std::string &name : built_in_experiments())
        fmt::print("  {:<17} {}\n", name, read_settings({}, name, {}).title);
    return Exit::done;
}

} // namespace

Command list_command() {
    return {"list", "Show the workloads, schedulers and experiments", {}, list};
}

} // namespace forkwise
