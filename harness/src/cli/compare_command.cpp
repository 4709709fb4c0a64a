#include "advice/compare.hpp"
#include "cli/measuring.hpp"
#include "cli/planning.hpp"
#include "driver/revision.hpp"
#include "support/process.hpp"
#include "support/text.hpp"

#include <fmt/core.h>

namespace forkwise {
namespace {

Experiment comparison_from(Arguments arguments, const Revision &base, const Revision &head) {
    if (const auto &file = head.workload_file() ? head.workload_file() : base.workload_file()) {
        if (!base.workload_file() || !head.workload_file() || arguments.has("--workload"))
            throw InputError("to compare two C files, give both and no --workload");
        arguments.given["--workload"] = {*file};
    }
    if (arguments.has("--experiment"))
        arguments.given["experiment"] = arguments.all("--experiment");
    Experiment experiment = experiment_from(arguments, "compare");
    for (const Revision *side : {&base, &head})
        if (side->is_only_workload_files() && experiment.workload_files().empty())
            throw InputError(
                fmt::format("{} is not a version of forkwise itself, so name your code "
                            "with --workload FILE.c",
                            in_quotes(side->label())));
    experiment.values.try_emplace("budget", Setting{"60", "budget"});
    set_default(experiment, "rounds", "16");
    set_default(experiment, "schedulers", "steal");
    set_default(experiment, "threads", "1, cores");
    return experiment;
}

Exit exit_status(advice::Comparison::Outcome outcome) {
    using Outcome = advice::Comparison::Outcome;
    if (outcome == Outcome::passed) return Exit::done;
    if (outcome == Outcome::regression) return Exit::regression;
    return outcome == Outcome::too_noisy ? Exit::too_noisy : Exit::failed;
}

Exit compare(const Arguments &arguments) {
    catch_stop_signals();
    if (arguments.one("base") == "") throw InputError("the base's name is empty");
    const Revision base(*arguments.one("base")), head(arguments.one("head").value_or(""));
    const Experiment experiment = comparison_from(arguments, base, head);
    CellRunner base_runner(base.build()), head_runner(head.build());
    for (const fs::path &file : experiment.workload_files()) {
        const ModuleSource source = {file, experiment.source_options, {}};
        const std::string name = head_runner.add_workload(source, head.version_of(source)).name;
        base_runner.add_workload(source, base.version_of(source), name);
    }
    Run run = plan_run("compare", arguments, experiment, head_runner);
    advice::add_arms(run.sweeps);

    advice::Comparison comparison;
    auto sampler = [&](const Request &request) {
        return (request.key.arm == Arm::head ? head_runner : base_runner).ask(request);
    };
    measure_run(arguments, run, claim_folder(arguments, run), sampler,
                [&](Session &session) { comparison = advice::compare(session); });
    const std::string verdict = advice::describe(comparison, base.label(), head.label());
    fmt::print("{}", verdict);
    write_file(run.folder / "verdict.md", verdict);
    report_on(run);
    conclude(run);
    return exit_status(comparison.outcome);
}

} // namespace

Command compare_command() {
    return {
        "compare", "Find out whether a head is slower than its base",
        planning_options({
            {"base", "BASE", "A git ref, a build folder or a C file", Option::Count::required},
            {"head", "HEAD", "The same (this build, and your files as they are)"},
            {"--experiment", "NAME|FILE.toml", "The cells (compare, unless --workload is given)"},
            {"--rounds", "N", "Screening rounds (16)"},
            {"--sample-ms", "MS", "The least time that a sample measures (20)"},
            {"--budget", "SECONDS", "The time for measuring, builds aside (60)"},
        }),
        compare};
}

} // namespace forkwise
