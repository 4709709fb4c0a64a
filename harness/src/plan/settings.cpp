#include "plan/settings.hpp"

#include "support/text.hpp"

#include <algorithm>
#include <functional>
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

template <typename Item, typename Predicate>
void keep_if(std::vector<Item> &items, Predicate keep) {
    items.erase(std::remove_if(items.begin(), items.end(), std::not_fn(keep)), items.end());
}

bool has(const Workloads &list, const WorkloadChoice &wanted) {
    return std::any_of(list.begin(), list.end(), [&](const WorkloadChoice &workload) {
        return folded_name(workload.name) == folded_name(wanted.name);
    });
}

/// Workloads that the experiment already has select their sweeps, since the sizes of one workload
/// seldom suit another.
void select_workloads(Settings &settings, const Given &given) {
    std::vector<SweepSettings> &sweeps = settings.sweeps;
    const Workloads wanted = workloads(given);
    const bool selects = std::all_of(wanted.begin(), wanted.end(), [&](const WorkloadChoice &one) {
        return std::any_of(sweeps.begin(), sweeps.end(),
                           [&](const SweepSettings &sweep) { return has(sweep.workloads, one); });
    });
    for (SweepSettings &sweep : sweeps) {
        keep_if(sweep.workloads, [&](const WorkloadChoice &one) { return has(wanted, one); });
        if (!selects) sweep.workloads = wanted;
    }
    keep_if(sweeps, [](const SweepSettings &sweep) { return !sweep.workloads.empty(); });
}

void select_sweeps(Settings &settings, const Given &given) {
    std::vector<std::string> all;
    all.reserve(settings.sweeps.size());
    for (const SweepSettings &sweep : settings.sweeps) all.push_back(sweep.name.values.at(0));
    std::set<std::string> chosen;
    for (const std::string &one : names(given).values)
        chosen.insert(all[choose("sweep", one, all)]);
    keep_if(settings.sweeps,
            [&](const SweepSettings &sweep) { return chosen.count(sweep.name.values[0]); });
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
    std::map<std::string, std::string> lists;
    for (const std::string &param : given.items) {
        const std::size_t equals = param.find('=');
        if (equals == std::string::npos) throw InputError(in_quotes(param) + " is not NAME=A,B");
        lists[folded_name(param.substr(0, equals))] += "," + param.substr(equals + 1);
    }
    for (const auto &[name, list] : lists)
        sweep.params[name] = {parse_names(list), given.place + " " + in_quotes(name)};
}

void read_sample_ms(SweepSettings &sweep, const Given &given) {
    sweep.sample_ms = parse_positive(text(given));
    if (sweep.sample_ms > longest_sample_ms) throw InputError("a sample may last at most an hour");
}

} // namespace

const std::vector<Key<Settings>> &run_keys() {
    using To = Settings &;
    using From = const Given &;
    static const std::vector<Key<Settings>> keys = {
        {"title", nullptr, [](To to, From from) { to.title = text(from); }},
        {"budget", "--budget", [](To to, From from) { to.budget_s = parse_seconds(text(from)); }},
        {"timeout", "--timeout",
         [](To to, From from) { to.timeout_s = parse_seconds(text(from)); }},
        {"seed", "--seed", [](To to, From from) { to.seed = integer(from, 0, INT64_MAX); }},
        {"sources", "--source", read_sources},
        {"cflags", "--cflags",
         [](To to, From from) { to.source_options.cflags = join(from.items, " "); }},
        {"libs", "--libs",
         [](To to, From from) { to.source_options.libs = join(from.items, " "); }},
        {"commands", "--command", [](To to, From from) { to.programs.commands = from.items; }},
        {"google_benchmarks", "--google-benchmark",
         [](To to, From from) { to.programs.benchmarks = from.items; }},
        {"env", "--env", [](To to, From from) { to.programs.environment = from.items; }},
        {"shell", "--shell",
         [](To to, From from) { to.programs.shell = from.items.empty() || truth(from); }},
        {"expect", "--expect", [](To to, From from) { to.programs.expect = text(from); }},
        {"expect_file", "--expect-file",
         [](To to, From from) { to.programs.expect_file = text(from); }},
        {"reported_time", "--reported-time",
         [](To to, From from) { to.programs.reported_time = text(from); }},
        {nullptr, "--sweep", select_sweeps},
        {nullptr, "--workload", select_workloads},
        {nullptr, "--peer", [](To to, From from) { to.peers = from.items; }},
        {nullptr, "--schedulers", [](To to, From) { to.peers_join_sweeps = false; }},
        {nullptr, "--shard", [](To to, From from) { to.shard = parse_shard(text(from)); }},
        {nullptr, "--out", read_out},
        {nullptr, "--no-lock", [](To to, From) { to.lock_cpus = false; }},
    };
    return keys;
}

const std::vector<Key<SweepSettings>> &sweep_keys() {
    using To = SweepSettings &;
    using From = const Given &;
    static const std::vector<Key<SweepSettings>> keys = {
        {"name", nullptr,
         [](To to, From from) { to.name = {{std::string(trim(text(from)))}, from.place}; }},
        {"finding", nullptr,
         [](To to, From from) {
             to.finding = finding_names()[choose("finding", text(from), finding_names())];
         }},
        {"workloads", nullptr, [](To to, From from) { to.workloads = workloads(from); }},
        {"sizes", "--sizes", [](To to, From from) { to.sizes = integers(from); }},
        {"thresholds", "--thresholds", [](To to, From from) { to.thresholds = integers(from); }},
        {"schedulers", "--schedulers", [](To to, From from) { to.schedulers = names(from); }},
        {"threads", "--threads", [](To to, From from) { to.threads = integers(from); }},
        {"pin", "--pin", [](To to, From from) { to.pins = names(from); }},
        {"params", "--param", read_params},
        {"rounds", "--rounds",
         [](To to, From from) { to.rounds = int(integer(from, 1, most_rounds)); }},
        {"confirm_rounds", "--confirm-rounds",
         [](To to, From from) { to.confirm_rounds = int(integer(from, 0, most_rounds)); }},
        {"control", nullptr, [](To to, From from) { to.controls = names(from); }},
        {"may_starve", nullptr, [](To to, From from) { to.may_starve = truth(from); }},
        {"count_forks", nullptr, [](To to, From from) { to.count_forks = truth(from); }},
        {"sample_ms", "--sample-ms", read_sample_ms},
    };
    return keys;
}

const std::vector<std::string> &finding_names() {
    static const std::vector<std::string> names = {"executor", "published", "efficiency",
                                                   "starvation", "latency"};
    return names;
}

std::vector<fs::path> Settings::workload_files() const {
    std::set<fs::path> files;
    for (const SweepSettings &sweep : sweeps)
        for (const WorkloadChoice &workload : sweep.workloads)
            if (workload.is_file()) files.insert(workload.name);
    return {files.begin(), files.end()};
}

} // namespace forkwise
