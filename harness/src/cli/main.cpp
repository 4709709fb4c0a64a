#include "cli/command.hpp"
#include "procedures/version.hpp"
#include "support/error.hpp"
#include "support/process.hpp"
#include "support/text.hpp"

#include <CLI/App.hpp>
#include <CLI/Config.hpp>
#include <CLI/Formatter.hpp>

#include <csignal>
#include <cstring>
#include <format>

namespace forkwise {
namespace {

bool is_flag(const std::string &word) {
    return word.starts_with('-');
}

void declare(CLI::App &parser, const Option &option) {
    using Count = Option::Count;
    if (option.value.empty()) {
        parser.add_flag(option.name)->description(option.help)->group(option.group);
        return;
    }
    CLI::Option *declared = parser.add_option(option.name)->description(option.help);
    declared->option_text(option.value);
    if (is_flag(option.name)) declared->group(option.group);
    declared->required(option.count == Count::required || option.count == Count::at_least_one);
    if (option.count == Count::optional || option.count == Count::required)
        declared->multi_option_policy(CLI::MultiOptionPolicy::TakeLast);
    else if (is_flag(option.name))
        declared->multi_option_policy(CLI::MultiOptionPolicy::TakeAll);
    else
        declared->expected(1, -1)->allow_extra_args();
}

std::string footer_of(const Command &command) {
    std::string text = command.examples.empty() ? "" : "Examples:\n";
    for (const std::string &words : command.examples)
        text += std::format("  forkwise {} {}\n", command.name, words);
    return text.empty() ? text : text + "\nDefaults are in brackets. `man forkwise` says more.";
}

/// The shell splits `--threads 1, 2` into words that belong together.
Strings with_lists_joined(const Strings &words) {
    Strings joined;
    for (const std::string &word : words) {
        if (!joined.empty() && joined.back().ends_with(',') && !is_flag(word))
            joined.back() += word;
        else
            joined.push_back(word);
    }
    return joined;
}

void refuse_extras(const Command &command, const Strings &extras) {
    Strings flags = {"--help"};
    for (const Option &option : command.options)
        if (is_flag(option.name)) flags.push_back(option.name);
    for (const std::string &word : extras) {
        if (word == "--") continue;
        if (!is_flag(word))
            throw InputError(std::format("{} was not expected; see `forkwise {} --help`",
                                         in_quotes(word), command.name));
        const std::string &meant = flags[choose("flag", word.substr(0, word.find('=')), flags)];
        throw InputError(std::format("write {} as {}", in_quotes(word), meant));
    }
}

Exit dispatch(Strings words) {
    CLI::App parser("Measures task schedulers on built-in workloads and on your own code.",
                    "forkwise");
    parser.set_version_flag(
        "--version", std::string(trim(std::format("forkwise {} {}", own_version, own_commit))));
    parser.require_subcommand(1);
    const std::vector<Command> commands = {run_command(),     report_command(),  tune_command(),
                                           profile_command(), compare_command(), new_command(),
                                           list_command(),    machine_command()};
    Strings names;
    for (const Command &command : commands) {
        CLI::App *subcommand = parser.add_subcommand(command.name, command.summary);
        subcommand->allow_extras()->footer(footer_of(command));
        for (const Option &option : command.options) declare(*subcommand, option);
        names.push_back(command.name);
    }
    if (words.empty()) throw InputError("name a command: " + join(names) + "; or see --help");
    if (words[0] == "help") words.erase(words.begin()), words.emplace_back("--help");
    if (!is_flag(words[0])) words[0] = names[choose("command", words[0], names)];

    try {
        parser.parse(to_vector(views::reverse(with_lists_joined(words))));
    } catch (const CLI::Success &help) {
        parser.exit(help);
        return Exit::done;
    } catch (const CLI::ParseError &error) {
        const std::string subject = is_flag(words[0]) ? "" : words[0] + " ";
        throw InputError(std::format("{}; see `forkwise {}--help`", error.what(), subject));
    }

    const CLI::App &chosen = *parser.get_subcommands().at(0);
    const Command &command = commands[choose("command", chosen.get_name(), names)];
    refuse_extras(command, chosen.remaining());
    Arguments arguments = {words, {}};
    for (const Option &option : command.options)
        if (const CLI::Option *parsed = chosen.get_option(option.name); parsed->count() > 0)
            arguments.given[option.name] = parsed->reduced_results();
    return command.run(arguments);
}

int fail(Exit status, const char *message) {
    std::fflush(stdout);
    std::fprintf(stderr, "forkwise: %s\n", message); // Unlike std::print, it cannot throw.
    return int(status);
}

} // namespace
} // namespace forkwise

int main(int argc, char **argv) {
    using namespace forkwise;
    std::signal(SIGXFSZ, SIG_IGN); // A file size limit then fails a write, as a full disk does.
    try {
        const Exit status = dispatch({argv + 1, argv + argc});
        if (std::fflush(stdout) != 0) throw_file_error("write", "the output");
        return int(status);
    } catch (const Interrupted &stop) {
        return 128 + stop.signal;
    } catch (const InputError &error) {
        return fail(Exit::bad_input, error.what());
    } catch (const std::exception &error) {
        return fail(Exit::failed, error.what());
    }
}
