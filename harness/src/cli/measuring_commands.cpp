// The flags of run, tune and profile, and their way into the settings.
#include "analysis/choice.hpp"
#include "cli/command.hpp"
#include "driver/runners.hpp"
#include "results/run_json.hpp"
#include "support/process.hpp"

#include <utility>

namespace forkwise {
namespace {

constexpr const char *programs = "Existing programs, in place of a workload";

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
    using enum Option::Count;
    const char *cells = "What to measure (each combination of these is a cell)",
               *build = "Building your workload";
    const std::vector<Option> options = {
        {"--timeout", "SECONDS", "Kill a sample after this long (60)"},
        {"--seed", "N", "Fix the inputs and the order of the samples"},
        {"--out", "DIR", "A new or empty folder (results/DATE-NAME)"},
        {"--no-lock", "", "Do not wait for other runs on the same CPUs"},
        {"--workload", "NAME|FILE.c", "Built-in workloads, or your own in C or C++", any, cells},
        {"--sizes", "LIST", "Input sizes, such as 10000,1e6", any, cells},
        {"--thresholds", "LIST", "Sizes at which tasks stop splitting: 2..64k:x4", any, cells},
        {"--schedulers", "LIST", "Such as serial,steal,tbb; see `forkwise list`", any, cells},
        {"--threads", "LIST", "Thread counts, such as 1,2 or 1..cores:x2", any, cells},
        {"--pin", "LIST", "Threads' CPUs: compact, spread or none (compact)", any, cells},
        {"--param", "NAME=LIST", "A parameter's values, such as input=random,sorted", any, cells},
        {"--source", "FILE", "A further source file", any, build},
        {"--cflags", "FLAGS", "Compiler flags", any, build},
        {"--libs", "FLAGS", "Linker flags, such as -lz", any, build},
        {"--command", "[NAME=]WORDS", "Any command; {threads}, {size} etc. are filled in", any,
         programs},
        {"--google-benchmark", "EXECUTABLE", "Each benchmark of a Google Benchmark suite", any,
         programs},
        {"--env", "NAME=VALUE", "A variable for the program; may hold {threads} too", any,
         programs},
        {"--shell", "", "Have the shell read each --command", optional, programs},
        {"--expect", "TEXT", "What a command's output must contain", optional, programs},
        {"--expect-file", "FILE", "What a command's output must equal", optional, programs},
        {"--reported-time", "TEXT", "Take the time that it prints, as in 'took {ms} ms'", optional,
         programs},
    };
    return more + options;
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
    return {"run",
            "Measure an experiment and write its report",
            planning_options({
                {"experiment", "NAME|FILE", "An experiment, or a C or C++ workload (bench)"},
                {"--sweep", "LIST", "Only these sweeps of the experiment", Option::Count::any},
                {"--rounds", "N", "Samples, or timings, of each cell (10)"},
                {"--confirm-rounds", "N", "More of them where the conclusions need it (0)"},
                {"--sample-ms", "MS", "The least time that a sample measures (20)"},
                {"--budget", "SECONDS", "Take fewer rounds if all would last longer"},
                {"--peer", "NAME=EXECUTABLE[:SCHEDULER]",
                 "Add a scheduler from another build or runtime", Option::Count::any},
                {"--shard", "I/N", "Run the I-th of N parts of the plan, such as 2/8"},
                {"--resume", "", "Continue the run in a folder: --resume DIR"},
                {"--dry-run", "", "Show the plan and its time, and measure nothing"},
            }),
            call_run,
            {"--workload sum --sizes 1e4,1e6 --thresholds 2..16k:x4",
             "mine.c --schedulers steal,tbb,libgomp",
             "--command 'xz -k -c -T{threads} data' --threads 1..cores"}};
}

Command tune_command() {
    return {"tune",
            "Find the best scheduler, threads and threshold",
            planning_options({{"job", "NAME|FILE.c", "The same as --workload"},
                              {"--budget", "SECONDS", "The time for the search (60)"},
                              {"--sample-ms", "MS", "The least time that a sample measures (20)"}}),
            call_tune,
            {"quicksort --sizes 1e6", "mine.c --threads 1..8 --budget 5min"}};
}

Command profile_command() {
    std::vector<Option> options =
        planning_options({{"job", "NAME|FILE.c", "The same as --workload"},
                          {"--rounds", "N", "Timed samples for each cell (6)"}});
    // Hidden, but still parsed, so that whoever gives one is told why it does not apply.
    for (Option &option : options)
        if (option.group == programs) option.group.clear();
    return {"profile",
            "Show why a workload scales as it does",
            options,
            call_profile,
            {"mine.c --threads 8"}};
}

} // namespace forkwise
