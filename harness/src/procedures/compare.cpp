#include "procedures/compare.hpp"

#include "analysis/choice.hpp"
#include "analysis/verdict.hpp"
#include "driver/sides.hpp"
#include "procedures/measuring.hpp"
#include "support/text.hpp"

#include <print>

namespace forkwise {
namespace {

constexpr double screening_share = 0.4;

void require_fit(const Revision &side, const Settings &settings) {
    const std::string name = in_quotes(side.label());
    if (settings.programs.any()) {
        if (!side.can_run_programs())
            throw InputError(name +
                             " is not a git ref or a folder, so the program cannot be run in it");
    } else if (side.is_plain_folder()) {
        throw InputError(name + " is not a build of forkwise, a source file or a git ref here");
    } else if (side.is_only_workload_files() && settings.workload_files().empty()) {
        throw InputError(name + " is not a version of forkwise itself, so name your code with "
                                "--workload FILE.c, --command or --google-benchmark");
    }
}

} // namespace

void add_arms(std::vector<Sweep> &sweeps) {
    for (Sweep &sweep : sweeps) {
        std::vector<Cell> cells;
        for (const Cell &cell : sweep.cells)
            for (Arm arm : compared_arms)
                if (cell.key.arm == Arm::none)
                    cells.push_back({cell.key.with(arm), cell.may_starve});
        sweep.cells = std::move(cells);
    }
}

void measure_arms(Session &session) {
    Run &run = session.run();
    Stage screening = {.name = "screening",
                       .deadline_s = session.budget_mark(screening_share),
                       .needs_a_round = true};
    for (Sweep &sweep : run.sweeps)
        screening.batches.push_back({&sweep, sweep.keys(), sweep.rounds});
    session.measure(screening);

    int done = 0;
    for (int look : looks) {
        Stage stage = {"confirming", Phase::confirm, {}, done + 1, session.budget_mark(1)};
        for (const ComparedCell &cell : judge_comparison(run).cells)
            for (Arm arm : compared_arms)
                if (cell.is_suspect)
                    stage.batches.push_back({&run.sweeps[cell.sweep], {cell.key.with(arm)}, look});
        if (stage.batches.empty() || (done = session.measure(stage)) < look) break;
    }
}

Exit compare(Settings settings, const Revision &base, const Revision &head) {
    for (const Revision *side : {&base, &head}) require_fit(*side, settings);
    Sides sides(base, head, settings);
    if (settings.programs.any()) sides.head().choose_programs(settings);
    for (SweepSettings &sweep : settings.sweeps) {
        if (sweep.schedulers.values.empty()) sweep.schedulers.values = {default_scheduler};
        if (sweep.threads.values.empty()) sweep.threads.values = {1, settings.cpus.usable};
    }
    Run run = plan_run("compare", settings, sides.head());
    sides.complete(run);
    add_arms(run.sweeps);

    auto sampler = [&](const Request &request) { return sides.ask(request); };
    measure_run(settings, run, claim_folder(settings, run), sampler, measure_arms);
    const report::Printout printout = report_on(run);
    std::print("{}", printout.answer);
    conclude(run);
    return exit_status(printout.outcome);
}

} // namespace forkwise
