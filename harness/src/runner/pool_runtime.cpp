#include "runner/pool_runtime.hpp"

#include "runner/timeline.hpp"
#include "support/timing.hpp"

#include <format>

namespace forkwise::runner {
namespace {

/// A process runs one trial at a time.
fw_pool *trial_pool = nullptr, *one_thread_pool = nullptr;

const std::map<std::string, fw_queue_kind> queues = {{"linked", FW_LINKED_QUEUE},
                                                     {"array", FW_ARRAY_QUEUE},
                                                     {"priority", FW_PRIORITY_QUEUE},
                                                     {"synchronous", FW_SYNCHRONOUS_QUEUE}};
const std::map<std::string, fw_policy> policies = {
    {"abort", FW_ABORT}, {"caller-runs", FW_CALLER_RUNS}, {"block", FW_BLOCK}};

const std::map<std::string, fw_join_help> join_helps = {
    {"descendants", FW_HELP_DESCENDANTS}, {"thief", FW_HELP_THIEF}, {"nobody", FW_HELP_NOBODY}};

Strings pool_schedulers() {
    Strings names;
    while (const char *name = fw_scheduler_name(static_cast<fw_scheduler>(names.size() + 1)))
        names.emplace_back(name);
    return names;
}

/// Nothing for a serial reference.
std::optional<fw_scheduler> scheduler_named(const std::string &name) {
    const Strings names = pool_schedulers();
    const auto found = ranges::find(names, name);
    if (found == names.end()) return std::nullopt;
    return static_cast<fw_scheduler>(found - names.begin() + 1);
}

/// A number that is not given stays 0, so the pool takes the default that any user gets.
int tuning(const Trial &trial, const char *name) {
    if (!trial.is_given(name)) return 0;
    return trial.number(name) == 0 ? FW_NONE : int(trial.number(name));
}

struct Listeners {
    Placement *placement;
    Timeline *timeline;
};

fw_pool_options options_for(const Trial &trial) {
    fw_pool_options options{};
    options.scheduler = scheduler_named(trial.request.scheduler).value();
    options.threads = int(trial.threads);
    options.queue = queues.at(trial.text("queue"));
    options.capacity = size_t(trial.number("capacity"));
    options.when_full = policies.at(trial.text("policy"));
    options.borrow_seats = FW_ON;
    options.membarrier = trial.text("membarrier") == "on" ? FW_DEFAULT : FW_OFF;
    options.plain_blocking = trial.text("waiting") == "block" ? FW_ON : FW_OFF;
    options.spin_us = tuning(trial, "spin_us");
    options.steal_batch = tuning(trial, "steal_batch");
    options.wake_fanout = tuning(trial, "wake_fanout");
    if (trial.is_given("victims"))
        options.victims =
            trial.text("victims") == "nearest" ? FW_NEAREST_VICTIMS : FW_RANDOM_VICTIMS;
    if (trial.is_given("join_helps")) options.join_helps = join_helps.at(trial.text("join_helps"));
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

} // namespace

std::string PoolRuntime::version() const {
    return "forkwise " FORKWISE_VERSION_TEXT;
}

Strings PoolRuntime::schedulers() const {
    Strings names = pool_schedulers();
    // A request that names none gets the first.
    ranges::stable_partition(
        names, [](const std::string &name) { return scheduler_named(name) == FW_STEAL; });
    names.insert(names.end(), {"serial", "serial-recursive"});
    return names;
}

Runtime::Builds PoolRuntime::builds() const {
    return {{"module", {}},
            {"calls_module", {"-include", "forkwise/stand_in/calls.h"}},
            {"traced_module", {"-include", "forkwise/stand_in/traced.h"}}};
}

fw_workload PoolRuntime::select(Request &request) {
    fw_workload workload = Runtime::select(request);
    if (scheduler_named(request.scheduler)) return workload;
    request.threads = 1;
    if (request.scheduler == "serial") {
        if (workload.threshold_unit && !is_duration(workload.threshold_unit))
            request.threshold.reset();
        if (workload.serial != nullptr) {
            workload.run = run_serial_version;
            workload.style = FW_FORK_JOIN; // the caller does the work, so it is pinned
            return workload;
        }
    }
    if (workload.style != FW_FORK_JOIN)
        throw unsupported(std::format("{} has no {} version", workload.name, request.scheduler));
    return find_workload(request.workload, FW_BUILD_CALLS);
}

void PoolRuntime::host(Trial &trial, Placement &placement, const std::function<void()> &body) {
    if (!scheduler_named(trial.request.scheduler)) return body();
    Listeners listeners{&placement, timeline};
    std::vector<unsigned> distances = placement.distances();
    fw_pool_options options = options_for(trial);
    options.distances =
        options.victims == FW_NEAREST_VICTIMS && !distances.empty() ? distances.data() : nullptr;
    options.count_forks = count_forks ? FW_ON : FW_OFF;
    options.context = &listeners;
    options.on_thread_start = take_seat;
    options.on_activity = timeline != nullptr ? note_activity : nullptr;
    if (fw_status status = fw_pool_create(&trial_pool, &options); status != FW_OK)
        throw unsupported(std::format("cannot create the pool: {}", fw_strerror(status)));
    trial.pool = trial_pool;
    body();
    fw_pool_destroy(trial_pool);
    trial.pool = trial_pool = nullptr;
}

bool PoolRuntime::went_past_stand_in() {
    return one_thread_pool != nullptr;
}

fw_counts PoolRuntime::counts() const {
    fw_counts counts{};
    if (trial_pool != nullptr) fw_pool_counts(trial_pool, &counts);
    return counts;
}

Counters PoolRuntime::totals() {
    if (trial_pool == nullptr) return {};
    fw_counts now = counts();
    return {{"steals", double(now.steals)}, {"parks", double(now.parks)}};
}

} // namespace forkwise::runner

FW_API fw_pool *fw_one_thread_pool() {
    using namespace forkwise::runner;
    fw_pool_options options{};
    options.threads = 1;
    options.borrow_seats = FW_ON;
    if (!one_thread_pool && fw_pool_create(&one_thread_pool, &options) != FW_OK)
        throw unsupported("cannot create a pool of one thread");
    return one_thread_pool;
}

/// A user's workload is linked to this: the real default pool would ignore the cell's settings.
FW_API fw_status __wrap_fw_default_pool(fw_pool **pool) {
    using namespace forkwise::runner;
    if (!trial_pool)
        throw unsupported("it asks for the default pool outside `run`, or in `serial`");
    *pool = trial_pool;
    return FW_OK;
}
