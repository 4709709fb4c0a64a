#include "driver/programs/programs.hpp"

#include "driver/environment.hpp"
#include "driver/programs/placeholders.hpp"
#include "support/cpus.hpp"
#include "support/text.hpp"

#include <format>
#include <unistd.h>

namespace forkwise {
namespace {

/// A program without a folder comes from PATH.
bool is_searched_for(const std::string &program) {
    return !program.contains('/');
}

std::string value_for(const std::string &placeholder, const Request &request) {
    const std::string name = folded_name(placeholder);
    const CellKey &key = request.key;
    if (name == "threads") return std::to_string(key.threads);
    if (name == "size") return std::to_string(key.size);
    if (name == "threshold") return std::to_string(key.threshold);
    if (name == "seed") return std::to_string(request.seed);
    return value_or(key.params, name);
}

/// The quote that is open at the end of a shell script, or 0.
char open_quote(const std::string &script) {
    char quote = 0;
    for (std::size_t i = 0; i < script.size(); ++i) {
        if (script[i] == '\\' && quote != '\'')
            ++i;
        else if (quote ? script[i] == quote : script[i] == '"' || script[i] == '\'')
            quote = quote ? '\0' : script[i];
    }
    return quote;
}

/// A value must stay text, so the script only names a variable that holds it.
std::string script_with_values(const std::string &script, const Request &request,
                               Environment &environment) {
    std::string filled;
    fill_placeholders(script, filled, [&](const std::string &name) {
        std::string value = value_for(name, request);
        if (!value.empty() && value.find_first_not_of("0123456789") == std::string::npos)
            return value;
        const std::string variable = "forkwise_" + digest(name);
        environment[variable] = value;
        const char quote = open_quote(filled);
        const std::string use = "${" + variable + "}";
        return quote == '"' ? use : quote ? "'\"" + use + "\"'" : '"' + use + '"';
    });
    return filled;
}

/// Only a program's first thread tells how long it waited. For the others, it must do that the
/// machine has no room for them and everyone else.
bool was_disturbed(const Usage &usage, std::size_t cpus) {
    constexpr double most_loss = 0.05;
    const auto online = double(sysconf(_SC_NPROCESSORS_ONLN));
    const double unused_ns = (cpus > 0 ? double(cpus) : online) * usage.wall_ns - usage.cpu_ns;
    if (unused_ns <= most_loss * usage.wall_ns) return false;
    const int others = others_runnable();
    const double at_once = std::ceil(usage.cpu_ns / usage.wall_ns - most_loss);
    return others > 0 && (usage.waited_ns > most_loss * usage.wall_ns ||
                          (at_once > 1 && at_once + others > online));
}

} // namespace

Programs::Programs(const ProgramOptions &options, Strings axes, Site site)
    : axes_(std::move(axes)), site_(std::move(site)), shell_(options.shell) {
    for (const std::string &setting : options.environment) {
        const std::size_t equals = setting.find('=');
        if (equals == 0 || equals == std::string::npos)
            throw InputError("--env: " + in_quotes(setting) + " is not NAME=VALUE");
        admit("--env", setting.substr(equals + 1));
        environment_[setting.substr(0, equals)] = setting.substr(equals + 1);
    }
}

void Programs::admit(const std::string &flag, const std::string &text) {
    Strings known = {"threads", "size", "threshold", "seed"};
    for (const std::string &axis : axes_) add_once(known, axis);
    for (const std::string &placeholder : placeholders_in(text)) {
        std::string name;
        try {
            name = known[choose("placeholder", placeholder, known)];
        } catch (const InputError &error) {
            throw InputError(
                std::format("{0}: {1}; or give it values with --param, or write {{{{{2}}}}} "
                            "for the text {{{2}}}",
                            flag, error.what(), placeholder));
        }
        if ((name == "size" || name == "threshold") && !ranges::contains(axes_, name))
            throw InputError(std::format("{0}: {{{1}}} needs values from --{1}s", flag, name));
        used_.insert(name);
    }
}

Strings Programs::admit_words(const std::string &flag, const std::string &line) {
    admit(flag, line);
    if (trim(line).empty()) throw InputError(flag + ": the command is empty");
    const Strings words =
        at_place(flag, [&] { return shell_ ? split(line, ' ') : split_words(line); });
    for (const char *sign : {"|", "||", "&&", ";", "<", ">", ">>", "2>&1", ">/dev/null"})
        if (!shell_ && ranges::contains(words, sign) && ranges::contains(split(line, ' '), sign))
            throw InputError(
                std::format("{}: no shell reads this command, so {} would be passed as "
                            "text; add --shell, or quote it",
                            flag, sign));
    // A shell's script is not rewritten, so its words stay as they are.
    for (const std::string &word : words)
        words_.push_back(shell_ || (&word == words.data() && is_searched_for(word))
                             ? word
                             : site_.own_version(word));
    return shell_ ? Strings{"/bin/sh", "-c", line} : words;
}

Workload Programs::workload_named(const std::string &name) const {
    Workload workload;
    workload.name = name;
    workload.size.usual = 1;
    workload.info.size_unit = used_.contains("size") ? "{size}" : "run";
    workload.info.threshold_unit = used_.contains("threshold") ? "{threshold}" : "";
    for (const std::string &axis : axes_) {
        if (axis == "threads" || axis == "seed")
            throw InputError(
                std::format("{{{0}}} takes its values from --{0}, not from --param", axis));
        if (!used_.contains(axis))
            throw InputError(
                std::format("{0} has values, but nothing has the placeholder {{{0}}}", axis));
        if (axis != "size" && axis != "threshold")
            workload.parameters.push_back({axis, "", "", {}, {}, Parameter::Kind::text});
    }
    return workload;
}

std::string Programs::fill(const std::string &text, const Request &request) {
    std::string filled;
    fill_placeholders(text, filled,
                      [&](const std::string &name) { return value_for(name, request); });
    return filled;
}

Invocation Programs::invocation_of(const Strings &words, const Request &request,
                                   const std::vector<unsigned> &cpus) const {
    Invocation invocation = {words, site_.folder, request.timeout_s, cell_environment(), cpus};
    for (const auto &[name, value] : environment_)
        invocation.environment[name] = site_.own_version(fill(value, request));
    if (!shell_) {
        for (std::string &word : invocation.arguments) {
            word = fill(word, request);
            if (&word != invocation.arguments.data() || !is_searched_for(word))
                word = site_.own_version(word);
        }
        return invocation;
    }
    invocation.arguments[2] = script_with_values(words[2], request, invocation.environment);
    return invocation;
}

Reply Programs::reply_for(const Completion &program, const Invocation &invocation) {
    if (program.end == Completion::End::not_started)
        return failed(Status::crashed, in_quotes(invocation.arguments[0]) + " " + program.ending(),
                      program);
    if (program.end == Completion::End::timed_out)
        return failed(Status::timeout,
                      std::format("still running after {} s", invocation.timeout_s), program);
    if (!program.succeeded())
        return failed(program.end == Completion::End::exited ? Status::wrong : Status::crashed,
                      program.ending(), program);
    Reply reply;
    reply.sample.placement =
        join(mapped(invocation.cpus, [](unsigned cpu) { return std::to_string(cpu); }), ",");
    reply.sample.disturbed = was_disturbed(program.usage, invocation.cpus.size());
    return reply;
}

} // namespace forkwise
