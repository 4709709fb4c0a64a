#include "cell/timing.hpp"

#include <benchmark/benchmark.h>

#include <algorithm>
#include <chrono>
#include <thread>

namespace forkwise::cell {
namespace {

constexpr double ns_per_ms = 1e6;
constexpr double ns_per_second = 1e9;
/// In samples: the usual warm-up, and a run so long that it has warmed itself up.
constexpr double warm_up_share = 0.25;
constexpr double long_run = 5;

/// Google Benchmark takes these from BENCHMARK_* variables unless it is told otherwise.
void override_environment() {
    // Static, because the library holds on to the first word.
    static std::vector<std::string> words = {"forkwise-cell",
                                             "--benchmark_filter=.",
                                             "--benchmark_list_tests=false",
                                             "--benchmark_out=",
                                             "--benchmark_repetitions=1",
                                             "--benchmark_min_warmup_time=0",
                                             "--benchmark_perf_counters="};
    std::vector<char *> argv;
    argv.reserve(words.size());
    for (std::string &word : words) argv.push_back(word.data());
    int argc = static_cast<int>(argv.size());
    benchmark::Initialize(&argc, argv.data());
}

struct Collector : benchmark::BenchmarkReporter {
    bool ReportContext(const Context &) override { return true; }
    void ReportRuns(const std::vector<Run> &runs) override {
        for (const Run &run : runs) {
            double to_ns_each = ns_per_second / static_cast<double>(run.iterations);
            timing = {run.real_accumulated_time * to_ns_each,
                      run.cpu_accumulated_time * to_ns_each,
                      run.iterations,
                      {}};
        }
    }
    Timing timing;
};

void prepare(Trial &trial) {
    trial.reset();
    std::this_thread::sleep_for(std::chrono::microseconds(trial.number("idle_us")));
}

void run_back_to_back(benchmark::State &state, Trial &trial) {
    for ([[maybe_unused]] auto iteration : state) trial.run();
}

/// Pausing reads the process's CPU time, a system call, so the wall time is taken by hand.
void run_with_pauses(benchmark::State &state, Trial &trial) {
    for ([[maybe_unused]] auto iteration : state) {
        state.PauseTiming();
        prepare(trial);
        state.ResumeTiming();
        int64_t start = fw_now();
        trial.run();
        int64_t elapsed = fw_now() - start;
        state.PauseTiming();
        state.SetIterationTime(static_cast<double>(elapsed) / ns_per_second);
        trial.check();
        state.ResumeTiming();
    }
}

Timing time_batch(Trial &trial, int64_t iterations, const std::function<Counters()> &totals) {
    bool pauses = trial.workload.reset || trial.workload.check || trial.number("idle_us") > 0;
    auto *body = pauses ? run_with_pauses : run_back_to_back;
    benchmark::ClearRegisteredBenchmarks();
    auto *batch = benchmark::RegisterBenchmark(
        "cell", [&trial, body](benchmark::State &state) { body(state, trial); });
    batch->Iterations(iterations)->MeasureProcessCPUTime();
    pauses ? batch->UseManualTime() : batch->UseRealTime();

    Collector collector;
    Counters before = totals();
    benchmark::RunSpecifiedBenchmarks(&collector);
    Timing &timing = collector.timing;
    if (timing.iterations == 0) throw unsupported("Google Benchmark did not run the workload");
    for (const auto &[name, total] : totals())
        timing.counters[name] = (total - before[name]) / static_cast<double>(timing.iterations);
    return timing;
}

} // namespace

Interval run_once(Trial &trial) {
    prepare(trial);
    int64_t start = fw_now();
    trial.run();
    Interval timed{start, fw_now()};
    trial.check();
    return timed;
}

// The count of iterations is chosen here: Google Benchmark would go by the timed part alone, and
// with an idle gap of 5 ms before a run of 1 us a sample would last minutes.
Timing time_trial(Trial &trial, double warm_up_ms, const std::function<Counters()> &totals) {
    override_environment();
    const double sample_ns = trial.request.min_time_ms * ns_per_ms;
    if (sample_ns <= 0) return time_batch(trial, 1, totals);
    const double warm_up_ns = std::max(warm_up_ms * ns_per_ms, sample_ns * warm_up_share);
    double warmed_ns = 0;
    for (int64_t iterations = 1;;) {
        int64_t start = fw_now();
        Timing timing = time_batch(trial, iterations, totals);
        auto elapsed = static_cast<double>(fw_now() - start);
        bool self_warmed = warm_up_ms == 0 && timing.wall_ns >= sample_ns * long_run;
        if (self_warmed || (warmed_ns >= warm_up_ns && elapsed >= sample_ns / 2)) return timing;
        warmed_ns += elapsed;
        double target_ns = warmed_ns >= warm_up_ns ? sample_ns : std::min(sample_ns, warm_up_ns);
        iterations =
            1 + static_cast<int64_t>(static_cast<double>(iterations) * target_ns / elapsed);
    }
}

} // namespace forkwise::cell
