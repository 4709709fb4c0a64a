// The runner's side of its protocol with the command: one request in, one reply out.
#include "runner/describe.hpp"
#include "runner/machine.hpp"
#include "runner/parameters.hpp"
#include "runner/runtime.hpp"
#include "runner/timing.hpp"

#include <fcntl.h>
#include <nlohmann/json.hpp>

#include <cmath>
#include <cstdio>
#include <format>
#include <print>

namespace forkwise::runner {
namespace {

using nlohmann::json;

constexpr int reply_descriptor = 3;
constexpr fw_integers thread_counts = {1, 1, 4096};

unsigned threads_in(const json &fields) {
    return unsigned(within(thread_counts, "threads", fields.value("threads", int64_t{1})));
}

/// The name of the user's workload if the request brings one, else of the built-in one it asks for.
std::string load_workload(const json &fields) {
    Strings paths;
    for (const char *build : {"module", "calls_module", "traced_module"})
        if (std::string path = fields.value(build, ""); !path.empty()) paths.push_back(path);
    if (paths.empty()) return fields.value("workload", "");
    confine_to_workers_cpus(threads_in(fields), fields.value("pin", Request().pin));
    return load_modules(paths);
}

Request read_request(const json &fields, const std::string &workload, const Runtime &runtime) {
    Request request;
    request.workload = workload;
    Strings schedulers = runtime.schedulers();
    request.scheduler = fields.value("scheduler", schedulers.front());
    if (!ranges::contains(schedulers, request.scheduler))
        throw unsupported(std::format("no scheduler '{}' here; there are: {}", request.scheduler,
                                      join(schedulers)));
    if (fields.contains("size")) request.size = fields["size"].get<int64_t>();
    if (fields.contains("threshold")) request.threshold = fields["threshold"].get<int64_t>();
    request.threads = threads_in(fields);
    request.is_users_code = fields.contains("module");
    request.pin = fields.value("pin", request.pin);
    request.params = fields.value("params", request.params);
    request.seed = fields.value("seed", request.seed);
    request.min_time_ms = fields.value("min_time_ms", request.min_time_ms);
    return request;
}

Timing take_sample(Runtime &runtime, Trial &trial, Placement &placement) {
    const bool cold = trial.request.min_time_ms <= 0;
    const double first_run_ns = cold ? 0 : first_run(trial, placement);
    auto time = [&] {
        return time_trial(trial, first_run_ns, runtime.warm_up_ms(),
                          [&] { return runtime.totals(); });
    };
    Timing timing = time();
    if (cold || !trial.request.is_users_code || placement.seats_are_shared() ||
        !placement.has_strangers(timing.activity))
        return timing;
    placement.share_seats(true); // It started its threads only after the first run.
    return time();
}

json run(Runtime &runtime, Request request) {
    fw_workload workload = runtime.select(request);
    Trial trial(workload, request);
    Timing timing;
    std::string placement = with_threads(runtime, trial, [&](Placement &seats) {
        timing = take_sample(runtime, trial, seats);
        if (seats.seats_are_shared()) timing.counters["own_threads"] = 1;
        timing.counters["peak_rss_kb"] = peak_rss_kb();
        trial.report();
    });
    for (const auto &[name, value] : trial.counters)
        if (std::isfinite(value)) timing.counters.emplace(name, value);
    return {{"wall_ns", timing.wall_ns},
            {"cpu_ns", timing.cpu_ns},
            {"iterations", timing.iterations},
            {"verified", trial.is_verified()},
            {"waited_ns", timing.activity.waited_ns() / double(timing.iterations)},
            {"disturbed", timing.activity.disturbed()},
            {"placement", placement},
            {"counters", timing.counters}};
}

json perform(Runtime &runtime, const json &fields) {
    std::string operation = fields.value("op", "run");
    const std::string saved = fields.value("topology", "");
    const Topology topology = Topology::of_this_process(operation == "machine" ? "" : saved);
    if (operation == "machine") {
        if (!saved.empty()) topology.save(saved);
        return machine_facts(topology);
    }
    if (operation == "cpus")
        return {{"cpus", topology.cpus(parse_pinning(fields.value("pin", "")))}};
    note_given_cpus(topology);
    std::string workload = load_workload(fields);
    if (operation == "describe") return describe(runtime);
    Request request = read_request(fields, workload, runtime);
    if (operation == "run") return run(runtime, request);
    if (!runtime.operations.contains(operation))
        throw unsupported(std::format("{} has no operation '{}'", runtime.version(), operation));
    return runtime.operations[operation](request, fields);
}

json reply_to(Runtime &runtime, const char *text) {
    try {
        json reply = perform(runtime, json::parse(text));
        reply["status"] = "ok";
        return reply;
    } catch (const Failure &failure) {
        return {{"status", failure.status},
                {"message", failure.what()},
                {"counters", failure.counters}};
    } catch (const json::exception &error) {
        return {{"status", "unsupported"},
                {"message", std::format("bad request: {}", error.what())}};
    } catch (const std::exception &error) {
        return {{"status", "crashed"}, {"message", std::format("it threw: {}", error.what())}};
    }
}

} // namespace

int serve(int argc, char **argv, Runtime &runtime) {
    // Closed on exec, so that a program the workload starts cannot keep the command waiting.
    if (argc != 2 || fcntl(reply_descriptor, F_SETFD, FD_CLOEXEC) != 0) {
        std::print(stderr, "usage: {} '{{\"op\":\"describe\"}}' 3>&1\n", argv[0]);
        return 2;
    }
    std::string reply =
        reply_to(runtime, argv[1]).dump(-1, ' ', false, json::error_handler_t::replace);
    return dprintf(reply_descriptor, "%s\n", reply.c_str()) < 0 ? 1 : 0;
}

} // namespace forkwise::runner
