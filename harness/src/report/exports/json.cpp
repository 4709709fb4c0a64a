#include "report/exports/exports.hpp"

#include "support/text.hpp"

#include <nlohmann/json.hpp>

#include <cmath>
#include <format>

namespace forkwise::report {
namespace {

using Json = nlohmann::json;

std::string to_text(const Json &json) {
    return json.dump(2, ' ', false, Json::error_handler_t::replace) + "\n";
}

/// In Google Benchmark's style. It is unique within a run and the same from run to run.
std::string name_of(const Result &result) {
    const CellKey &key = result.key();
    std::string name =
        std::format("{}/{}/{}/size:{}/threshold:{}/threads:{}/pin:{}", result.sweep->name,
                    key.workload, key.scheduler, key.size, key.threshold, key.threads, key.pin);
    for (const auto &[param, value] : key.params) name += std::format("/{}:{}", param, value);
    return key.arm == Arm::none ? name : name + "/arm:" + to_string(key.arm);
}

std::string doubts_about(const Result &result) {
    Strings doubts;
    if (result.unverified) doubts.emplace_back("unverified");
    if (result.disturbed) doubts.emplace_back("disturbed");
    return join(doubts);
}

/// What all the entries of one cell share.
Json entry_for(const Result &result, std::size_t family) {
    const std::string name = name_of(result);
    // Google Benchmark's "threads" counts the threads that run its loop, not a pool's.
    Json entry = {{"name", name},           {"run_name", name},
                  {"family_index", family}, {"per_family_instance_index", 0},
                  {"threads", 1},           {"repetitions", result.time.count},
                  {"time_unit", "ns"},      {"run_type", "iteration"}};
    if (const std::string doubts = doubts_about(result); !doubts.empty()) entry["label"] = doubts;
    return entry;
}

void add_failure(Json &benchmarks, Json entry, const Result &result) {
    // It has no times at all, since tools take a 0 for an improvement.
    entry.update({{"repetition_index", 0},
                  {"error_occurred", true},
                  {"error_message", to_string(result.status)}});
    benchmarks.push_back(std::move(entry));
}

void add_rounds(Json &benchmarks, const Json &shared, const Result &result) {
    const Cell &cell = *result.cell;
    const Phase phase = result.screened.empty() ? Phase::confirm : Phase::screen;
    std::vector<double> wall_times, cpu_times;
    for (std::size_t i = 0; i < cell.samples.size(); ++i) {
        const Sample &sample = cell.samples[i];
        if (sample.phase != phase) continue;
        Json entry = shared;
        entry.update({{"repetition_index", cpu_times.size()},
                      {"iterations", sample.iterations},
                      {"real_time", sample.wall_ns},
                      {"cpu_time", sample.cpu_ns}});
        for (const auto &[counter, values] : cell.counters)
            if (!std::isnan(values[i])) entry.emplace(counter, values[i]);
        benchmarks.push_back(std::move(entry));
        wall_times.push_back(sample.wall_ns);
        cpu_times.push_back(sample.cpu_ns);
    }
    if (cpu_times.size() < 2) return;
    Json median = shared;
    median.update({{"name", name_of(result) + "_median"},
                   {"run_type", "aggregate"},
                   {"aggregate_name", "median"},
                   {"aggregate_unit", "time"},
                   {"iterations", cpu_times.size()},
                   {"real_time", stats::median(wall_times)},
                   {"cpu_time", stats::median(cpu_times)}});
    benchmarks.push_back(std::move(median));
}

} // namespace

std::string google_benchmark_json(const Analysis &analysis) {
    const Run &run = analysis.run();
    Json benchmarks = Json::array();
    std::size_t family = 0;
    for (const Result &result : analysis.results()) {
        if (result.time.known())
            add_rounds(benchmarks, entry_for(result, family++), result);
        else if (result.status != Status::ok)
            add_failure(benchmarks, entry_for(result, family++), result);
    }
    const Json context = {{"date", run.started},
                          {"executable", "forkwise"},
                          {"num_cpus", run.machine.usable_cpus},
                          {"caches", Json::array()},
                          {"cpu_model", run.machine.cpu_model},
                          {"commit", run.commit}};
    return to_text({{"context", context}, {"benchmarks", std::move(benchmarks)}});
}

std::string action_benchmark_json(const Analysis &analysis) {
    Json entries = Json::array();
    for (const Result &result : analysis.results()) {
        // The format cannot say that a cell failed, and any number would read as a time.
        if (!result.time.known() || result.key().arm == Arm::control) continue;
        Json entry = {{"name", name_of(result)},
                      {"unit", "ns"},
                      {"value", result.time.value},
                      {"extra", std::format("median of {} rounds on {}", result.time.count,
                                            analysis.run().machine.cpu_model)}};
        if (const std::string doubts = doubts_about(result); !doubts.empty())
            entry["extra"] = doubts + "; " + entry["extra"].get<std::string>();
        if (result.time.bounded())
            entry["range"] = std::format("{:.6g} to {:.6g}", result.time.low, result.time.high);
        entries.push_back(std::move(entry));
    }
    return to_text(entries);
}

} // namespace forkwise::report
