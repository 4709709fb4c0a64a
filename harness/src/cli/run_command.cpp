#include "cli/measuring.hpp"
#include "cli/planning.hpp"
#include "cli/version.hpp"
#include "plan/values.hpp"
#include "report/report.hpp"
#include "results/run_json.hpp"
#include "support/process.hpp"
#include "support/text.hpp"

#include <fmt/core.h>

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
    if (const int done = session.measure(stage); done < planned)
        fmt::print(stderr, "The budget allowed {} of {} rounds.\n", done, planned);
}

void confirm(Session &session) {
    Stage stage = {"confirming", Phase::confirm, {}};
    stage.deadline_s = session.budget_mark(1);
    for (Sweep &sweep : session.run().sweeps)
        if (sweep.confirm_rounds > 0)
            stage.batches.push_back(
                {&sweep, report::headline_cells(session.run(), sweep), sweep.confirm_rounds});
    session.measure(stage);
}

void print_plan(const Run &run) {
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
}

Run plan_from(const Arguments &arguments, CellRunner &runner) {
    Experiment experiment = experiment_from(arguments, "bench");
    add_peers(arguments, experiment, runner);
    add_workload_files(experiment, runner);
    return plan_run("run", arguments, experiment, runner);
}

Exit carry_out(const Arguments &arguments, Run &run, FolderLock lock, CellRunner &runner) {
    auto sampler = [&](const Request &request) { return runner.ask(request); };
    measure_run(arguments, run, std::move(lock), sampler, [](Session &session) {
        // Further screening could change which cells are the headlines.
        if (!has_begun_confirming(session.run())) {
            count_forks(session);
            screen(session);
        }
        confirm(session);
    });
    fmt::print("{}", run.sweeps.empty() ? "This shard has no cells.\n" : report_on(run));
    return conclude(run);
}

/// Builds the run's peers and workload files again, from what run.json says of them.
void restore_additions(const Run &run, CellRunner &runner) {
    for (const auto &scheduler : run.schedulers)
        if (!scheduler.second.peer.empty()) runner.add_peer(scheduler.second.peer);
    for (const auto &[name, info] : run.workloads) {
        if (info.digest.empty()) continue;
        Arguments flags;
        for (std::size_t i = 0; i + 1 < info.arguments.size(); i += 2)
            flags.given[info.arguments[i]].push_back(info.arguments[i + 1]);
        const fs::path folder = fs::is_directory(run.directory) ? run.directory : "";
        runner.add_workload(
            {flags.one("--workload").value_or(""), experiment_from(flags).source_options, folder},
            name);
    }
}

/// Samples from before and after a resume are pooled, so they have to be of the same thing.
void require_unchanged(const Run &run, const CellRunner &runner) {
    if (run.kind != "run")
        throw InputError(fmt::format("only a run can be resumed, and this is from `{}`", run.kind));
    const Machine &here = runner.machine();
    if (run.machine.cpu_model != here.cpu_model || run.machine.usable_cpus != here.usable_cpus)
        throw InputError(fmt::format("it ran on {} CPUs of {}, and here are {} of {}",
                                     run.machine.usable_cpus, run.machine.cpu_model,
                                     here.usable_cpus, here.cpu_model));
    if (run.version != own_version || run.commit != own_commit)
        throw InputError(fmt::format("it was started by another build, forkwise {} {}", run.version,
                                     run.commit));
    for (const auto &[name, info] : run.workloads)
        if (runner.catalog().workload(name).info.digest != info.digest)
            throw InputError(
                fmt::format("the code of the workload {} has changed", in_quotes(name)));
}

bool chooses_cells(const Arguments &arguments) {
    return std::any_of(arguments.given.begin(), arguments.given.end(), [](const auto &given) {
        const std::string &name = given.first;
        return name != "--resume" && name != "--out" && name != "--no-lock" && name != "--budget" &&
               name != "--timeout";
    });
}

Exit resume(const Arguments &arguments, const fs::path &folder, CellRunner &runner) {
    FolderLock lock = FolderLock::for_earlier_run(folder);
    Run run = load_run(folder);
    at_place("cannot resume " + folder.string(), [&] {
        if (chooses_cells(arguments)) {
            const Run asked = plan_from(arguments, runner);
            if (asked.plan_id != run.plan_id || asked.shards != run.shards ||
                asked.shard_count != run.shard_count ||
                (arguments.has("--seed") && asked.seed != run.seed))
                throw InputError(
                    "it has another plan; give the same flags as before, or only --resume DIR");
        } else {
            restore_additions(run, runner);
        }
        require_unchanged(run, runner);
    });
    if (arguments.has("--budget"))
        run.budget_s = flag_setting(arguments, "--budget").parse(parse_seconds);
    if (arguments.has("--timeout"))
        run.timeout_s = flag_setting(arguments, "--timeout").parse(parse_seconds);
    return carry_out(arguments, run, std::move(lock), runner);
}

/// In `--resume DIR` the folder stands where the experiment would.
void take_resumed_folder(Arguments &arguments) {
    if (arguments.has("--dry-run")) throw InputError("--resume and --dry-run do not go together");
    if (arguments.has("--out")) return;
    if (!arguments.has("experiment"))
        throw InputError("--resume needs the run's folder: --resume DIR");
    arguments.given["--out"] = arguments.all("experiment");
    arguments.given.erase("experiment");
}

Exit run_experiment(Arguments arguments) {
    catch_stop_signals();
    CellRunner runner(Installation::own());
    if (arguments.has("--resume")) {
        take_resumed_folder(arguments);
        const fs::path folder = *arguments.one("--out");
        // A job that may be requeued passes --resume from its first start on.
        if (fs::exists(folder / run_file_name) || !chooses_cells(arguments))
            return resume(arguments, folder, runner);
    }
    Run run = plan_from(arguments, runner);
    if (arguments.has("--dry-run")) {
        print_plan(run);
        return Exit::done;
    }
    return carry_out(arguments, run, claim_folder(arguments, run), runner);
}

} // namespace

Command run_command() {
    return {
        "run", "Measure an experiment and write its report",
        planning_options({
            {"experiment", "NAME|FILE.toml", "The experiment (bench, unless --workload is given)"},
            {"--sweep", "LIST", "Only these sweeps of the experiment", Option::Count::any},
            {"--rounds", "N", "Samples for each cell (10)"},
            {"--confirm-rounds", "N", "Fresh rounds for the headlines"},
            {"--sample-ms", "MS", "The least time that a sample measures (20)"},
            {"--budget", "SECONDS", "Start no round that would end later than this"},
            {"--peer", "NAME=EXECUTABLE[:SCHEDULER]",
             "Add a scheduler from another cell executable", Option::Count::any},
            {"--shard", "I/N", "Only part I, from 1, of N"},
            {"--resume", "", "Continue the run in a folder: --resume DIR"},
            {"--dry-run", "", "Show the plan and its time, and measure nothing"},
        }),
        run_experiment};
}

} // namespace forkwise
