#pragma once

#include "plan/experiment.hpp"
#include "procedures/procedures.hpp"

#include <functional>

namespace forkwise {

struct Option {
    enum class Count { optional, required, any, at_least_one };

    std::string name;  ///< "--rounds", or a bare word for a positional argument.
    std::string value; ///< What the help calls its value; empty for a switch.
    std::string help;
    Count count = Count::optional;
    std::string group = "Options"; ///< Its heading in the help; without one, it is not shown.
};

/// What the user typed, by option name.
struct Arguments {
    Strings words; ///< All the words after `forkwise`.
    Flags given;

    bool has(const std::string &name) const { return given.contains(name); }
    Strings all(const std::string &name) const { return value_or(given, name); }
    std::optional<std::string> one(const std::string &name) const {
        return has(name) ? std::optional(given.at(name).back()) : std::nullopt;
    }
};

/// A subcommand. Only main.cpp sees the parser library; it also turns InputError and RunError
/// into a message and an exit status.
struct Command {
    std::string name;
    std::string summary;
    std::vector<Option> options;
    std::function<Exit(const Arguments &)> run;
    Strings examples = {}; ///< What follows `forkwise NAME`.
};

/// The flags that choose cells, followed by `more`.
std::vector<Option> planning_options(const std::vector<Option> &more);

/// The settings of the argument `experiment` and the flags. Without that argument, --workload makes
/// one sweep, and otherwise the built-in `fallback` is used.
Settings settings_from(const Arguments &arguments, Settings defaults,
                       const std::string &fallback = "");

// Each is listed in main.cpp.
Command run_command();
Command report_command();
Command profile_command();
Command list_command();
Command machine_command();
Command tune_command();
Command compare_command();
Command new_command();

} // namespace forkwise
