// `forkwise run`: a new run, its plan alone, or the rest of one that was stopped.
#include "analysis/findings.hpp"
#include "plan/expand.hpp"
#include "plan/experiment.hpp"
#include "procedures/measuring.hpp"
#include "procedures/version.hpp"
#include "support/text.hpp"

#include <format>
#include <print>

namespace forkwise {
namespace {

/// Of the budget, if any sweep confirms its headlines.
constexpr double screening_share = 0.8;

void count_forks(Session &session) {
    Stage stage = {"counting forks", Phase::count, {}};
    for (Sweep &sweep : session.run().sweeps) {
        if (!sweep.count_forks) continue;
        Batch &batch = stage.batches.emplace_back(Batch{&sweep, {}, 1});
        for (const CellKey &key : sweep.keys())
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
                seconds += cell.samples[0].elapsed_s / (1 + cell.samples[0].retakes);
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
    return ranges::any_of(kept, goes_on) ? kept : batches;
}

void screen(Session &session) {
    Stage stage = {.name = "measuring", .needs_a_round = true};
    double share = 1;
    int planned = 0;
    for (Sweep &sweep : session.run().sweeps) {
        stage.batches.push_back({&sweep, sweep.keys(), sweep.rounds});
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
            std::println(stderr, "To keep the budget, {} of {} sweeps get no further rounds.",
                         left_out, first.batches.size());
    }
    if (const int done = session.measure(stage); done < planned)
        std::println(stderr, "The budget allowed {} of {} rounds.", done, planned);
}

void confirm(Session &session) {
    Stage stage = {"confirming", Phase::confirm, {}, 1, session.budget_mark(1)};
    std::map<std::string, std::vector<CellKey>> chosen = cells_to_confirm(session.run());
    for (Sweep &sweep : session.run().sweeps)
        if (sweep.confirm_rounds > 0)
            stage.batches.push_back({&sweep, chosen[sweep.name], sweep.confirm_rounds});
    session.measure(stage);
}

void add_peers(Settings &settings, Runners &runners) {
    for (const std::string &specification : settings.peers) {
        const std::string name =
            at_place("--peer", [&] { return runners.add_peer(specification); });
        for (SweepSettings &sweep : settings.sweeps) {
            Strings &names = sweep.schedulers.values;
            if (names.empty()) names = usual_schedulers(runners.catalog());
            if (settings.peers_join_sweeps)
                names.push_back(name);
            else if (!ranges::contains(names, folded_name(name), folded_name))
                throw InputError("--peer: " + in_quotes(name) + " is not among --schedulers");
        }
    }
}

Run plan_from(Settings settings, Runners &runners) {
    add_peers(settings, runners);
    add_users_code(settings, runners);
    return plan_run("run", settings, runners);
}

Exit carry_out(const Settings &settings, Run &run, FolderLock lock, Runners &runners) {
    auto sampler = [&](const Request &request) { return runners.ask(request); };
    measure_run(settings, run, std::move(lock), sampler, measure_experiment);
    if (run.sweeps.empty()) {
        std::println("This shard has no cells.");
        return Exit::done;
    }
    // Whoever names cells on the command line wants to see their times.
    const report::Printout texts = report_on(run);
    std::print("{}",
               settings.from_file || settings.sweeps.empty() ? texts.answer : texts.with_tables);
    return conclude(run);
}

Settings selected_by(const WorkloadInfo &workload) {
    const Strings &words = workload.arguments;
    Flags flags;
    for (std::size_t i = 0; i < words.size(); i += 2) // A switch comes last.
        flags[words[i]].push_back(i + 1 < words.size() ? words[i + 1] : "true");
    return read_settings({}, "", flags);
}

/// Settings that have a value on each axis that the run's programs take.
SweepSettings axes_of(const Run &run, const WorkloadInfo &workload) {
    SweepSettings axes;
    if (workload.size_unit == "{size}") axes.sizes.values = {1};
    if (workload.has_threshold()) axes.thresholds.values = {1};
    for (const std::string &name : run.param_names()) axes.params[folded_name(name)] = {};
    return axes;
}

/// Builds the run's peers and workload files again, from what run.json says of them.
void restore_additions(const Run &run, Runners &runners) {
    for (const SchedulerInfo &scheduler : views::values(run.schedulers))
        if (!scheduler.peer.empty()) runners.add_peer(scheduler.peer);
    for (const auto &[name, info] : run.workloads) {
        if (info.kind() == WorkloadInfo::Kind::built_in) continue;
        Settings settings = selected_by(info);
        if (info.is_program()) {
            settings.sweeps[0] = axes_of(run, info);
            return runners.use_programs(settings, {run.directory}); // That brings all the others.
        }
        const fs::path folder = fs::is_directory(run.directory) ? run.directory : "";
        runners.add_workload({settings.workload_files().at(0), settings.source_options, folder},
                             name);
    }
}

/// Samples from before and after a resume are pooled, so they have to be of the same thing.
void require_unchanged(const Run &run, const Runners &runners) {
    if (run.kind != "run")
        throw InputError(std::format("only a run can be resumed, and this is from `{}`", run.kind));
    if (const std::string difference = run.machine.difference_from(runners.machine());
        !difference.empty())
        throw InputError("it ran on another machine: " + difference);
    if (run.version != own_version || run.commit != own_commit)
        throw InputError(std::format("it was started by another build, forkwise {} {}", run.version,
                                     run.commit));
    for (const auto &[name, info] : run.workloads)
        if (runners.catalog().workload(name).info.digest != info.digest)
            throw InputError(
                std::format("the code of the workload {} has changed", in_quotes(name)));
}

} // namespace

void measure_experiment(Session &session) {
    // Further screening could change which cells the findings rest on.
    if (ranges::none_of(session.run().cells(),
                        [](const Cell &cell) { return cell.has(Phase::confirm, 1); })) {
        count_forks(session);
        screen(session);
    }
    confirm(session);
}

Exit run_experiment(const Settings &settings) {
    Runners runners(Installation::own());
    Run run = plan_from(settings, runners);
    return carry_out(settings, run, claim_folder(settings, run), runners);
}

Exit print_plan(const Settings &settings) {
    Runners runners(Installation::own());
    const Run run = plan_from(settings, runners);
    std::size_t cells = 0, samples = 0;
    double first_round_s = 0, total_s = 0;
    bool confirms = false;
    std::println("{:<24} {:>7} {:>7} {:>9}", "sweep", "cells", "rounds", "samples");
    for (const Sweep &sweep : run.sweeps) {
        double round_s = 0;
        for (const Cell &cell : sweep.cells) round_s += guess_sample_s(sweep, cell.key);
        first_round_s += round_s;
        total_s += round_s * (sweep.rounds + sweep.count_forks);
        cells += sweep.cells.size();
        samples += sweep.cells.size() * sweep.rounds;
        confirms |= sweep.confirm_rounds > 0;
        std::println("{:<24} {:>7} {:>7} {:>9}", sweep.name, sweep.cells.size(), sweep.rounds,
                     sweep.cells.size() * sweep.rounds);
    }
    std::println("\n{} cells, {} samples{}.\nEstimated time: {}, or more if one run of a workload "
                 "outlasts a sample.",
                 cells, samples, confirms ? ", and fresh rounds to confirm the findings" : "",
                 format_seconds(total_s));
    if (run.budget_s > 0)
        std::println("The budget ends the run after {}.",
                     format_seconds(std::max(run.budget_s, first_round_s)));
    return Exit::done;
}

Exit resume_run(const Settings &settings) {
    Runners runners(Installation::own());
    FolderLock lock = FolderLock(settings.out.value());
    Run run = load_run(lock.folder());
    at_place("cannot resume " + run.folder.string(), [&] {
        if (settings.sweeps.empty())
            restore_additions(run, runners);
        else if (const Run asked = plan_from(settings, runners);
                 asked.plan_id != run.plan_id || asked.shards != run.shards ||
                 asked.shard_count != run.shard_count ||
                 settings.seed.value_or(run.seed) != run.seed)
            throw InputError(
                "it has another plan; give the same flags as before, or only --resume DIR");
        require_unchanged(run, runners);
    });
    run.budget_s = settings.budget_s.value_or(run.budget_s);
    run.timeout_s = settings.timeout_s.value_or(run.timeout_s);
    return carry_out(settings, run, std::move(lock), runners);
}

} // namespace forkwise
