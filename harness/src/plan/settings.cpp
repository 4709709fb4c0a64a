#include "plan/settings.hpp"

#include "support/text.hpp"

#include <set>

namespace forkwise {
namespace {

using Workloads = std::vector<WorkloadChoice>;

constexpr int most_rounds = 1'000'000;
constexpr double longest_sample_ms = 3'600'000;

std::string text(const Given &given) {
    return join(given.items);
}

List<std::string> names(const Given &given) {
    return {parse_names(text(given)), given.place};
}

List<std::int64_t> integers(const Given &given) {
    return {parse_integers(text(given), given.cpus), given.place};
}

std::int64_t integer(const Given &given, std::int64_t least, std::int64_t most) {
    return require_within(parse_integer(text(given), given.cpus), least, most);
}

bool truth(const Given &given) {
    return choose("value", text(given), {"false", "true"}) == 1;
}

Workloads workloads(const Given &given) {
    Workloads all;
    for (const std::string &item : given.items) {
        std::error_code not_a_path;
        const bool is_one_file = fs::is_regular_file(given.folder / item, not_a_path);
        for (const std::string &name : is_one_file ? std::vector{item} : parse_names(item))
            if (all.emplace_back(WorkloadChoice{name, given.place}).is_file())
                all.back().name = fs::absolute(given.folder / name).lexically_normal();
    }
    return all;
}

bool has(const Workloads &list, const WorkloadChoice &wanted) {
    return ranges::any_of(list, [&](const WorkloadChoice &workload) {
        return folded_name(workload.name) == folded_name(wanted.name);
    });
}

/// Workloads that the experiment already has select their sweeps, since the sizes of one workload
/// seldom suit another.
void select_workloads(Settings &settings, const Given &given) {
    std::vector<SweepSettings> &sweeps = settings.sweeps;
    const Workloads wanted = workloads(given);
    const bool selects = ranges::all_of(wanted, [&](const WorkloadChoice &one) {
        return ranges::any_of(
            sweeps, [&](const SweepSettings &sweep) { return has(sweep.workloads, one); });
    });
    for (SweepSettings &sweep : sweeps) {
        std::erase_if(sweep.workloads,
                      [&](const WorkloadChoice &one) { return !has(wanted, one); });
        if (!selects) sweep.workloads = wanted;
    }
    std::erase_if(sweeps, [](const SweepSettings &sweep) { return sweep.workloads.empty(); });
}

void select_sweeps(Settings &settings, const Given &given) {
    const auto name_of = [](const SweepSettings &sweep) { return sweep.name.values.at(0); };
    const Strings chosen =
        choose_each(names(given).values, "sweep", mapped(settings.sweeps, name_of));
    std::erase_if(settings.sweeps, [&](const SweepSettings &sweep) {
        return !ranges::contains(chosen, name_of(sweep));
    });
}

void read_sources(Settings &settings, const Given &given) {
    for (const std::string &file : given.items)
        settings.source_options.sources.push_back(fs::absolute(given.folder / file));
}

void read_out(Settings &settings, const Given &given) {
    if (text(given).empty()) throw InputError("the folder's name is empty");
    settings.out = text(given);
}

void read_params(SweepSettings &sweep, const Given &given) {
    std::map<std::string, List<std::string>> lists;
    for (const std::string &param : given.items) {
        const std::size_t equals = param.find('=');
        if (equals == std::string::npos) throw InputError(in_quotes(param) + " is not NAME=A,B");
        const std::string name = param.substr(0, equals);
        List<std::string> &list = lists[folded_name(name)];
        list.place = given.place + " " + in_quotes(name);
        list.values.append_range(parse_names(param.substr(equals + 1)));
    }
    for (const auto &[name, list] : lists) sweep.params[name] = list;
}

void read_sample_ms(SweepSettings &sweep, const Given &given) {
    sweep.sample_ms = parse_positive(text(given));
    if (sweep.sample_ms > longest_sample_ms) throw InputError("a sample may last at most an hour");
}

/// Each flag in front of each of its values that is not empty.
Strings flags_for(std::initializer_list<std::pair<const char *, Strings>> settings) {
    Strings words;
    for (const auto &[flag, values] : settings)
        for (const std::string &value : values)
            if (!value.empty()) words.insert(words.end(), {flag, value});
    return words;
}

using From = const Given &;

} // namespace

const std::vector<Key<Settings>> run_keys = {
    {"title", nullptr, [](auto &to, From from) { to.title = text(from); }},
    {"budget", "--budget", [](auto &to, From from) { to.budget_s = parse_seconds(text(from)); }},
    {"timeout", "--timeout", [](auto &to, From from) { to.timeout_s = parse_seconds(text(from)); }},
    {"seed", "--seed", [](auto &to, From from) { to.seed = integer(from, 0, INT64_MAX); }},
    {"sources", "--source", read_sources},
    {"cflags", "--cflags",
     [](auto &to, From from) { to.source_options.cflags = join(from.items, " "); }},
    {"libs", "--libs", [](auto &to, From from) { to.source_options.libs = join(from.items, " "); }},
    {"commands", "--command", [](auto &to, From from) { to.programs.commands = from.items; }},
    {"google_benchmarks", "--google-benchmark",
     [](auto &to, From from) { to.programs.benchmarks = from.items; }},
    {"env", "--env", [](auto &to, From from) { to.programs.environment = from.items; }},
    {"shell", "--shell",
     [](auto &to, From from) { to.programs.shell = from.items.empty() || truth(from); }},
    {"expect", "--expect", [](auto &to, From from) { to.programs.expect = text(from); }},
    {"expect_file", "--expect-file",
     [](auto &to, From from) { to.programs.expect_file = text(from); }},
    {"reported_time", "--reported-time",
     [](auto &to, From from) { to.programs.reported_time = text(from); }},
    {nullptr, "--sweep", select_sweeps},
    {nullptr, "--workload", select_workloads},
    {nullptr, "--peer", [](auto &to, From from) { to.peers = from.items; }},
    {nullptr, "--schedulers", [](auto &to, From) { to.peers_join_sweeps = false; }},
    {nullptr, "--shard", [](auto &to, From from) { to.shard = parse_shard(text(from)); }},
    {nullptr, "--out", read_out},
    {nullptr, "--no-lock", [](auto &to, From) { to.lock_cpus = false; }},
};

const std::vector<Key<SweepSettings>> sweep_keys = {
    {"name", nullptr,
     [](auto &to, From from) { to.name = {{std::string(trim(text(from)))}, from.place}; }},
    {"finding", nullptr,
     [](auto &to, From from) {
         to.finding = finding_names[choose("finding", text(from), finding_names)];
     }},
    {"workloads", nullptr, [](auto &to, From from) { to.workloads = workloads(from); }},
    {"sizes", "--sizes", [](auto &to, From from) { to.sizes = integers(from); }},
    {"thresholds", "--thresholds", [](auto &to, From from) { to.thresholds = integers(from); }},
    {"schedulers", "--schedulers", [](auto &to, From from) { to.schedulers = names(from); }},
    {"threads", "--threads", [](auto &to, From from) { to.threads = integers(from); }},
    {"pin", "--pin", [](auto &to, From from) { to.pins = names(from); }},
    {"params", "--param", read_params},
    {"rounds", "--rounds",
     [](auto &to, From from) { to.rounds = int(integer(from, 1, most_rounds)); }},
    {"confirm_rounds", "--confirm-rounds",
     [](auto &to, From from) { to.confirm_rounds = int(integer(from, 0, most_rounds)); }},
    {"control", nullptr, [](auto &to, From from) { to.controls = names(from); }},
    {"may_starve", nullptr, [](auto &to, From from) { to.may_starve = truth(from); }},
    {"count_forks", nullptr, [](auto &to, From from) { to.count_forks = truth(from); }},
    {"sample_ms", "--sample-ms", read_sample_ms},
};

Strings SourceOptions::as_flags() const {
    return flags_for({{"--source", Strings(std::from_range, sources)},
                      {"--cflags", {cflags}},
                      {"--libs", {libs}}});
}

Strings ProgramOptions::as_flags() const {
    return flags_for({{"--command", commands},
                      {"--google-benchmark", benchmarks},
                      {"--env", environment},
                      {"--expect", {expect}},
                      {"--expect-file", {expect_file}},
                      {"--reported-time", {reported_time}}}) +
           (shell ? Strings{"--shell"} : Strings{});
}

std::vector<fs::path> Settings::workload_files() const {
    std::set<fs::path> files;
    for (const SweepSettings &sweep : sweeps)
        for (const WorkloadChoice &workload : sweep.workloads)
            if (workload.is_file()) files.insert(workload.name);
    return to_vector(files);
}

} // namespace forkwise
