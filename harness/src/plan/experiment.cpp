#include "plan/experiment.hpp"

#include "support/text.hpp"

namespace forkwise {
namespace {

fs::path experiments_folder() {
    return Installation::own().data() / "experiments";
}

fs::path experiment_file(const fs::path &name) {
    if (name.has_parent_path() || name.has_extension()) return name;
    const Strings names = built_in_experiments();
    return experiments_folder() / (names[choose("experiment", name.string(), names)] + ".toml");
}

template <typename Target>
void apply(const std::vector<Key<Target>> &keys, const Flags &flags, Cpus cpus, Target &target) {
    for (const Key<Target> &key : keys)
        if (key.flag && flags.contains(key.flag))
            at_place(key.flag, [&] { key.read(target, {flags.at(key.flag), key.flag, {}, cpus}); });
}

void require_one_kind(const Settings &settings) {
    const Strings flags = settings.programs.as_flags();
    if (flags.empty()) return;
    if (!settings.programs.any())
        throw InputError(flags[0] + " only applies to --command or --google-benchmark");
    const auto has_workloads = [](const SweepSettings &sweep) { return !sweep.workloads.empty(); };
    if (!settings.peers.empty() || ranges::any_of(settings.sweeps, has_workloads))
        throw InputError(flags[0] +
                         " takes the place of workloads and peers, so give only one kind");
}

} // namespace

bool names_what_to_measure(const Flags &flags) {
    return flags.contains("--workload") || flags.contains("--command") ||
           flags.contains("--google-benchmark");
}

void apply_flags(const Flags &flags, Settings &settings) {
    apply(run_keys, flags, settings.cpus, settings);
    for (SweepSettings &sweep : settings.sweeps) apply(sweep_keys, flags, settings.cpus, sweep);
}

Settings read_settings(Settings settings, const std::string &experiment, const Flags &flags) {
    if (!experiment.empty()) {
        read_experiment(experiment_file(experiment), settings);
    } else if (names_what_to_measure(flags)) {
        settings.sweeps.at(0).name = {{"main"}, "--workload"};
        settings.sweeps[0].may_starve = true; // Only a file can say what it expects.
    } else {
        throw InputError("say what to measure: a name from `forkwise list`, a C or C++ file, "
                         "--command or --google-benchmark");
    }
    const bool had_files = !settings.workload_files().empty();
    apply_flags(flags, settings);
    require_one_kind(settings);
    if (experiment.empty() && settings.programs.any())
        settings.experiment = settings.programs.commands.empty() ? "benchmarks" : "command";
    else if (experiment.empty())
        settings.experiment = fs::path(settings.sweeps.at(0).workloads.at(0).name).stem();
    if (settings.title.empty()) settings.title = settings.experiment;

    if (!settings.workload_files().empty()) return settings;
    const std::string reason =
        " only applies to a workload in a C or C++ file, and here there is none";
    for (const char *flag : {"--source", "--cflags", "--libs"})
        if (flags.contains(flag)) throw InputError(flag + reason);
    if (!had_files && !settings.source_options.as_flags().empty())
        throw InputError(experiment + ": each of sources, cflags and libs" + reason);
    return settings;
}

Strings built_in_experiments() {
    Strings names;
    std::error_code none_installed;
    for (const fs::path &file : fs::directory_iterator(experiments_folder(), none_installed))
        if (file.extension() == ".toml") names.push_back(file.stem());
    ranges::sort(names);
    return names;
}

} // namespace forkwise
