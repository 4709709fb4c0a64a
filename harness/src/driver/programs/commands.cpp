// Command lines as the arms of one workload.
#include "driver/programs/placeholders.hpp"
#include "driver/programs/programs.hpp"
#include "support/text.hpp"
#include "support/timing.hpp"

#include <charconv>
#include <format>

namespace forkwise {
namespace {

/// A name in front of the command, and the rest.
std::pair<std::string, std::string> name_and_line(const std::string &command) {
    const std::string text(trim(command));
    const std::size_t end = text.find_first_of("= \t/'\"{");
    if (end == 0 || end == std::string::npos || text[end] != '=') return {"", text};
    const std::string name = text.substr(0, end);
    if (name != lower_case(name) || name.contains(','))
        throw InputError(std::format("--command: the name {} must be in lower case and have no "
                                     "comma; set a variable with --env",
                                     in_quotes(name)));
    return {name, text.substr(end + 1)};
}

/// Finds the number in text such as "took {ms} ms".
class ReportedTime {
public:
    explicit ReportedTime(const std::string &pattern) : pattern_(pattern) {
        const Strings names = placeholders_in(pattern);
        if (names.size() != 1 || !nanoseconds_in_unit.contains(names[0]))
            throw InputError(
                "--reported-time needs one of {ns}, {us}, {ms} and {s} where the number "
                "stands, as in 'took {ms} ms'");
        unit_ns_ = nanoseconds_in_unit.at(names[0]);
        const std::size_t start = pattern.find("{" + names[0] + "}");
        before_ = trim(pattern.substr(0, start));
        after_ = trim(pattern.substr(start + names[0].size() + 2));
    }

    const std::string &pattern() const { return pattern_; }

    /// On the last line that has it.
    std::optional<double> nanoseconds_in(const std::string &output) const {
        const Strings lines =
            split(output.substr(output.size() - std::min(output.size(), searched_bytes)), '\n');
        for (const std::string &line : views::reverse(lines))
            for (std::size_t at = 0; (at = line.find(before_, at)) != std::string::npos; ++at)
                if (const auto number = number_at(line, at + before_.size()))
                    return *number * unit_ns_;
        return std::nullopt;
    }

private:
    static constexpr std::size_t searched_bytes = 1 << 20;

    /// Only a whole number counts, and so neither half of 1,5.
    std::optional<double> number_at(const std::string &line, std::size_t start) const {
        auto continues = [](char letter) {
            return std::isdigit(static_cast<unsigned char>(letter)) || letter == '.' ||
                   letter == ',';
        };
        if (before_.empty() && start > 0 && continues(line[start - 1])) return std::nullopt;
        const std::string_view text = trim(std::string_view(line).substr(start));
        double number = 0;
        const auto [end, error] = std::from_chars(text.begin(), text.end(), number);
        const std::string_view rest = text.substr(end - text.begin());
        const bool is_cut = rest.size() > 1 && continues(rest[0]) &&
                            std::isdigit(static_cast<unsigned char>(rest[1]));
        if (error != std::errc() || is_cut || !trim(rest).starts_with(after_)) return std::nullopt;
        return number;
    }

    std::string pattern_, before_, after_;
    double unit_ns_;
};

class Commands : public Programs {
public:
    Commands(const ProgramOptions &options, const Strings &axes, const Site &site)
        : Programs(options, axes, site), options_(options) {
        for (const std::string &command : options.commands) add(command);
        admit("--expect", options.expect);
        admit("--expect-file", options.expect_file);
        if (!options.reported_time.empty()) reported_.emplace(options.reported_time);
        Workload workload = workload_named("command");
        workload.info.summary = join(options.commands, "; ");
        catalog_.workloads = {workload};
    }

    Reply ask(const Request &request, const std::vector<unsigned> &cpus) override {
        Invocation invocation = invocation_of(by_name_.at(request.key.scheduler), request, cpus);
        invocation.output_is_reply = true;
        const double sample_ns = request.sample_ms * 1e6;
        const Stopwatch stopwatch;
        Usage sum = {0, 0, 0};
        double lifetimes_ns = 0;
        for (std::int64_t runs = 1;; ++runs) {
            Completion program = run_process(invocation);
            if (!program.succeeded()) {
                if (program.output.empty()) program.output = std::move(program.reply);
                return reply_for(program, invocation);
            }
            if (const std::string fault = fault_in(program, request); !fault.empty())
                return failed(Status::wrong, fault);
            lifetimes_ns += program.usage.wall_ns;
            sum = {sum.wall_ns + *time_of(program), sum.cpu_ns + program.usage.cpu_ns,
                   sum.waited_ns + program.usage.waited_ns};
            if (sum.wall_ns < sample_ns && stopwatch.seconds() * 1e9 < longest_sample_ns(sample_ns))
                continue;

            program.usage = {lifetimes_ns, sum.cpu_ns, sum.waited_ns};
            Reply reply = reply_for(program, invocation);
            reply.sample.wall_ns = sum.wall_ns / double(runs);
            reply.sample.cpu_ns = sum.cpu_ns / double(runs);
            reply.sample.waited_ns = sum.waited_ns / double(runs);
            reply.sample.iterations = runs;
            if (sum.wall_ns < sample_ns) reply.counters[cut_short_counter] = 1;
            return reply;
        }
    }

private:
    void add(const std::string &command) {
        auto [name, line] = name_and_line(command);
        const Strings words = admit_words("--command", line);
        if (name.empty()) {
            const std::string program =
                fs::path(options_.shell ? split(line, ' ')[0] : words[0]).filename();
            const bool suits = !program.empty() && !is_serial(lower_case(program)) &&
                               program.find_first_of(",{") == std::string::npos;
            const std::string stem = suits ? lower_case(program) : "command";
            name = stem;
            for (int number = 2; by_name_.contains(name); ++number)
                name = std::format("{}-{}", stem, number);
        }
        if (!by_name_.emplace(name, words).second)
            throw InputError("--command: two commands are named " + in_quotes(name));
        catalog_.own_schedulers.push_back(name);
    }

    std::optional<double> time_of(const Completion &program) const {
        if (!reported_) return program.usage.wall_ns;
        const auto time = reported_->nanoseconds_in(program.reply);
        return time ? time : reported_->nanoseconds_in(program.output);
    }

    /// What is wrong with the output of a program that exited with 0; empty if nothing.
    std::string fault_in(const Completion &program, const Request &request) const {
        const std::string text = fill(options_.expect, request);
        if (!program.reply.contains(text))
            return std::format("its output lacks {}: {}", in_quotes(text),
                               in_quotes(program.reply));
        if (const std::string file = fill(options_.expect_file, request); !file.empty()) {
            if (!fs::is_regular_file(file)) return "there is no file " + in_quotes(file);
            if (read_file(file) != program.reply)
                return std::format("its output differs from {}: {}", file,
                                   in_quotes(program.reply));
        }
        const std::optional<double> time = time_of(program);
        if (!time) return "it printed nothing like " + in_quotes(reported_->pattern());
        if (!(*time >= shortest_ns && *time <= longest_ns))
            return std::format("it reported a time of {} ns", *time);
        return "";
    }

    ProgramOptions options_;
    std::map<std::string, Strings> by_name_;
    std::optional<ReportedTime> reported_;
};

} // namespace

std::unique_ptr<Programs> make_commands(const ProgramOptions &options, const Strings &axes,
                                        const Site &site) {
    return std::make_unique<Commands>(options, axes, site);
}

} // namespace forkwise
