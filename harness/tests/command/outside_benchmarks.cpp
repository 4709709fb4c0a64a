// A Google Benchmark suite that knows nothing of forkwise. Its times are made up, so none can vary.
#include <benchmark/benchmark.h>

#include <cmath>

namespace {

void takes_its_argument_in_us(benchmark::State &state) {
    for ([[maybe_unused]] auto iteration : state)
        state.SetIterationTime(double(state.range(0)) / 1e6);
    state.counters["hits"] = 7;
    state.counters["ratio"] = NAN;
}

void starts_slowly(benchmark::State &state) {
    static int calls = 0;
    for ([[maybe_unused]] auto iteration : state) state.SetIterationTime(calls++ == 0 ? 9 : 1e-4);
}

void fails(benchmark::State &state) {
    state.SkipWithError("no input");
}

} // namespace

BENCHMARK(takes_its_argument_in_us)
    ->Name("a<b*, c>(d.e)[f]")
    ->Arg(20)
    ->Arg(200)
    ->UseManualTime()
    ->Unit(benchmark::kMillisecond);
BENCHMARK(takes_its_argument_in_us)
    ->Name("b")
    ->Arg(30)
    ->UseManualTime()
    ->Repetitions(3)
    ->ReportAggregatesOnly();
BENCHMARK(starts_slowly)->UseManualTime();
BENCHMARK(fails);

BENCHMARK_MAIN();
