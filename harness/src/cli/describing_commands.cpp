// `forkwise list` and `forkwise machine`.
#include "cli/command.hpp"
#include "driver/runners.hpp"
#include "results/schedulers.hpp"
#include "support/text.hpp"

#include <print>

namespace forkwise {
namespace {

void print_parameters(const std::vector<Parameter> &parameters, int indent) {
    for (const Parameter &parameter : parameters)
        std::println("{:{}}--param {}={} ({}): {}", "", indent, parameter.name,
                     parameter.choices.empty() ? "N" : join(parameter.choices, ","),
                     parameter.usual, parameter.summary);
}

void print_workload(const Workload &workload) {
    constexpr int indent = 18;
    std::print("  {:<15} {}\n{:{}}size: {} ({})", workload.name, workload.info.summary, "", indent,
               workload.info.size_unit, workload.size.usual);
    if (workload.info.has_threshold())
        std::print("; threshold: {} ({})", workload.info.threshold_unit, workload.threshold.usual);
    std::println("");
    print_parameters(workload.parameters, indent);
}

void print_scheduler(const std::string &name, Runners &runners) {
    const Runners::Server &server = runners.server(name);
    std::string about =
        server.why_missing.empty() ? server.info.version : "missing: " + server.why_missing;
    if (name == serial_scheduler) about = "the best plain code, against which speed-up is measured";
    if (name == serial_recursive_scheduler) about = "the task code, with every fork as a call";
    for (const LibraryScheduler &own : library_schedulers())
        if (own.name == name) about = own.summary;
    std::println("  {:<19} {}", name, about);
}

Exit list(const Arguments &) {
    Runners runners(Installation::own());
    const Catalog &catalog = runners.catalog();
    std::println("Workloads, with their defaults in brackets:");
    for (const Workload &workload : catalog.workloads) print_workload(workload);
    std::println("\nParameters of every workload:");
    print_parameters(catalog.common_parameters, 2);
    std::println("\nSchedulers:");
    for (const std::string &name : catalog.own_schedulers + catalog.peer_schedulers)
        print_scheduler(name, runners);
    std::println("\nExperiments:");
    for (const std::string &name : built_in_experiments())
        std::println("  {:<19} {}", name, read_settings({}, name, {}).title);
    return Exit::done;
}

Exit show_machine(const Arguments &) {
    const Machine machine = Runners(Installation::own()).machine();
    for (const auto &[key, value] : machine.facts)
        if (!value.empty()) std::println("{:<20} {}", replaced(key, "_", " "), value);
    for (const std::string &warning : machine.warnings) std::println("Warning: {}", warning);
    return Exit::done;
}

} // namespace

Command list_command() {
    return {"list", "Show the workloads, schedulers and experiments", {}, list};
}

Command machine_command() {
    return {"machine", "Describe this machine, and what could disturb it", {}, show_machine};
}

} // namespace forkwise
