#include "plan/expand.hpp"

#include "support/text.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <set>

namespace forkwise {
namespace {

using Names = std::vector<std::string>;
using Integers = std::vector<std::int64_t>;
using ParamSet = std::map<std::string, std::string>;

constexpr int most_rounds = 1'000'000;
constexpr double longest_sample_ms = 3'600'000;

template <typename Item>
Names names_of(const std::vector<Item> &items) {
    Names names;
    names.reserve(items.size());
    for (const Item &item : items) names.push_back(item.name);
    return names;
}

Names choose_each(const Setting &list, std::string_view kind, const Names &choices) {
    return list.parse([&](const std::string &text) {
        Names chosen;
        for (const std::string &name : parse_names(text)) {
            const std::string &choice = choices[choose(kind, name, choices)];
            if (std::count(chosen.begin(), chosen.end(), choice) == 0) chosen.push_back(choice);
        }
        return chosen;
    });
}

void require_cells_within_limit(double cells) {
    if (cells > most_cells)
        throw InputError(fmt::format("the plan has more than the limit of {} cells; shorten a list "
                                     "or split the experiment",
                                     most_cells));
}

/// For each parameter that is set, by its place and name: those of the workloads that it reaches.
/// One that is set for all sweeps needs to suit only one of them.
using ParamOffers = std::map<std::pair<std::string, std::string>, std::set<std::string>>;

class SweepExpander {
public:
    SweepExpander(const SweepSettings &settings, const Catalog &catalog, ParamOffers &offers)
        : settings_(settings), catalog_(catalog), offers_(offers) {}

    Sweep expand() {
        Sweep sweep;
        sweep.name = trim(setting("name", "sweep-1").text);
        sweep.finding = setting("finding", "").text;
        sweep.rounds = rounds("rounds", "10", 1);
        sweep.confirm_rounds = rounds("confirm_rounds", "0", 0);
        sweep.count_forks = truth("count_forks");
        sweep.sample_ms = setting("sample_ms", "20").parse([](const std::string &text) {
            const double length = parse_positive(text);
            if (length > longest_sample_ms) throw InputError("a sample may last at most an hour");
            return length;
        });
        if (settings_.workloads.empty())
            throw InputError(setting("name", "").place +
                             ": the sweep has no workloads; choose from " +
                             join(names_of(catalog_.workloads)));

        std::vector<const Workload *> workloads;
        for (const WorkloadChoice &choice : settings_.workloads)
            workloads.push_back(&resolve(choice));
        for (const Workload *workload : std::set(workloads.begin(), workloads.end()))
            add(*workload);
        add_controls();
        const bool may_starve = truth("may_starve");
        for (const CellKey &key : keys_) sweep.cells.push_back({key, may_starve});
        return sweep;
    }

private:
    Setting setting(const std::string &key, const std::string &fallback) const {
        return settings_.values.count(key) ? settings_.values.at(key) : Setting{fallback, key};
    }

    int rounds(const std::string &key, const std::string &fallback, int least) const {
        return setting(key, fallback).parse([&](const std::string &text) {
            return int(require_within(parse_integer(text, catalog_.cores), least, most_rounds));
        });
    }

    bool truth(const std::string &key) const {
        return setting(key, "false").parse([](const std::string &text) {
            return choose("value", text, {"false", "true"}) == 1;
        });
    }

    Integers integers(Setting list, IntegerRange range, const std::string &owner) const {
        if (!owner.empty()) list.place += " for " + owner;
        return list.parse([&](const std::string &text) {
            Integers values = parse_integers(text, catalog_.cores);
            for (std::int64_t value : values) require_within(value, range.least, range.most);
            return values;
        });
    }

    Integers axis(const std::string &key, const Workload &workload, IntegerRange range) const {
        if (settings_.values.count(key) == 0) return {range.usual};
        return integers(settings_.values.at(key), range, workload.name);
    }

    Names schedulers(const std::string &key, const std::string &fallback) const {
        Names all = catalog_.own_schedulers;
        all.insert(all.end(), catalog_.peer_schedulers.begin(), catalog_.peer_schedulers.end());
        return choose_each(setting(key, fallback), "scheduler", all);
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

    void offer_params(const Workload &workload) const {
        for (const auto &[name, setting] : settings_.params) {
            std::set<std::string> &offered = offers_[{setting.place, name}];
            for (const Parameter &parameter : parameters_of(workload))
                offered.insert(parameter.name);
        }
    }

    Names values_of(const Parameter &parameter, const Setting &list) const {
        if (!parameter.choices.empty()) return choose_each(list, parameter.name, parameter.choices);
        Names values;
        for (std::int64_t value : integers(list, parameter.range, ""))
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
        offer_params(workload);
        std::vector<CellKey> jobs(1);
        jobs[0].workload = workload.name;
        multiply(jobs, axis("sizes", workload, workload.size), &CellKey::size);
        multiply(jobs, param_sets(workload), &CellKey::params);
        multiply(jobs, choose_each(setting("pin", "compact"), "pin", {"compact", "spread", "none"}),
                 &CellKey::pin);
        const Integers thresholds = workload.has_threshold()
                                        ? axis("thresholds", workload, workload.threshold)
                                        : Integers{0};
        const Integers threads =
            integers(setting("threads", "1..cores:x2"), {1, 1, most_threads}, "");

        for (const std::string &scheduler : schedulers("schedulers", usual_schedulers(catalog_))) {
            std::vector<CellKey> keys = jobs;
            multiply(keys, Names{scheduler}, &CellKey::scheduler);
            if (scheduler != serial_scheduler || workload.threshold_is_work)
                multiply(keys, thresholds, &CellKey::threshold);
            if (!is_serial(scheduler)) multiply(keys, threads, &CellKey::threads);
            keys_.insert(keys.begin(), keys.end());
        }
    }

    void add_controls() {
        if (settings_.values.count("control") == 0) return;
        const Names repeated = schedulers("control", "");
        for (CellKey key : std::set(keys_)) {
            key.arm = Arm::control;
            if (std::count(repeated.begin(), repeated.end(), key.scheduler)) keys_.insert(key);
        }
    }

    const SweepSettings &settings_;
    const Catalog &catalog_;
    ParamOffers &offers_;
    std::set<CellKey> keys_;
};

} // namespace

const Workload &Catalog::workload(const std::string &name) const {
    return workloads[choose("workload", name, names_of(workloads))];
}

std::string usual_schedulers(const Catalog &catalog) {
    Names usual = catalog.own_schedulers;
    usual.erase(std::remove(usual.begin(), usual.end(), serial_recursive_scheduler), usual.end());
    return join(usual);
}

std::vector<Sweep> expand(const Experiment &experiment, const Catalog &catalog) {
    std::vector<Sweep> sweeps;
    ParamOffers offers;
    std::size_t cells = 0, samples = 0;
    for (const SweepSettings &settings : experiment.sweeps) {
        const Sweep &sweep = sweeps.emplace_back(SweepExpander(settings, catalog, offers).expand());
        require_cells_within_limit(double(cells += sweep.cells.size()));
        samples += sweep.cells.size() * (sweep.rounds + sweep.confirm_rounds);
        if (samples > most_samples)
            throw InputError(fmt::format("the plan has more than the limit of {} samples; ask for "
                                         "fewer rounds or cells",
                                         most_samples));
    }
    for (const auto &offer : offers)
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
