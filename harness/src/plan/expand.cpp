#include "plan/expand.hpp"

#include "support/text.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <set>

namespace forkwise {
namespace {

using Names = std::vector<std::string>;
using Integers = std::vector<std::int64_t>;
using ParamSet = std::map<std::string, std::string>;

template <typename Item>
Names names_of(const std::vector<Item> &items) {
    Names names;
    names.reserve(items.size());
    for (const Item &item : items) names.push_back(item.name);
    return names;
}

Names choose_each(const List<std::string> &list, std::string_view kind, const Names &choices) {
    Names chosen;
    for (const std::string &name : list.values) {
        const std::string &choice =
            choices[at_place(list.place, [&] { return choose(kind, name, choices); })];
        if (std::count(chosen.begin(), chosen.end(), choice) == 0) chosen.push_back(choice);
    }
    return chosen;
}

/// The list's values, which must lie in the range, or else the range's usual one.
Integers within(const List<std::int64_t> &list, IntegerRange range, const std::string &owner = "") {
    at_place(owner.empty() ? list.place : list.place + " for " + owner, [&] {
        for (std::int64_t value : list.values) require_within(value, range.least, range.most);
    });
    return list.values.empty() ? Integers{range.usual} : list.values;
}

/// Text that is a range of integers, such as 1..8:x2, stands for those.
Names parse_values(Parameter::Kind kind, const Names &items, Cpus cpus) {
    Names values;
    for (const std::string &item : items) {
        double number = 0;
        const char *end = item.data() + item.size();
        const auto parsed = std::from_chars(item.data(), end, number);
        std::error_code no_file;
        if (kind == Parameter::Kind::file && !fs::exists(item, no_file))
            throw InputError("there is no file " + in_quotes(item));
        if (kind != Parameter::Kind::file && std::isdigit(static_cast<unsigned char>(item[0])) &&
            item.find("..") != std::string::npos && item.find('/') == std::string::npos) {
            for (std::int64_t value : parse_integers(item, cpus))
                values.push_back(std::to_string(value));
        } else if (kind != Parameter::Kind::real ||
                   (parsed.ec == std::errc() && parsed.ptr == end && std::isfinite(number))) {
            values.push_back(item);
        } else {
            throw InputError(in_quotes(item) + " is not a number");
        }
    }
    return values;
}

void require_cells_within_limit(double cells) {
    if (cells > most_cells)
        throw InputError(fmt::format("the plan has more than the limit of {} cells; shorten a list "
                                     "or split the experiment",
                                     most_cells));
}

/// What the workloads that a setting reaches have to offer. One that is set for all sweeps needs to
/// suit only one of them.
struct Offers {
    std::map<std::pair<std::string, std::string>, std::set<std::string>>
        params;                             ///< By place, name.
    std::map<std::string, bool> thresholds; ///< By place.
};

class SweepExpander {
public:
    SweepExpander(const SweepSettings &settings, const Catalog &catalog, Cpus cpus, Offers &offers)
        : settings_(settings), catalog_(catalog), cpus_(cpus), offers_(offers) {}

    Sweep expand() {
        Sweep sweep;
        sweep.name = settings_.name.values.at(0);
        sweep.finding = settings_.finding;
        sweep.rounds = settings_.rounds;
        sweep.confirm_rounds = settings_.confirm_rounds;
        sweep.count_forks = settings_.count_forks;
        sweep.sample_ms = settings_.sample_ms;
        if (settings_.workloads.empty())
            throw InputError(settings_.name.place + ": the sweep has no workloads; choose from " +
                             join(names_of(catalog_.workloads)));

        std::vector<const Workload *> workloads;
        for (const WorkloadChoice &choice : settings_.workloads)
            workloads.push_back(&resolve(choice));
        for (const Workload *workload : std::set(workloads.begin(), workloads.end()))
            add(*workload);
        add_controls();
        for (const CellKey &key : keys_) sweep.cells.push_back({key, settings_.may_starve});
        return sweep;
    }

private:
    Names schedulers(const List<std::string> &list) const {
        Names all = catalog_.own_schedulers;
        all.insert(all.end(), catalog_.peer_schedulers.begin(), catalog_.peer_schedulers.end());
        return choose_each(list, "scheduler", all);
    }

    const Workload &resolve(const WorkloadChoice &choice) const {
        for (const Workload &workload : catalog_.workloads)
            if (choice.is_file() && workload.file == choice.name) return workload;
        return at_place(choice.place, [&] { return std::cref(catalog_.workload(choice.name)); });
    }

    /// A workload's own parameter hides a common one of the same name.
    std::vector<Parameter> parameters_of(const Workload &workload) const {
        std::vector<Parameter> all = workload.parameters;
        all.insert(all.end(), catalog_.common_parameters.begin(), catalog_.common_parameters.end());
        return all;
    }

    void note_offers(const Workload &workload) const {
        for (const auto &[name, list] : settings_.params) {
            std::set<std::string> &offered = offers_.params[{list.place, name}];
            for (const Parameter &parameter : parameters_of(workload))
                offered.insert(parameter.name);
        }
        if (!settings_.thresholds.values.empty())
            offers_.thresholds[settings_.thresholds.place] |= workload.has_threshold();
    }

    Names values_of(const Parameter &parameter, const List<std::string> &list) const {
        if (!parameter.choices.empty()) return choose_each(list, parameter.name, parameter.choices);
        if (parameter.kind != Parameter::Kind::integer)
            return at_place(list.place,
                            [&] { return parse_values(parameter.kind, list.values, cpus_); });
        const Integers numbers =
            at_place(list.place, [&] { return parse_integers(join(list.values), cpus_); });
        Names values;
        for (std::int64_t value : within({numbers, list.place}, parameter.range))
            values.push_back(std::to_string(value));
        return values;
    }

    std::vector<ParamSet> param_sets(const Workload &workload) const {
        std::vector<ParamSet> sets = {{}};
        for (const Parameter &parameter : parameters_of(workload)) {
            auto list = settings_.params.find(folded_name(parameter.name));
            if (list == settings_.params.end() || sets[0].count(parameter.name)) continue;
            const Names values = values_of(parameter, list->second);
            require_cells_within_limit(double(sets.size() * values.size()));
            std::vector<ParamSet> wider;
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
        multiply(jobs, choose_each(settings_.pins, "pin", {"compact", "spread", "none"}),
                 &CellKey::pin);
        const Integers thresholds =
            workload.has_threshold()
                ? within(settings_.thresholds, workload.threshold, workload.name)
                : Integers{0};
        const Integers threads = settings_.threads.values.empty()
                                     ? parse_integers("1..cores:x2", cpus_)
                                     : within(settings_.threads, {1, 1, most_threads});

        for (const std::string &scheduler : settings_.schedulers.values.empty()
                                                ? usual_schedulers(catalog_)
                                                : schedulers(settings_.schedulers)) {
            std::vector<CellKey> keys = jobs;
            multiply(keys, Names{scheduler}, &CellKey::scheduler);
            if (scheduler != serial_scheduler || workload.threshold_is_work)
                multiply(keys, thresholds, &CellKey::threshold);
            if (!is_serial(scheduler)) multiply(keys, threads, &CellKey::threads);
            keys_.insert(keys.begin(), keys.end());
        }
    }

    void add_controls() {
        const Names repeated = schedulers(settings_.controls);
        for (CellKey key : std::set(keys_)) {
            key.arm = Arm::control;
            if (std::count(repeated.begin(), repeated.end(), key.scheduler)) keys_.insert(key);
        }
    }

    const SweepSettings &settings_;
    const Catalog &catalog_;
    Cpus cpus_;
    Offers &offers_;
    std::set<CellKey> keys_;
};

} // namespace

const Workload &Catalog::workload(const std::string &name) const {
    return workloads[choose("workload", name, names_of(workloads))];
}

Names usual_schedulers(const Catalog &catalog) {
    Names usual = catalog.own_schedulers;
    usual.erase(std::remove(usual.begin(), usual.end(), serial_recursive_scheduler), usual.end());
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
            throw InputError(fmt::format("the plan has more than the limit of {} samples; ask for "
                                         "fewer rounds or cells",
                                         most_samples));
    }
    for (const auto &[place, is_used] : offers.thresholds)
        if (!is_used) throw InputError(place + ": none of the workloads has a threshold");
    for (const auto &offer : offers.params)
        at_place(offer.first.first, [&] {
            choose("parameter", offer.first.second, {offer.second.begin(), offer.second.end()});
        });
    return sweeps;
}

void remove_cells(std::vector<Sweep> &sweeps, const std::function<bool(const Cell &)> &condition) {
    for (Sweep &sweep : sweeps)
        sweep.cells.erase(std::remove_if(sweep.cells.begin(), sweep.cells.end(), condition),
                          sweep.cells.end());
    auto is_empty = [](const Sweep &sweep) { return sweep.cells.empty(); };
    sweeps.erase(std::remove_if(sweeps.begin(), sweeps.end(), is_empty), sweeps.end());
}

void keep_shard(std::vector<Sweep> &sweeps, Shard shard) {
    std::set<const Cell *> elsewhere;
    int block = -1;
    for (const Sweep &sweep : sweeps) {
        const CellKey *previous = nullptr;
        for (const Cell &cell : sweep.cells) {
            if (!previous || !same_job(*previous, cell.key)) ++block;
            if (block % shard.count != shard.index - 1) elsewhere.insert(&cell);
            previous = &cell.key;
        }
    }
    remove_cells(sweeps, [&](const Cell &cell) { return elsewhere.count(&cell) != 0; });
}

} // namespace forkwise
