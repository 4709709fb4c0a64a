// The flags of run, tune and profile, and their way into the settings.
#include "analysis/choice.hpp"
#include "cli/command.hpp"
#include "driver/runners.hpp"
#include "results/run_json.hpp"
#include "support/process.hpp"

#include <utility>

namespace forkwise {
namespace {

bool chooses_cells(const Arguments &arguments) {
    const Strings others = {"--resume", "--out", "--no-lock", "--budget", "--timeout"};
    return ranges::any_of(views::keys(arguments.given),
                          [&](const std::string &name) { return !ranges::contains(others, name); });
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

Exit call_run(Arguments arguments) {
    catch_stop_signals();
    const bool resumes = arguments.has("--resume");
    if (resumes) take_resumed_folder(arguments);
    if (resumes && !chooses_cells(arguments)) {
        Settings as_stored;
        as_stored.sweeps.clear();
        apply_flags(arguments.given, as_stored);
        return resume_run(as_stored);
    }
    const Settings settings = settings_from(arguments, {}, "bench");
    if (arguments.has("--dry-run")) return print_plan(settings);
    // A job that may be requeued passes --resume from its first start on.
    return resumes && fs::exists(settings.out.value_or("") / run_file_name)
               ? resume_run(settings)
               : run_experiment(settings);
}

Exit call_tune(const Arguments &arguments) {
    catch_stop_signals();
    Settings defaults;
    defaults.budget_s = 60;
    return tune(settings_from(arguments, defaults));
}

Exit call_profile(const Arguments &arguments) {
    catch_stop_signals();
    if (arguments.has("--command") || arguments.has("--google-benchmark"))
        throw InputError("profile looks inside forkwise's runtime, so it needs a --workload");
    Settings defaults;
    defaults.sweeps[0].schedulers.values = {default_scheduler};
    defaults.sweeps[0].rounds = 6;
    return profile(settings_from(arguments, defaults));
}

} // namespace

std::vector<Option> planning_options(const std::vector<Option> &more) {
    using Count = Option::Count;
    const std::vector<Option> options = {
        {"--workload", "NAME|FILE.c", "Built-in workloads, or your own in C or C++", Count::any},
        {"--command", "[NAME=]WORDS", "Any program, with {threads}, {size}, {threshold} or {PARAM}",
         Count::any},
        {"--google-benchmark", "EXECUTABLE",
         "A Google Benchmark program, each of whose benchmarks is measured", Count::any},
        {"--env", "NAME=VALUE", "A variable for the program, with placeholders too", Count::any},
        {"--shell", "", "Have the shell read each --command"},
        {"--expect", "TEXT", "What a command's output must contain"},
        {"--expect-file", "FILE", "What a command's output must equal"},
        {"--reported-time", "TEXT", "Take the time that a command prints, as in 'took {ms} ms'"},
        {"--sizes", "LIST", "Input sizes, such as 10000,1e6", Count::any},
        {"--thresholds", "LIST", "Sizes at which a task stops splitting, such as 2..64k:x4",
         Count::any},
        {"--schedulers", "LIST", "Such as serial,steal,tbb; `forkwise list` has all", Count::any},
        {"--threads", "LIST", "Thread counts, such as 1,2 or 1..cores:x2", Count::any},
        {"--pin", "LIST", "Where threads run: compact, spread or none (compact)", Count::any},
        {"--param", "NAME=LIST", "Values for a parameter, such as input=random,sorted", Count::any},
        {"--source", "FILE", "A further source file of your workload", Count::any},
        {"--cflags", "FLAGS", "Compiler flags for your workload", Count::any},
        {"--libs", "FLAGS", "Linker flags for your workload, such as -lz", Count::any},
        {"--timeout", "SECONDS", "Kill a sample after this long (60)"},
        {"--seed", "N", "Fix the order of the samples and the workloads' inputs"},
        {"--out", "DIR", "A new or empty folder for the results (results/DATE-NAME)"},
        {"--no-lock", "", "Do not wait for other runs on the same CPUs"},
    };
    return options + more;
}

Settings settings_from(const Arguments &arguments, Settings defaults, const std::string &fallback) {
    defaults.command = arguments.words;
    defaults.cpus = Runners(Installation::own()).machine().cpus();
    Flags flags = arguments.given;
    std::string experiment = arguments.one("experiment").value_or("");
    if (is_source_file(experiment)) flags["--workload"].push_back(std::exchange(experiment, ""));
    for (const std::string &workload : arguments.all("job"))
        flags["--workload"].push_back(workload);
    if (experiment.empty() && !names_what_to_measure(flags)) experiment = fallback;
    return read_settings(std::move(defaults), experiment, flags);
}

Command run_command() {
    return {
        "run", "Measure an experiment and write its report",
        planning_options({
            {"experiment", "NAME|FILE", "The experiment, or a workload in C or C++ (bench)"},
            {"--sweep", "LIST", "Only these sweeps of the experiment", Option::Count::any},
            {"--rounds", "N", "Samples for each cell, which is one combination of settings (10)"},
            {"--confirm-rounds", "N", "Further samples of the cells that the findings rest on (0)"},
            {"--sample-ms", "MS", "The least time that a sample measures (20)"},
            {"--budget", "SECONDS", "Take fewer rounds if all would last longer than this"},
            {"--peer", "NAME=EXECUTABLE[:SCHEDULER]",
             "Add a scheduler that a runner of your own serves", Option::Count::any},
            {"--shard", "I/N", "Split the plan into N parts and run the I-th, such as 2/8"},
            {"--resume", "", "Continue the run in a folder: --resume DIR"},
            {"--dry-run", "", "Show the plan and its time, and measure nothing"},
        }),
        call_run};
}

Command tune_command() {
    return {"tune", "Find the scheduler, threads and threshold for one workload",
            planning_options({{"job", "NAME|FILE.c", "The same as --workload"},
                              {"--budget", "SECONDS", "The time for the search (60)"},
                              {"--sample-ms", "MS", "The least time that a sample measures (20)"}}),
            call_tune};
}

Command profile_command() {
    return {"profile", "Show why a workload scales as it does: work, span, workers and a timeline",
            planning_options({{"job", "NAME|FILE.c", "The same as --workload"},
                              {"--rounds", "N", "Timed samples for each cell (6)"}}),
            call_profile};
}

} // namespace forkwise
