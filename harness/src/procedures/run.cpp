#include "procedures/run.hpp"

#include "analysis/findings.hpp"
#include "plan/expand.hpp"
#include "plan/experiment.hpp"
#include "procedures/measuring.hpp"
#include "procedures/planning.hpp"
#include "procedures/version.hpp"
#include "support/text.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace forkwise {
namespace {

/// Of the budget, if any sweep confirms its headlines.
constexpr double screening_share = 0.8;

bool has_begun_confirming(const Run &run) {
    for (const Sweep &sweep : run.sweeps)
        for (const Cell &cell : sweep.cells)
            if (cell.has(Phase::confirm, 1)) return true;
    return false;
}

void count_forks(Session &session) {
    Stage stage = {"counting forks", Phase::count, {}};
    for (Sweep &sweep : session.run().sweeps) {
        if (!sweep.count_forks) continue;
        Batch &batch = stage.batches.emplace_back(Batch{&sweep, {}, 1});
        for (const CellKey &key : keys_of(sweep))
            if (!is_serial(key.scheduler) && key.arm == Arm::none) batch.keys.push_back(key);
    }
    session.measure(stage);
}

/// The time that the sweep still needs before its cells can have verdicts.
double time_to_a_verdict(const Sweep &sweep) {
    const int needed = std::min(sweep.rounds, int(stats::rounds_needed(stats::default_alpha)));
    double seconds = 0;
    for (const Cell &cell : sweep.cells)
        for (int round = 2; round <= needed; ++round)
            if (!cell.has(Phase::screen, round) && !cell.samples.empty() &&
                cell.samples[0].status == Status::ok)
                seconds += cell.samples[0].elapsed_s;
    return seconds;
}

/// Verdicts for some sweeps are worth more than too few rounds for all, so the later ones give way.
std::vector<Batch> affordable(const std::vector<Batch> &batches, double left_s) {
    constexpr double safety = 1.05;
    std::vector<Batch> kept;
    for (const Batch &batch : batches)
        if (const double cost_s = safety * time_to_a_verdict(*batch.sweep); cost_s <= left_s) {
            kept.push_back(batch);
            left_s -= cost_s;
        }
    const auto goes_on = [](const Batch &batch) { return time_to_a_verdict(*batch.sweep) > 0; };
    return std::any_of(kept.begin(), kept.end(), goes_on) ? kept : batches;
}

void screen(Session &session) {
    Stage stage = {"measuring", Phase::screen, {}};
    stage.needs_a_round = true;
    double share = 1;
    int planned = 0;
    for (Sweep &sweep : session.run().sweeps) {
        stage.batches.push_back({&sweep, keys_of(sweep), sweep.rounds});
        planned = std::max(planned, sweep.rounds);
        if (sweep.confirm_rounds > 0) share = screening_share;
    }
    stage.deadline_s = session.budget_mark(share);
    if (session.run().budget_s > 0 && stage.batches.size() > 1) {
        Stage first = stage;
        first.name = "timing each cell once";
        for (Batch &batch : first.batches) batch.last_round = 1;
        session.measure(first);
        stage.batches = affordable(stage.batches, stage.deadline_s - session.spent_s());
        if (const std::size_t left_out = first.batches.size() - stage.batches.size(); left_out > 0)
            fmt::print(stderr, "To keep the budget, {} of {} sweeps get no further rounds.\n",
                       left_out, first.batches.size());
    }
    if (const int done = session.measure(stage); done < planned)
        fmt::print(stderr, "The budget allowed {} of {} rounds.\n", done, planned);
}

void confirm(Session &session) {
    Stage stage = {"confirming", Phase::confirm, {}};
    stage.deadline_s = session.budget_mark(1);
    std::map<std::string, std::vector<CellKey>> chosen = cells_to_confirm(session.run());
    for (Sweep &sweep : session.run().sweeps)
        if (sweep.confirm_rounds > 0)
            stage.batches.push_back({&sweep, chosen[sweep.name], sweep.confirm_rounds});
    session.measure(stage);
}

void add_peers(Settings &settings, CellRunner &runner) {
    for (const std::string &specification : settings.peers) {
        const std::string name = at_place("--peer", [&] { return runner.add_peer(specification); });
        for (SweepSettings &sweep : settings.sweeps) {
            std::vector<std::string> &names = sweep.schedulers.values;
            const auto is_it = [&](const auto &one) {
                return folded_name(one) == folded_name(name);
            };
            if (names.empty()) names = usual_schedulers(runner.catalog());
            if (settings.peers_join_sweeps)
                names.push_back(name);
            else if (std::none_of(names.begin(), names.end(), is_it))
                throw InputError("--peer: " + in_quotes(name) + " is not among --schedulers");
        }
    }
}

Run plan_from(Settings settings, CellRunner &runner) {
    add_peers(settings, runner);
    add_users_code(settings, runner);
    return plan_run("run", settings, runner);
}

Exit carry_out(const Settings &settings, Run &run, FolderLock lock, CellRunner &runner) {
    auto sampler = [&](const Request &request) { return runner.ask(request); };
    measure_run(settings, run, std::move(lock), sampler, measure_experiment);
    if (run.sweeps.empty()) {
        fmt::print("This shard has no cells.\n");
        return Exit::done;
    }
    // Whoever names cells on the command line wants to see their times.
    const report::Printout texts = report_on(run);
    fmt::print("{}",
               settings.from_file || settings.sweeps.empty() ? texts.answer : texts.with_tables);
    return conclude(run);
}

Settings selected_by(const WorkloadInfo &workload) {
    const std::vector<std::string> &words = workload.arguments;
    Flags flags;
    for (std::size_t i = 0; i < words.size(); i += 2) // A switch comes last.
        flags[words[i]].push_back(i + 1 < words.size() ? words[i + 1] : "true");
    return read_settings({}, "", flags);
}

/// Settings that have a value on each axis that the run's programs take.
SweepSettings axes_of(const Run &run, const WorkloadInfo &workload) {
    SweepSettings axes;
    if (workload.size_unit == "{size}") axes.sizes.values = {1};
    if (!workload.threshold_unit.empty()) axes.thresholds.values = {1};
    for (const std::string &name : run.param_names()) axes.params[folded_name(name)] = {};
    return axes;
}

/// Builds the run's peers and workload files again, from what run.json says of them.
void restore_additions(const Run &run, CellRunner &runner) {
    if (!run.workloads.empty())
        if (Settings settings = selected_by(run.workloads.begin()->second);
            settings.programs.any()) {
            settings.sweeps[0] = axes_of(run, run.workloads.begin()->second);
            return runner.use_programs(settings, {run.directory});
        }
    for (const auto &scheduler : run.schedulers)
        if (!scheduler.second.peer.empty()) runner.add_peer(scheduler.second.peer);
    for (const auto &[name, info] : run.workloads) {
        if (info.digest.empty()) continue;
        const fs::path folder = fs::is_directory(run.directory) ? run.directory : "";
        const Settings settings = selected_by(info);
        runner.add_workload({settings.workload_files().at(0), settings.source_options, folder},
                            name);
    }
}

/// Samples from before and after a resume are pooled, so they have to be of the same thing.
void require_unchanged(const Run &run, const CellRunner &runner) {
    if (run.kind != "run")
        throw InputError(fmt::format("only a run can be resumed, and this is from `{}`", run.kind));
    if (const std::string difference = run.machine.difference_from(runner.machine());
        !difference.empty())
        throw InputError("it ran on another machine: " + difference);
    if (run.version != own_version || run.commit != own_commit)
        throw InputError(fmt::format("it was started by another build, forkwise {} {}", run.version,
                                     run.commit));
    for (const auto &[name, info] : run.workloads)
        if (runner.catalog().workload(name).info.digest != info.digest)
            throw InputError(
                fmt::format("the code of the workload {} has changed", in_quotes(name)));
}

} // namespace

void measure_experiment(Session &session) {
    // Further screening could change which cells the findings rest on.
    if (!has_begun_confirming(session.run())) {
        count_forks(session);
        screen(session);
    }
    confirm(session);
}

Exit run_experiment(const Settings &settings) {
    CellRunner runner(Installation::own());
    Run run = plan_from(settings, runner);
    return carry_out(settings, run, claim_folder(settings, run), runner);
}

Exit print_plan(const Settings &settings) {
    CellRunner runner(Installation::own());
    const Run run = plan_from(settings, runner);
    std::size_t cells = 0, samples = 0;
    double first_round_s = 0, total_s = 0;
    bool confirms = false;
    fmt::print("{:<24} {:>7} {:>7} {:>9}\n", "sweep", "cells", "rounds", "samples");
    for (const Sweep &sweep : run.sweeps) {
        double round_s = 0;
        for (const Cell &cell : sweep.cells) round_s += guess_sample_s(sweep, cell.key);
        first_round_s += round_s;
        total_s += round_s * (sweep.rounds + sweep.count_forks);
        cells += sweep.cells.size();
        samples += sweep.cells.size() * sweep.rounds;
        confirms |= sweep.confirm_rounds > 0;
        fmt::print("{:<24} {:>7} {:>7} {:>9}\n", sweep.name, sweep.cells.size(), sweep.rounds,
                   sweep.cells.size() * sweep.rounds);
    }
    fmt::print("\n{} cells, {} samples{}.\nEstimated time: {}, or more if single operations "
               "outlast a sample.\n",
               cells, samples, confirms ? ", and further rounds for the headlines" : "",
               format_seconds(total_s));
    if (run.budget_s > 0)
        fmt::print("The budget ends the run after {}.\n",
                   format_seconds(std::max(run.budget_s, first_round_s)));
    return Exit::done;
}

Exit resume_run(const Settings &settings) {
    CellRunner runner(Installation::own());
    FolderLock lock = FolderLock::for_earlier_run(settings.out.value());
    Run run = load_run(lock.folder());
    at_place("cannot resume " + run.folder.string(), [&] {
        if (settings.sweeps.empty())
            restore_additions(run, runner);
        else if (const Run asked = plan_from(settings, runner);
                 asked.plan_id != run.plan_id || asked.shards != run.shards ||
                 asked.shard_count != run.shard_count ||
                 settings.seed.value_or(run.seed) != run.seed)
            throw InputError(
                "it has another plan; give the same flags as before, or only --resume DIR");
        require_unchanged(run, runner);
    });
    run.budget_s = settings.budget_s.value_or(run.budget_s);
    run.timeout_s = settings.timeout_s.value_or(run.timeout_s);
    return carry_out(settings, run, std::move(lock), runner);
}

} // namespace forkwise
