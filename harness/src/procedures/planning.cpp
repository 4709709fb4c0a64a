#include "procedures/planning.hpp"

#include "driver/checkout.hpp"
#include "plan/expand.hpp"
#include "procedures/version.hpp"
#include "support/text.hpp"

#include <fmt/chrono.h>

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
        text += fmt::format("{} {} {} {}\n", sweep.name, sweep.rounds, sweep.confirm_rounds,
                            sweep.sample_ms);
        for (const Cell &cell : sweep.cells) text += to_string(cell.key) + '\n';
    }
    return digest(text);
}

void describe_cells(Run &run, CellRunner &runner) {
    for (const Sweep &sweep : run.sweeps)
        for (const Cell &cell : sweep.cells) {
            const CellKey &key = cell.key;
            if (run.workloads.count(key.workload) == 0)
                run.workloads[key.workload] = runner.catalog().workload(key.workload).info;
            const CellRunner::Server &server = runner.server(key.scheduler);
            if (server.why_missing.empty())
                run.schedulers.try_emplace(key.scheduler, server.info);
            else if (run.missing.try_emplace(key.scheduler, server.why_missing).second)
                fmt::print(stderr, "{} is missing: {}\n", key.scheduler, server.why_missing);
        }
}

} // namespace

void add_users_code(Settings &settings, CellRunner &runner) {
    if (settings.programs.any()) {
        runner.use_programs(settings);
        runner.choose_programs(settings);
    }
    for (const fs::path &file : settings.workload_files())
        runner.add_workload({file, settings.source_options, {}});
}

Run plan_run(const std::string &kind, const Settings &settings, CellRunner &runner) {
    Run run;
    run.kind = kind;
    run.experiment = settings.experiment;
    run.title = settings.title;
    run.command = settings.command;
    if (!settings.workload_files().empty() || settings.programs.any())
        run.directory = fs::current_path();
    run.started = fmt::format("{:%FT%TZ}", fmt::gmtime(std::time(nullptr)));
    run.version = own_version;
    run.commit = own_commit;
    run.user_commit = current_commit();
    run.machine = runner.machine();
    run.budget_s = settings.budget_s.value_or(0);
    run.timeout_s = settings.timeout_s.value_or(usual_timeout_s);
    run.sweeps = expand(settings, runner.catalog());
    run.plan_id = identify_plan(run);
    run.shards = {settings.shard.index};
    run.shard_count = settings.shard.count;
    run.seed = settings.seed.value_or(draw_seed(run));
    keep_shard(run.sweeps, settings.shard);
    describe_cells(run, runner);
    remove_cells(run.sweeps,
                 [&](const Cell &cell) { return run.missing.count(cell.key.scheduler) != 0; });
    if (run.schedulers.empty() && !run.missing.empty())
        throw RunError("nothing to measure: every scheduler asked for is missing");
    return run;
}

} // namespace forkwise
