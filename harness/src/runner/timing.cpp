#include "runner/timing.hpp"

#include "support/timing.hpp"

#include <benchmark/benchmark.h>

#include <algorithm>
#include <array>
#include <chrono>
#include <thread>

namespace forkwise::runner {
namespace {

constexpr double ns_per_ms = 1e6;
constexpr double ns_per_second = 1e9;
/// In samples: the usual warm-up, and how long one lasts that pauses between runs on purpose.
constexpr double warm_up_share = 0.25, idling_sample = 5;
/// Two long runs whose times are within this factor have settled.
constexpr double settled = 1.25;
/// A batch aims a little high, so that it seldom needs another to top it up.
constexpr double overshoot = 1.05;
/// What a run counts as if the clock cannot tell it from nothing.
constexpr double shortest_run_ns = 0.1;

/// Sums over some runs.
struct Spent {
    double wall_ns = 0, cpu_ns = 0, iterations = 0;
    double elapsed_ns = 0; ///< With the untimed steps.
};

/// Google Benchmark takes these from BENCHMARK_* variables unless it is told otherwise.
void override_environment() {
    // Static, because the library holds on to the first word.
    static Strings words = {"forkwise-cell",
                            "--benchmark_filter=.",
                            "--benchmark_list_tests=false",
                            "--benchmark_out=",
                            "--benchmark_repetitions=1",
                            "--benchmark_min_warmup_time=0",
                            "--benchmark_perf_counters="};
    std::vector<char *> argv = mapped(words, [](std::string &word) { return word.data(); });
    int argc = int(argv.size());
    benchmark::Initialize(&argc, argv.data());
}

struct Collector : benchmark::BenchmarkReporter {
    bool ReportContext(const Context &) override { return true; }
    void ReportRuns(const std::vector<Run> &runs) override {
        for (const Run &run : runs)
            spent = {run.real_accumulated_time * ns_per_second,
                     run.cpu_accumulated_time * ns_per_second, double(run.iterations)};
    }
    Spent spent;
};

void prepare(Trial &trial) {
    trial.reset();
    std::this_thread::sleep_for(std::chrono::microseconds(trial.number("idle_us")));
}

template <typename Action>
Spent between_clocks(Action action) {
    const int64_t cpu_start = process_cpu_ns(), start = fw_now();
    action();
    const int64_t end = fw_now(), cpu_end = process_cpu_ns();
    return {double(end - start), double(cpu_end - cpu_start)};
}

/// What between_clocks reports for nothing. The CPU clock is a system call, which outlasts a small
/// run.
Spent cost_of_clocks() {
    constexpr size_t count = 31;
    std::array<double, count> wall{}, cpu{};
    for (size_t i = 0; i < count; i++) {
        const Spent empty = between_clocks([] {});
        wall[i] = empty.wall_ns, cpu[i] = empty.cpu_ns;
    }
    ranges::sort(wall);
    ranges::sort(cpu);
    return {wall[count / 2], cpu[count / 2]};
}

/// Returns the CPU time of the runs alone.
double run_with_pauses(benchmark::State &state, Trial &trial) {
    const Spent clocks = cost_of_clocks();
    double cpu_ns = 0;
    for ([[maybe_unused]] auto iteration : state) {
        prepare(trial);
        const Spent run = between_clocks([&] { trial.run(); });
        state.SetIterationTime(std::max(run.wall_ns - clocks.wall_ns, shortest_run_ns) /
                               ns_per_second);
        cpu_ns += run.cpu_ns - clocks.cpu_ns;
        trial.check();
    }
    return std::max(cpu_ns, 0.0);
}

Spent time_batch(Trial &trial, int64_t iterations) {
    const bool pauses = trial.workload.reset || trial.workload.check || trial.number("idle_us") > 0;
    double paused_cpu_ns = 0, elapsed_ns = 0;
    benchmark::ClearRegisteredBenchmarks();
    auto *batch = benchmark::RegisterBenchmark("cell", [&](benchmark::State &state) {
        const int64_t start = fw_now();
        if (pauses)
            paused_cpu_ns = run_with_pauses(state, trial);
        else
            for ([[maybe_unused]] auto iteration : state) trial.run();
        elapsed_ns = double(fw_now() - start);
    });
    batch->Iterations(iterations)->MeasureProcessCPUTime();
    pauses ? batch->UseManualTime() : batch->UseRealTime();

    Collector collector;
    benchmark::RunSpecifiedBenchmarks(&collector);
    Spent &spent = collector.spent;
    if (spent.iterations == 0) throw unsupported("Google Benchmark did not run the workload");
    if (pauses) spent.cpu_ns = paused_cpu_ns;
    spent.elapsed_ns = elapsed_ns;
    return spent;
}

/// Times batches until the runs add up to `timed_ns`, or `elapsed_ns` have gone by. `latest` is the
/// batch before, which sizes the next. Google Benchmark would go by the timed part alone, and with
/// an idle gap of 5 ms before a run of 1 us a sample would last minutes.
Timing time_runs(Trial &trial, double timed_ns, double elapsed_ns, Spent &latest,
                 const std::function<Counters()> &totals) {
    Counters before = totals();
    const ActivityWatch watch;
    Spent sum;
    do {
        const double batches =
            std::min((timed_ns - sum.wall_ns) / std::max(latest.wall_ns, 1.0),
                     (elapsed_ns - sum.elapsed_ns) / std::max(latest.elapsed_ns, 1.0));
        latest = time_batch(trial, 1 + int64_t(latest.iterations * batches * overshoot));
        sum = {sum.wall_ns + latest.wall_ns, sum.cpu_ns + latest.cpu_ns,
               sum.iterations + latest.iterations, sum.elapsed_ns + latest.elapsed_ns};
    } while (sum.wall_ns < timed_ns && sum.elapsed_ns < elapsed_ns);

    Timing timing = {sum.wall_ns / sum.iterations,
                     sum.cpu_ns / sum.iterations,
                     int64_t(sum.iterations),
                     totals(),
                     watch.so_far(),
                     sum.wall_ns};
    for (auto &[name, total] : timing.counters) total = (total - before[name]) / sum.iterations;
    timing.cpu_ns = std::min(timing.cpu_ns, timing.wall_ns * double(timing.activity.cpus_used()));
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

Timing time_trial(Trial &trial, double first_run_ns, double warm_up_ms,
                  const std::function<Counters()> &totals) {
    override_environment();
    Spent latest;
    const double sample_ns = trial.request.min_time_ms * ns_per_ms;
    if (sample_ns <= 0) return time_runs(trial, 0, 0, latest, totals);

    const double warm_up_ns = std::max(warm_up_ms * ns_per_ms, sample_ns * warm_up_share);
    Timing warm_up = time_runs(trial, warm_up_ns, warm_up_ns, latest, totals);
    const auto [shorter, longer] = std::minmax(warm_up.wall_ns, first_run_ns);
    if (warm_up_ms == 0 && shorter >= sample_ns && longer <= shorter * settled) return warm_up;
    if (trial.number("idle_us") > 0)
        return time_runs(trial, sample_ns, sample_ns * idling_sample, latest, totals);
    Timing timing = time_runs(trial, sample_ns, longest_sample_ns(sample_ns), latest, totals);
    if (timing.timed_ns < sample_ns) timing.counters[cut_short_counter] = 1;
    return timing;
}

} // namespace forkwise::runner
