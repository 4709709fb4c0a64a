// Each benchmark of a Google Benchmark executable as a workload, run by a process of its own.
#include "driver/programs/launcher.hpp"
#include "support/text.hpp"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include <algorithm>
#include <utility>

namespace forkwise {
namespace {

using Json = nlohmann::json;
using Words = std::vector<std::string>;

/// The library writes NaN and Infinity, which JSON lacks.
Json parse_report(std::string text) {
    for (const std::string_view word : {"\": NaN", "\": -NaN", "\": Infinity", "\": -Infinity"})
        for (std::size_t at = 0; (at = text.find(word, at)) != std::string::npos;)
            text.replace(at, word.size(), "\": null");
    return Json::parse(text);
}

/// The repetition of median time among the warm ones. A benchmark may report only aggregates.
Json typical_run(const Json &report) {
    std::vector<Json> runs;
    Json median;
    for (const Json &run : report.at("benchmarks")) {
        if (run.value("error_occurred", false) || run.value("skipped", false)) return run;
        if (run.value("run_type", "iteration") == "iteration") runs.push_back(run);
        if (run.value("aggregate_name", "") == "median") median = run;
    }
    if (runs.empty()) return median;
    if (runs.size() > 1) runs.erase(runs.begin());
    std::sort(runs.begin(), runs.end(), [](const Json &left, const Json &right) {
        return left.at("real_time") < right.at("real_time");
    });
    return runs[runs.size() / 2];
}

void read_run(const Json &run, Reply &reply) {
    const std::map<std::string, double> units = {{"ns", 1}, {"us", 1e3}, {"ms", 1e6}, {"s", 1e9}};
    const std::set<std::string> not_counters = {"family_index", "per_family_instance_index",
                                                "repetitions",  "repetition_index",
                                                "threads",      "iterations",
                                                "real_time",    "cpu_time"};
    const double unit_ns = units.at(run.at("time_unit"));
    reply.sample.wall_ns = run.at("real_time").get<double>() * unit_ns;
    reply.sample.cpu_ns = std::clamp(run.value("cpu_time", 0.0) * unit_ns, 0.0, longest_ns);
    reply.sample.iterations = std::max<std::int64_t>(0, run.value<std::int64_t>("iterations", 0));
    for (const auto &field : run.items())
        if (field.value().is_number() && not_counters.count(field.key()) == 0)
            reply.counters[field.key()] = field.value();
}

class GoogleBenchmarks : public Programs {
public:
    GoogleBenchmarks(const ProgramOptions &options, const Words &axes, const Site &site)
        : launcher_(options, axes, site) {
        std::vector<Words> executables;
        executables.reserve(options.benchmarks.size());
        for (const std::string &line : options.benchmarks)
            executables.push_back(launcher_.admit_words("--google-benchmark", line));
        for (const Words &words : executables)
            for (const std::string &name : list(words))
                add(words, name,
                    executables.size() > 1 ? fs::path(words[0]).filename().string() + ":" + name
                                           : name);
        catalog_.own_schedulers = {"benchmark"};
    }

    bool takes_threads() const override { return launcher_.uses("threads"); }
    const Words &words() const override { return launcher_.words(); }

    Reply ask(const Request &request, const std::vector<unsigned> &cpus) override {
        Benchmark &benchmark = benchmarks_.at(request.key.workload);
        Reply reply = run(benchmark, request, cpus);
        // The library takes a slow first call for the whole measurement.
        if (reply.sample.iterations == 1 && !std::exchange(benchmark.repeats, true))
            reply = run(benchmark, request, cpus);
        return reply;
    }

private:
    struct Benchmark {
        Words words;
        std::string name;
        bool repeats = false;
    };

    Words list(const Words &words) const {
        Invocation invocation = launcher_.invocation(words, {}, {});
        invocation.arguments.emplace_back("--benchmark_list_tests=true");
        invocation.output_is_reply = true;
        const Completion listed = run_process(invocation);
        Words names = split(listed.reply, '\n');
        names.erase(std::remove(names.begin(), names.end(), ""), names.end());
        if (!listed.succeeded() || names.empty())
            throw InputError(fmt::format(
                "--google-benchmark: {} {}", in_quotes(words[0]),
                failed(Status::crashed,
                       listed.succeeded() ? "lists no benchmarks" : listed.ending(), listed)
                    .sample.message));
        return names;
    }

    void add(const Words &words, const std::string &name, const std::string &shown) {
        if (!benchmarks_.emplace(shown, Benchmark{words, name}).second)
            throw InputError(
                fmt::format("--google-benchmark: two benchmarks are named {}; rename one, or "
                            "leave it out with --benchmark_filter",
                            in_quotes(shown)));
        catalog_.workloads.push_back(launcher_.workload(shown));
        catalog_.workloads.back().info.summary = "a benchmark of " + words[0];
    }

    Reply run(const Benchmark &benchmark, const Request &request,
              const std::vector<unsigned> &cpus) const {
        Invocation invocation = launcher_.invocation(benchmark.words, request, cpus);
        // Every version takes seconds without a unit.
        invocation.arguments.insert(
            invocation.arguments.end(),
            {"--benchmark_filter=" + exact_pattern(benchmark.name),
             fmt::format("--benchmark_min_time={:f}", std::max(request.sample_ms / 1000, 1e-6)),
             fmt::format("--benchmark_repetitions={}", benchmark.repeats ? 2 : 1),
             "--benchmark_out=/dev/fd/3", "--benchmark_out_format=json"});
        const Completion program = run_process(invocation);
        Reply reply = reply_for(program, invocation);
        if (reply.sample.status != Status::ok) return reply;
        // What is no benchmark was only a line that the executable printed beside its list.
        if (program.reply.empty() && program.output.find("Failed to match") != std::string::npos)
            return failed(Status::unsupported, "there is no such benchmark", {});
        try {
            const Json run = typical_run(parse_report(program.reply));
            if (run.value("error_occurred", false))
                return failed(Status::wrong, run.value("error_message", "it reported an error"),
                              {});
            if (run.value("skipped", false))
                return failed(Status::unsupported, run.value("skip_message", "it was skipped"), {});
            read_run(run, reply);
        } catch (const std::exception &) {
            return failed(Status::crashed, "it wrote no report of Google Benchmark's", program);
        }
        if (reply.sample.wall_ns < shortest_ns || reply.sample.wall_ns > longest_ns)
            return failed(Status::unsupported,
                          "it took no measurable time; was its loop optimised away?", {});
        return reply;
    }

    Launcher launcher_;
    std::map<std::string, Benchmark> benchmarks_; ///< By workload.
};

} // namespace

std::unique_ptr<Programs> make_google_benchmarks(const ProgramOptions &options, const Words &axes,
                                                 const Site &site) {
    if (!options.commands.empty() || options.shell || !options.expect.empty() ||
        !options.expect_file.empty() || !options.reported_time.empty())
        throw InputError("--google-benchmark does not go with --command, --shell, --expect, "
                         "--expect-file or --reported-time");
    return std::make_unique<GoogleBenchmarks>(options, axes, site);
}

} // namespace forkwise
