#include "runner/inspect.hpp"

#include "runner/machine.hpp"
#include "runner/span.hpp"
#include "runner/timeline.hpp"
#include "runner/timing.hpp"

#include <nlohmann/json.hpp>

#include <thread>

namespace forkwise::runner {
namespace {

using nlohmann::json;

constexpr size_t most_profiled_runs = 15;
constexpr int64_t profiling_budget = 300 * FW_MILLISECOND;
constexpr std::chrono::microseconds sampling_period{200};

json count(PoolRuntime &runtime, Request request) {
    fw_workload workload = runtime.select(request);
    if (workload.style != FW_FORK_JOIN) throw unsupported("only a fork/join workload has forks");
    Trial trial(workload, request);
    uint64_t recorded = 0;
    runtime.count_forks = true;
    with_threads(runtime, trial, [&](Placement &) {
        // An adaptive pool learns from its first run, as it does in a sample's warm-up.
        for (int run = 0; run < 2; run++) {
            uint64_t before = runtime.counts().forks_recorded;
            run_once(trial);
            recorded = runtime.counts().forks_recorded - before;
        }
    });
    Trial traced(find_workload(request.workload, FW_BUILD_TRACED), request);
    const uint64_t written = count_forks(traced);
    if (PoolRuntime::went_past_stand_in()) throw unsupported("some of its forks cannot be counted");
    return {{"counters", {{"forks_written", written}, {"tasks_recorded", recorded}}}};
}

/// Reads the number of waiting submissions, for as long as the thread lives.
std::jthread sample_queue(const PoolRuntime &runtime, std::vector<QueueSample> &samples) {
    return std::jthread([&](const std::stop_token &stop) {
        for (; !stop.stop_requested(); std::this_thread::sleep_for(sampling_period))
            samples.push_back({fw_now(), runtime.counts().queued});
    });
}

struct ObservedRun {
    Interval when{};
    fw_counts before{}, after{};
    std::vector<QueueSample> queue;
};

ObservedRun observe(const PoolRuntime &runtime, Trial &trial) {
    ObservedRun run;
    {
        std::jthread sampler;
        if (trial.workload.style == FW_SUBMITTING) sampler = sample_queue(runtime, run.queue);
        run.before = runtime.counts();
        run.when = run_once(trial);
        run.after = runtime.counts();
    }
    std::erase_if(run.queue, [&](QueueSample each) {
        return each.time < run.when.begin || each.time > run.when.end;
    });
    return run;
}

/// The run of median length: any one may have been disturbed.
ObservedRun typical_run(PoolRuntime &runtime, Trial &trial) {
    std::vector<ObservedRun> runs;
    with_threads(runtime, trial, [&](Placement &placement) {
        first_run(trial, placement);
        int64_t deadline = fw_now() + profiling_budget;
        do runs.push_back(observe(runtime, trial));
        while (runs.size() < most_profiled_runs && fw_now() < deadline);
        trial.report();
    });
    ranges::sort(runs, {}, [](const ObservedRun &run) { return run.when.length(); });
    return runs[(runs.size() - 1) / 2];
}

json describe_run(const ObservedRun &run, const Timeline &timeline) {
    json workers = json::array();
    for (size_t worker = 0; worker < timeline.workers(); worker++) {
        std::array<int64_t, 3> ns = timeline.totals(worker, run.when);
        workers.push_back({{"working_ns", ns[FW_WORKING]},
                           {"searching_ns", ns[FW_SEARCHING]},
                           {"asleep_ns", ns[FW_ASLEEP]}});
    }
    uint64_t queue_peak = 0;
    for (const QueueSample &sample : run.queue) queue_peak = std::max(queue_peak, sample.depth);
    return {{"wall_ns", run.when.length()},
            {"workers", workers},
            {"counters",
             {{"steals", run.after.steals - run.before.steals},
              {"parks", run.after.parks - run.before.parks},
              {"lock_waits", run.after.lock_waits - run.before.lock_waits},
              {"queue_peak", queue_peak},
              {"peak_rss_kb", peak_rss_kb()}}}};
}

/// Comes first, and frees nothing until the profile is done. What malloc has once been given back
/// it keeps at hand, so code that allocates would run faster here than in any timed sample.
struct SerialRuns {
    explicit SerialRuns(const Request &request)
        : traced(find_workload(request.workload, FW_BUILD_TRACED), request),
          calls(find_workload(request.workload, FW_BUILD_CALLS), request),
          shape(measure_shape(traced, calls)) {}

    Trial traced, calls;
    Shape shape;
};

void add_shape(json &reply, const Shape &shape) {
    reply["work_ns"] = shape.work_ns;
    reply["span_ns"] = shape.span_ns;
    reply["counters"]["forks_written"] = shape.forks;
    reply["counters"]["queue_peak"] = shape.most_pending;
}

json profile(PoolRuntime &runtime, Request request, const std::string &trace_path) {
    if (request.scheduler.starts_with("serial"))
        throw unsupported("a profile needs a pool, which the serial references lack");
    fw_workload workload = runtime.select(request);
    std::optional<SerialRuns> serial;
    if (workload.style == FW_FORK_JOIN) serial.emplace(request);
    Timeline timeline(request.threads);
    runtime.timeline = &timeline;
    Trial trial(workload, request);
    ObservedRun run = typical_run(runtime, trial);
    json reply = describe_run(run, timeline);
    if (!trace_path.empty()) timeline.write(trace_path, run.when, run.queue);
    if (serial && !PoolRuntime::went_past_stand_in()) add_shape(reply, serial->shape);
    return reply;
}

} // namespace

void add_inspections(PoolRuntime &runtime) {
    runtime.operations["count"] = [&](const Request &request, const json &) {
        return count(runtime, request);
    };
    runtime.operations["profile"] = [&](const Request &request, const json &fields) {
        return profile(runtime, request, fields.value("trace", ""));
    };
}

} // namespace forkwise::runner
