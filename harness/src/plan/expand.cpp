#include "plan/expand.hpp"

#include "support/text.hpp"

#include <format>
#include <set>

namespace forkwise {
namespace {

using Integers = std::vector<std::int64_t>;
using ParamSet = std::map<std::string, std::string>;

Strings chosen(const List<std::string> &list, std::string_view kind, const Strings &choices) {
    return at_place(list.place, [&] { return choose_each(list.values, kind, choices); });
}

/// The list's values, which must lie in the range, or else the range's usual one.
Integers within(const List<std::int64_t> &list, IntegerRange range, const std::string &owner = "") {
    at_place(owner.empty() ? list.place : list.place + " for " + owner, [&] {
        for (std::int64_t value : list.values) require_within(value, range.least, range.most);
    });
    return list.values.empty() ? Integers{range.usual} : list.values;
}

/// Text that is a range of integers, such as 1..8:x2, stands for those.
Strings parse_values(Parameter::Kind kind, const Strings &items, Cpus cpus) {
    Strings values;
    for (const std::string &item : items) {
        std::error_code no_file;
        if (kind == Parameter::Kind::file && !fs::exists(item, no_file))
            throw InputError("there is no file " + in_quotes(item));
        if (kind != Parameter::Kind::file && std::isdigit(static_cast<unsigned char>(item[0])) &&
            item.contains("..") && !item.contains('/')) {
            for (std::int64_t value : parse_integers(item, cpus))
                values.push_back(std::to_string(value));
        } else if (kind != Parameter::Kind::real || parse_number<double>(item)) {
            values.push_back(item);
        } else {
            throw InputError(in_quotes(item) + " is not a number");
        }
    }
    return values;
}

void require_cells_within_limit(double cells) {
    if (cells > most_cells)
        throw InputError(std::format("the plan has more than the limit of {} cells; shorten a list "
                                     "or split the experiment",
                                     most_cells));
}

/// What the workloads that a setting reaches have to offer. One that is set for all sweeps needs to
/// suit only one of them.
struct Offers {
    /// The names of their parameters, by the setting's place and name.
    std::map<std::pair<std::string, std::string>, std::set<std::string>> params;
    /// Whether any has a use for it, by the complaint to make otherwise.
    std::map<std::string, bool> uses;
};

class SweepExpander {
public:
    SweepExpander(const SweepSettings &settings, const Catalog &catalog, Cpus cpus, Offers &offers)
        : settings_(settings), catalog_(catalog), cpus_(cpus), offers_(offers) {}

    Sweep expand() {
        Sweep sweep = {settings_.name.values.at(0),
                       settings_.finding,
                       settings_.rounds,
                       settings_.confirm_rounds,
                       settings_.count_forks,
                       settings_.sample_ms,
                       {}};
        if (settings_.workloads.empty())
            throw InputError(settings_.name.place + ": the sweep has no workloads; choose from " +
                             join(mapped(catalog_.workloads, &Workload::name)));

        std::set<const Workload *> added;
        for (const WorkloadChoice &choice : settings_.workloads)
            if (const Workload &workload = resolve(choice); added.insert(&workload).second)
                add(workload);
        add_controls();
        for (const CellKey &key : keys_) sweep.cells.push_back({key, settings_.may_starve});
        return sweep;
    }

private:
    Strings schedulers(const List<std::string> &list) const {
        return chosen(list, "scheduler", catalog_.own_schedulers + catalog_.peer_schedulers);
    }

    const Workload &resolve(const WorkloadChoice &choice) const {
        for (const Workload &workload : catalog_.workloads)
            if (choice.is_file() && workload.file == choice.name) return workload;
        return at_place(choice.place, [&] { return std::cref(catalog_.workload(choice.name)); });
    }

    /// A workload's own parameter hides a common one of the same name.
    std::vector<Parameter> parameters_of(const Workload &workload) const {
        return workload.parameters + catalog_.common_parameters;
    }

    void note_offers(const Workload &workload) const {
        for (const auto &[name, list] : settings_.params)
            offers_.params[{list.place, name}].insert_range(
                mapped(parameters_of(workload), &Parameter::name));
        if (!settings_.thresholds.values.empty())
            offers_.uses[settings_.thresholds.place + ": none of the workloads has a threshold"] |=
                workload.info.has_threshold();
    }

    Strings values_of(const Parameter &parameter, const List<std::string> &list) const {
        if (!parameter.choices.empty()) return chosen(list, parameter.name, parameter.choices);
        if (parameter.kind != Parameter::Kind::integer)
            return at_place(list.place,
                            [&] { return parse_values(parameter.kind, list.values, cpus_); });
        const Integers numbers =
            at_place(list.place, [&] { return parse_integers(join(list.values), cpus_); });
        return mapped(within({numbers, list.place}, parameter.range),
                      [](std::int64_t value) { return std::to_string(value); });
    }

    std::vector<ParamSet> param_sets(const Workload &workload) const {
        std::vector<ParamSet> sets = {{}};
        std::set<std::string> seen;
        for (const Parameter &parameter : parameters_of(workload)) {
            const auto given = settings_.params.find(folded_name(parameter.name));
            if (given == settings_.params.end() || !seen.insert(parameter.name).second) continue;
            List<std::string> list = given->second;
            // The word "default" stands for cells that leave the parameter alone.
            const bool leaves_it = parameter.kind == Parameter::Kind::integer &&
                                   !ranges::contains(parameter.choices, "default") &&
                                   std::erase_if(list.values, [](const auto &word) {
                                       return lower_case(word) == "default";
                                   }) > 0;
            const Strings values = list.values.empty() ? Strings() : values_of(parameter, list);
            require_cells_within_limit(double(sets.size() * values.size()));
            std::vector<ParamSet> wider = leaves_it ? sets : std::vector<ParamSet>();
            for (const ParamSet &set : sets)
                for (const std::string &value : values)
                    wider.emplace_back(set)[parameter.name] = value;
            sets = std::move(wider);
        }
        return sets;
    }

    /// Replaces each key by a copy for each value.
    template <typename Value, typename Field>
    void multiply(std::vector<CellKey> &keys, const std::vector<Value> &values,
                  Field CellKey::*field) const {
        require_cells_within_limit(double(keys_.size()) +
                                   double(keys.size()) * double(values.size()));
        std::vector<CellKey> product;
        for (const CellKey &key : keys)
            for (const Value &value : values) product.emplace_back(key).*field = Field(value);
        keys = std::move(product);
    }

    void add(const Workload &workload) {
        note_offers(workload);
        std::vector<CellKey> jobs(1);
        jobs[0].workload = workload.name;
        multiply(jobs, within(settings_.sizes, workload.size, workload.name), &CellKey::size);
        multiply(jobs, param_sets(workload), &CellKey::params);
        multiply(jobs, chosen(settings_.pins, "pin", {"compact", "spread", "none"}), &CellKey::pin);
        const Integers thresholds =
            workload.info.has_threshold()
                ? within(settings_.thresholds, workload.threshold, workload.name)
                : Integers{0};
        const Integers threads = settings_.threads.values.empty()
                                     ? parse_integers("1..cores:x2", cpus_)
                                     : within(settings_.threads, {1, 1, most_threads});

        for (const std::string &scheduler : settings_.schedulers.values.empty()
                                                ? usual_schedulers(catalog_)
                                                : schedulers(settings_.schedulers)) {
            std::vector<CellKey> keys = jobs;
            multiply(keys, Strings{scheduler}, &CellKey::scheduler);
            if (scheduler != serial_scheduler || workload.info.threshold_is_duration())
                multiply(keys, thresholds, &CellKey::threshold);
            if (!is_serial(scheduler)) multiply(keys, threads, &CellKey::threads);
            keys_.insert(keys.begin(), keys.end());
        }
    }

    void add_controls() {
        Strings repeated = schedulers(settings_.controls);
        if (repeated.empty()) return;
        const auto is_repeated = [&](const CellKey &key) {
            return ranges::contains(repeated, key.scheduler);
        };
        // Whoever replaces an experiment's schedulers still needs its noise measured.
        if (settings_.schedulers.place == "--schedulers" && ranges::none_of(keys_, is_repeated))
            repeated = {schedulers(settings_.schedulers).back()};
        const auto originals = to_vector(keys_ | views::filter(is_repeated));
        offers_.uses[std::format("{}: {} is not among the schedulers", settings_.controls.place,
                                 join(settings_.controls.values))] |= !originals.empty();
        for (const CellKey &key : originals) keys_.insert(key.with(Arm::control));
    }

    const SweepSettings &settings_;
    const Catalog &catalog_;
    Cpus cpus_;
    Offers &offers_;
    std::set<CellKey> keys_;
};

} // namespace

const Workload &Catalog::workload(const std::string &name) const {
    return workloads[choose("workload", name, mapped(workloads, &Workload::name))];
}

Strings usual_schedulers(const Catalog &catalog) {
    Strings usual = catalog.own_schedulers;
    std::erase(usual, serial_recursive_scheduler);
    return usual;
}

std::vector<Sweep> expand(const Settings &settings, const Catalog &catalog) {
    std::vector<Sweep> sweeps;
    Offers offers;
    std::size_t cells = 0, samples = 0;
    for (const SweepSettings &asked : settings.sweeps) {
        const Sweep &sweep =
            sweeps.emplace_back(SweepExpander(asked, catalog, settings.cpus, offers).expand());
        require_cells_within_limit(double(cells += sweep.cells.size()));
        samples += sweep.cells.size() * (sweep.rounds + sweep.confirm_rounds);
        if (samples > most_samples)
            throw InputError(std::format("the plan has more than the limit of {} samples; ask for "
                                         "fewer rounds or cells",
                                         most_samples));
    }
    for (const auto &[complaint, is_used] : offers.uses)
        if (!is_used) throw InputError(complaint);
    for (const auto &[setting, offered] : offers.params)
        at_place(setting.first, [&] { choose("parameter", setting.second, to_vector(offered)); });
    return sweeps;
}

void remove_cells(std::vector<Sweep> &sweeps, const std::function<bool(const Cell &)> &condition) {
    for (Sweep &sweep : sweeps) std::erase_if(sweep.cells, condition);
    std::erase_if(sweeps, [](const Sweep &sweep) { return sweep.cells.empty(); });
}

void keep_shard(std::vector<Sweep> &sweeps, Shard shard) {
    int jobs = 0;
    for (Sweep &sweep : sweeps) {
        std::vector<Cell> kept;
        for (const auto job : sweep.cells | views::chunk_by([](const Cell &a, const Cell &b) {
                                  return same_job(a.key, b.key);
                              }))
            if (jobs++ % shard.count == shard.index - 1) kept.append_range(job);
        sweep.cells = std::move(kept);
    }
    std::erase_if(sweeps, [](const Sweep &sweep) { return sweep.cells.empty(); });
}

} // namespace forkwise
