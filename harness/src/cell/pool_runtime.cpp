#include "cell/pool_runtime.hpp"

#include "cell/timeline.hpp"

#include <fmt/format.h>

#include <string_view>

namespace forkwise::cell {
namespace {

const std::map<std::string, fw_scheduler> pool_schedulers = {
    {"central", FW_CENTRAL}, {"steal", FW_STEAL}, {"fifo", FW_FIFO}, {"adaptive", FW_ADAPTIVE}};
const std::map<std::string, fw_queue_kind> queues = {{"linked", FW_LINKED_QUEUE},
                                                     {"array", FW_ARRAY_QUEUE},
                                                     {"priority", FW_PRIORITY_QUEUE},
                                                     {"synchronous", FW_SYNCHRONOUS_QUEUE}};
const std::map<std::string, fw_policy> policies = {
    {"abort", FW_ABORT}, {"caller-runs", FW_CALLER_RUNS}, {"block", FW_BLOCK}};

struct Listeners {
    Placement *placement;
    Timeline *timeline;
};

fw_pool_options options_for(const Trial &trial) {
    fw_pool_options options{};
    options.scheduler = pool_schedulers.at(trial.request.scheduler);
    options.threads = static_cast<int>(trial.threads);
    options.queue = queues.at(trial.text("queue"));
    options.capacity = static_cast<size_t>(trial.number("capacity"));
    options.when_full = policies.at(trial.text("policy"));
    options.borrow_seats = FW_ON;
    options.membarrier = trial.text("membarrier") == "on" ? FW_DEFAULT : FW_OFF;
    options.plain_blocking = trial.text("waiting") == "block" ? FW_ON : FW_OFF;
    return options;
}

void take_seat(void *listeners, int worker) {
    static_cast<Listeners *>(listeners)->placement->take_seat(worker);
}

void note_activity(void *listeners, int worker, fw_activity activity) {
    static_cast<Listeners *>(listeners)->timeline->note(worker, activity);
}

fw_status run_serial_version(fw_trial *trial) {
    static_cast<Trial *>(trial)->workload.serial(trial);
    return FW_OK;
}

bool threshold_is_duration(const fw_workload &workload) {
    return workload.threshold_unit != nullptr &&
           fmt::format("{} ", workload.threshold_unit).rfind("ns ", 0) == 0;
}

} // namespace

std::string PoolRuntime::version() const {
    return "forkwise " FORKWISE_VERSION_TEXT;
}

std::vector<std::string> PoolRuntime::schedulers() const {
    return {"steal", "central", "fifo", "adaptive", "serial", "serial-recursive"};
}

Runtime::Builds PoolRuntime::builds() const {
    return {{"module", {}},
            {"calls_module", {"-include", "forkwise/stand_in/calls.h"}},
            {"traced_module", {"-include", "forkwise/stand_in/traced.h"}}};
}

fw_workload PoolRuntime::select(Request &request) {
    fw_workload workload = Runtime::select(request);
    if (pool_schedulers.count(request.scheduler) != 0) return workload;
    request.threads = 1;
    if (request.scheduler == "serial") {
        if (!threshold_is_duration(workload)) request.threshold.reset();
        if (workload.serial != nullptr) {
            workload.run = run_serial_version;
            workload.style = FW_FORK_JOIN; // the caller does the work, so it is pinned
            return workload;
        }
    }
    if (workload.style != FW_FORK_JOIN)
        throw unsupported(fmt::format("{} has no {} version", workload.name, request.scheduler));
    return find_workload(request.workload, FW_BUILD_CALLS);
}

void PoolRuntime::host(Trial &trial, Placement &placement, const std::function<void()> &body) {
    if (pool_schedulers.count(trial.request.scheduler) == 0) return body();
    Listeners listeners{&placement, timeline};
    std::vector<unsigned> distances = placement.distances();
    fw_pool_options options = options_for(trial);
    options.distances = distances.empty() ? nullptr : distances.data();
    options.count_forks = count_forks ? FW_ON : FW_OFF;
    options.context = &listeners;
    options.on_thread_start = take_seat;
    options.on_activity = timeline != nullptr ? note_activity : nullptr;
    if (fw_status status = fw_pool_create(&pool_, &options); status != FW_OK)
        throw unsupported(fmt::format("cannot create the pool: {}", fw_strerror(status)));
    trial.pool = pool_;
    body();
    fw_pool_destroy(pool_);
    trial.pool = pool_ = nullptr;
}

fw_counts PoolRuntime::counts() const {
    fw_counts counts{};
    if (pool_ != nullptr) fw_pool_counts(pool_, &counts);
    return counts;
}

Counters PoolRuntime::totals() {
    if (pool_ == nullptr) return {};
    fw_counts now = counts();
    return {{"steals", static_cast<double>(now.steals)}, {"parks", static_cast<double>(now.parks)}};
}

} // namespace forkwise::cell
