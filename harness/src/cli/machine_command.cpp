#include "cli/command.hpp"
#include "driver/cell_runner.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace forkwise {
namespace {

Exit show_machine(const Arguments &) {
    const Machine machine = CellRunner(Installation::own()).machine();
    for (const auto &[key, value] : machine.facts) {
        std::string label = key;
        std::replace(label.begin(), label.end(), '_', ' ');
        fmt::print("{:<20} {}\n", label, value);
    }
    for (const std::string &warning : machine.warnings) fmt::print("Warning: {}\n", warning);
    return Exit::done;
}

} // namespace

Command machine_command() {
    return {"machine",
            "Show what is recorded about this machine, and what could disturb a run",
            {},
            show_machine};
}

} // namespace forkwise
