#include "cli/planning.hpp"

#include "cli/version.hpp"
#include "plan/expand.hpp"
#include "report/report.hpp"
#include "support/text.hpp"

#include <fmt/chrono.h>

#include <algorithm>
#include <random>

namespace forkwise {
namespace {

constexpr double usual_timeout_s = 60;

fs::path experiments_folder() {
    return Installation::own().data() / "experiments";
}

Experiment find_experiment(const std::string &name) {
    const fs::path path = name;
    if (path.has_parent_path() || path.has_extension()) return read_experiment(path);
    const std::vector<std::string> names = built_in_experiments();
    return read_experiment(experiments_folder() /
                           (names[choose("experiment", name, names)] + ".toml"));
}

/// Each flag is named after its key, with hyphens for underscores.
void copy_flags(const Arguments &arguments, std::initializer_list<const char *> keys,
                Settings &settings) {
    for (const char *key : keys)
        if (const std::string flag = "--" + folded_name(key); arguments.has(flag))
            settings[key] = flag_setting(arguments, flag);
}

SweepSettings sweep_flags(const Arguments &arguments) {
    SweepSettings flags;
    copy_flags(arguments,
               {"sizes", "thresholds", "schedulers", "threads", "pin", "rounds", "confirm_rounds",
                "sample_ms"},
               flags.values);
    for (const std::string &list : arguments.all("--workload"))
        for (const WorkloadChoice &workload : parse_workloads({list, "--workload"}, ""))
            flags.workloads.push_back(workload);
    for (const std::string &param : arguments.all("--param")) {
        const std::size_t equals = param.find('=');
        if (equals == std::string::npos)
            throw InputError("--param: " + in_quotes(param) + " is not NAME=A,B");
        Setting &setting = flags.params[folded_name(param.substr(0, equals))];
        setting = {setting.text + "," + param.substr(equals + 1), "--param " + in_quotes(param)};
    }
    return flags;
}

void apply_source_flags(const Arguments &arguments, SourceOptions &options) {
    for (const std::string &file : arguments.all("--source"))
        options.sources.push_back(fs::absolute(file));
    if (arguments.has("--cflags")) options.cflags = join(arguments.all("--cflags"), " ");
    if (arguments.has("--libs")) options.libs = join(arguments.all("--libs"), " ");
}

void spell_findings(Experiment &experiment) {
    const std::vector<std::string> names = report::finding_names();
    for (SweepSettings &sweep : experiment.sweeps)
        if (auto finding = sweep.values.find("finding"); finding != sweep.values.end())
            finding->second.text = finding->second.parse(
                [&](const std::string &text) { return names[choose("finding", text, names)]; });
}

void apply_run_settings(const Settings &settings, Run &run) {
    run.title = settings.count("title") ? settings.at("title").text : run.experiment;
    if (settings.count("budget")) run.budget_s = settings.at("budget").parse(parse_seconds);
    run.timeout_s =
        settings.count("timeout") ? settings.at("timeout").parse(parse_seconds) : usual_timeout_s;
    run.seed = std::random_device()();
    if (settings.count("seed"))
        run.seed = settings.at("seed").parse([](const std::string &text) {
            return require_within(parse_integer(text, 1), 0, INT64_MAX);
        });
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

std::vector<Option> planning_options(const std::vector<Option> &more) {
    using Count = Option::Count;
    std::vector<Option> options = {
        {"--workload", "NAME|FILE.c", "Built-in workloads, or your own", Count::any},
        {"--sizes", "LIST", "Input sizes, such as 10000,1e6", Count::any},
        {"--thresholds", "LIST", "Sizes at which a task stops splitting, such as 2..64k:x4",
         Count::any},
        {"--schedulers", "LIST", "Names from `forkwise list`", Count::any},
        {"--threads", "LIST", "Thread counts, such as 1,2 or 1..cores:x2", Count::any},
        {"--pin", "LIST", "Any of compact, spread and none", Count::any},
        {"--param", "NAME=LIST", "A further axis", Count::any},
        {"--source", "FILE", "A further source file of your workload", Count::any},
        {"--cflags", "FLAGS", "Compiler flags for your workload", Count::any},
        {"--libs", "FLAGS", "Linker flags for your workload, such as -lz", Count::any},
        {"--timeout", "SECONDS", "Kill a sample after this long (60)"},
        {"--seed", "N", "Fix the order of cells and the workloads' inputs"},
        {"--out", "DIR", "A new or empty folder for the results (results/DATE-NAME)"},
        {"--no-lock", "", "Do not wait for other runs on the same CPUs"},
    };
    options.insert(options.end(), more.begin(), more.end());
    return options;
}

Setting flag_setting(const Arguments &arguments, const std::string &flag) {
    return {join(arguments.all(flag)), flag};
}

std::vector<std::string> built_in_experiments() {
    std::vector<std::string> names;
    std::error_code none_installed;
    for (const fs::path &file : fs::directory_iterator(experiments_folder(), none_installed))
        if (file.extension() == ".toml") names.push_back(file.stem());
    std::sort(names.begin(), names.end());
    return names;
}

Experiment experiment_from(const Arguments &arguments, const std::string &fallback) {
    const SweepSettings flags = sweep_flags(arguments);
    Experiment experiment;
    if (arguments.has("experiment") || (flags.workloads.empty() && !fallback.empty())) {
        experiment = find_experiment(arguments.one("experiment").value_or(fallback));
    } else if (flags.workloads.empty()) {
        throw InputError("--workload is required: a name from `forkwise list`, or a C file");
    } else {
        experiment.name = fs::path(flags.workloads[0].name).stem();
        experiment.sweeps = {{{}, {{"name", {"main", "--workload"}}}, {}}};
        set_default(experiment, "may_starve", "true"); // Only a file can say what it expects.
    }
    if (arguments.has("--sweep")) experiment.select_sweeps(flag_setting(arguments, "--sweep"));
    experiment.override_with(flags);
    copy_flags(arguments, {"budget", "timeout", "seed"}, experiment.values);
    apply_source_flags(arguments, experiment.source_options);
    spell_findings(experiment);
    return experiment;
}

void set_default(Experiment &experiment, const std::string &key, const std::string &value) {
    for (SweepSettings &sweep : experiment.sweeps)
        sweep.values.try_emplace(key, Setting{value, key});
}

void add_peers(const Arguments &arguments, Experiment &experiment, CellRunner &runner) {
    for (const std::string &specification : arguments.all("--peer")) {
        const std::string name = at_place("--peer", [&] { return runner.add_peer(specification); });
        if (arguments.has("--schedulers")) continue;
        set_default(experiment, "schedulers", usual_schedulers(runner.catalog()));
        for (SweepSettings &sweep : experiment.sweeps)
            sweep.values.at("schedulers").text += "," + name;
    }
}

void add_workload_files(const Experiment &experiment, CellRunner &runner) {
    for (const fs::path &file : experiment.workload_files())
        runner.add_workload({file, experiment.source_options, {}});
}

Run plan_run(const std::string &kind, const Arguments &arguments, const Experiment &experiment,
             CellRunner &runner) {
    Run run;
    run.kind = kind;
    run.experiment = experiment.name;
    run.command = arguments.words;
    if (!experiment.workload_files().empty()) run.directory = fs::current_path();
    run.started = fmt::format("{:%FT%TZ}", fmt::gmtime(std::time(nullptr)));
    run.version = own_version;
    run.commit = own_commit;
    run.machine = runner.machine();
    apply_run_settings(experiment.values, run);
    run.sweeps = expand(experiment, runner.catalog());
    run.plan_id = identify_plan(run);
    if (arguments.has("--shard")) {
        const Shard shard = flag_setting(arguments, "--shard").parse(parse_shard);
        run.shards = {shard.index};
        run.shard_count = shard.count;
        keep_shard(run.sweeps, shard);
    }
    describe_cells(run, runner);
    remove_cells(run.sweeps,
                 [&](const Cell &cell) { return run.missing.count(cell.key.scheduler) != 0; });
    if (run.schedulers.empty() && !run.missing.empty())
        throw RunError("nothing to measure: every scheduler asked for is missing");
    return run;
}

} // namespace forkwise
