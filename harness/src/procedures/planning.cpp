// From settings to a run that has no samples yet.
#include "driver/checkout.hpp"
#include "plan/expand.hpp"
#include "procedures/measuring.hpp"
#include "procedures/version.hpp"
#include "support/text.hpp"

#include <format>
#include <print>
#include <random>

namespace forkwise {
namespace {

constexpr double usual_timeout_s = 60;

/// The shards of a plan must have the same inputs, and cannot ask each other.
std::uint64_t draw_seed(const Run &run) {
    if (run.shard_count == 1) return std::random_device()();
    std::seed_seq plan(run.plan_id.begin(), run.plan_id.end());
    return std::mt19937(plan)();
}

std::string identify_plan(const Run &run) {
    std::string text;
    for (const Sweep &sweep : run.sweeps) {
        text += std::format("{} {} {} {:.15g}\n", sweep.name, sweep.rounds, sweep.confirm_rounds,
                            sweep.sample_ms);
        for (const Cell &cell : sweep.cells) text += to_string(cell.key) + '\n';
    }
    return digest(text);
}

void describe_cells(Run &run, Runners &runners) {
    for (const CellKey &key : run.cells() | views::transform(&Cell::key)) {
        if (!run.workloads.contains(key.workload))
            run.workloads[key.workload] = runners.catalog().workload(key.workload).info;
        const Runners::Server &server = runners.server(key.scheduler);
        if (server.why_missing.empty())
            run.schedulers.try_emplace(key.scheduler, server.info);
        else if (run.missing.try_emplace(key.scheduler, server.why_missing).second)
            std::println(stderr, "{} is missing: {}", key.scheduler, server.why_missing);
    }
}

} // namespace

void add_users_code(Settings &settings, Runners &runners) {
    if (settings.programs.any()) {
        runners.use_programs(settings);
        runners.choose_programs(settings);
    }
    for (const fs::path &file : settings.workload_files())
        runners.add_workload({file, settings.source_options, {}});
}

Run plan_run(const std::string &kind, const Settings &settings, Runners &runners) {
    Run run;
    run.kind = kind;
    run.experiment = settings.experiment;
    run.title = settings.title;
    run.command = settings.command;
    if (!settings.workload_files().empty() || settings.programs.any())
        run.directory = fs::current_path();
    run.started = std::format(
        "{:%FT%TZ}", std::chrono::floor<std::chrono::seconds>(std::chrono::system_clock::now()));
    run.version = own_version;
    run.commit = own_commit;
    run.user_commit = current_commit();
    run.machine = runners.machine();
    run.budget_s = settings.budget_s.value_or(0);
    run.timeout_s = settings.timeout_s.value_or(usual_timeout_s);
    run.sweeps = expand(settings, runners.catalog());
    run.plan_id = identify_plan(run);
    run.shards = {settings.shard.index};
    run.shard_count = settings.shard.count;
    run.seed = settings.seed.value_or(draw_seed(run));
    keep_shard(run.sweeps, settings.shard);
    describe_cells(run, runners);
    remove_cells(run.sweeps,
                 [&](const Cell &cell) { return run.missing.contains(cell.key.scheduler); });
    if (run.schedulers.empty() && !run.missing.empty())
        throw RunError("nothing to measure: every scheduler asked for is missing");
    return run;
}

} // namespace forkwise
