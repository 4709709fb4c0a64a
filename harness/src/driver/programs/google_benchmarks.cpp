// Each benchmark of a Google Benchmark executable as a workload, run by a process of its own.
#include "driver/programs/programs.hpp"
#include "support/text.hpp"

#include <nlohmann/json.hpp>

#include <format>
#include <utility>

namespace forkwise {
namespace {

using Json = nlohmann::json;

/// The library writes NaN and Infinity, which JSON lacks.
Json parse_report(std::string text) {
    for (const std::string_view word : {"\": NaN", "\": -NaN", "\": Infinity", "\": -Infinity"})
        text = replaced(text, word, "\": null");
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
    ranges::sort(runs, {}, [](const Json &run) { return run.at("real_time").get<double>(); });
    return runs[runs.size() / 2];
}

void read_run(const Json &run, Reply &reply) {
    const std::set<std::string> not_counters = {"family_index", "per_family_instance_index",
                                                "repetitions",  "repetition_index",
                                                "threads",      "iterations",
                                                "real_time",    "cpu_time"};
    const double unit_ns = nanoseconds_in_unit.at(run.at("time_unit"));
    reply.sample.wall_ns = run.at("real_time").get<double>() * unit_ns;
    reply.sample.cpu_ns = std::clamp(run.value("cpu_time", 0.0) * unit_ns, 0.0, longest_ns);
    reply.sample.iterations = std::max<std::int64_t>(0, run.value<std::int64_t>("iterations", 0));
    for (const auto &field : run.items())
        if (field.value().is_number() && !not_counters.contains(field.key()))
            reply.counters[field.key()] = field.value();
}

class GoogleBenchmarks : public Programs {
public:
    GoogleBenchmarks(const ProgramOptions &options, const Strings &axes, const Site &site)
        : Programs(options, axes, site) {
        const auto executables = mapped(options.benchmarks, [&](const std::string &line) {
            return admit_words("--google-benchmark", line);
        });
        for (const Strings &words : executables)
            for (const std::string &name : list(words))
                add(words, name,
                    executables.size() > 1 ? fs::path(words[0]).filename().string() + ":" + name
                                           : name);
        catalog_.own_schedulers = {"benchmark"};
    }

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
        Strings words;
        std::string name;
        bool repeats = false;
    };

    Strings list(const Strings &words) const {
        Invocation invocation = invocation_of(words, {}, {});
        invocation.arguments.emplace_back("--benchmark_list_tests=true");
        invocation.output_is_reply = true;
        const Completion listed = run_process(invocation);
        Strings names = split(listed.reply, '\n');
        std::erase(names, "");
        if (!listed.succeeded() || names.empty())
            throw InputError(std::format(
                "--google-benchmark: {} {}", in_quotes(words[0]),
                failed(Status::crashed,
                       listed.succeeded() ? "lists no benchmarks" : listed.ending(), listed)
                    .sample.message));
        return names;
    }

    void add(const Strings &words, const std::string &name, const std::string &shown) {
        if (!benchmarks_.emplace(shown, Benchmark{words, name}).second)
            throw InputError(
                std::format("--google-benchmark: two benchmarks are named {}; rename one, or "
                            "leave it out with --benchmark_filter",
                            in_quotes(shown)));
        catalog_.workloads.push_back(workload_named(shown));
        catalog_.workloads.back().info.summary = "a benchmark of " + words[0];
    }

    Reply run(const Benchmark &benchmark, const Request &request,
              const std::vector<unsigned> &cpus) const {
        Invocation invocation = invocation_of(benchmark.words, request, cpus);
        // Every version takes seconds without a unit.
        invocation.arguments.insert(
            invocation.arguments.end(),
            {"--benchmark_filter=" + exact_pattern(benchmark.name),
             std::format("--benchmark_min_time={:f}", std::max(request.sample_ms / 1000, 1e-6)),
             std::format("--benchmark_repetitions={}", benchmark.repeats ? 2 : 1),
             "--benchmark_out=/dev/fd/3", "--benchmark_out_format=json"});
        const Completion program = run_process(invocation);
        Reply reply = reply_for(program, invocation);
        if (reply.sample.status != Status::ok) return reply;
        // What is no benchmark was only a line that the executable printed beside its list.
        if (program.reply.empty() && program.output.contains("Failed to match"))
            return failed(Status::unsupported, "there is no such benchmark");
        try {
            const Json run = typical_run(parse_report(program.reply));
            if (run.value("error_occurred", false))
                return failed(Status::wrong, run.value("error_message", "it reported an error"));
            if (run.value("skipped", false))
                return failed(Status::unsupported, run.value("skip_message", "it was skipped"));
            read_run(run, reply);
        } catch (const std::exception &) {
            return failed(Status::crashed, "it wrote no report of Google Benchmark's", program);
        }
        if (reply.sample.wall_ns < shortest_ns || reply.sample.wall_ns > longest_ns)
            return failed(Status::unsupported,
                          "it took no measurable time; was its loop optimised away?", {});
        return reply;
    }

    std::map<std::string, Benchmark> benchmarks_; ///< By workload.
};

} // namespace

std::unique_ptr<Programs> make_google_benchmarks(const ProgramOptions &options, const Strings &axes,
                                                 const Site &site) {
    if (!options.commands.empty() || options.shell || !options.expect.empty() ||
        !options.expect_file.empty() || !options.reported_time.empty())
        throw InputError("--google-benchmark does not go with --command, --shell, --expect, "
                         "--expect-file or --reported-time");
    return std::make_unique<GoogleBenchmarks>(options, axes, site);
}

} // namespace forkwise
