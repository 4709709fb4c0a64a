#include "results/run.hpp"

#include "support/text.hpp"

#include <algorithm>
#include <cmath>
#include <set>
#include <utility>

namespace forkwise {
namespace {

const std::vector<std::string> &status_names() {
    static const std::vector<std::string> names = {"ok",      "wrong",       "crashed",  "timeout",
                                                   "starved", "unsupported", "misplaced"};
    return names;
}

const std::vector<std::string> &phase_names() {
    static const std::vector<std::string> names = {"screen", "confirm", "count"};
    return names;
}

} // namespace

const std::string &to_string(Status status) {
    return status_names()[static_cast<std::size_t>(status)];
}

const std::string &to_string(Phase phase) {
    return phase_names()[static_cast<std::size_t>(phase)];
}

Status parse_status(std::string_view name) {
    return static_cast<Status>(choose("status", name, status_names()));
}

Phase parse_phase(std::string_view name) {
    return static_cast<Phase>(choose("phase", name, phase_names()));
}

bool taken_before(const Sample &left, const Sample &right) {
    return std::pair(left.phase, left.round) < std::pair(right.phase, right.round);
}

void Cell::add(Sample sample, const Counters &values) {
    for (const auto &value : values) counters.try_emplace(value.first, samples.size(), NAN);
    const auto position =
        std::upper_bound(samples.begin(), samples.end(), sample, taken_before) - samples.begin();
    samples.insert(samples.begin() + position, std::move(sample));
    for (auto &[name, column] : counters)
        column.insert(column.begin() + position, values.count(name) ? values.at(name) : NAN);
}

bool Cell::has(Phase phase, int round) const {
    Sample wanted;
    wanted.phase = phase;
    wanted.round = round;
    return std::binary_search(samples.begin(), samples.end(), wanted, taken_before);
}

std::vector<double> Cell::counter(const std::string &name) const {
    std::vector<double> values;
    if (auto column = counters.find(name); column != counters.end())
        std::copy_if(column->second.begin(), column->second.end(), std::back_inserter(values),
                     [](double value) { return !std::isnan(value); });
    return values;
}

const Sample *Cell::failure() const {
    for (const Sample &sample : samples) {
        const bool expected = sample.status == Status::ok || sample.status == Status::unsupported ||
                              (sample.status == Status::starved && may_starve);
        if (!expected) return &sample;
    }
    return nullptr;
}

bool Cell::unverified() const {
    return std::any_of(samples.begin(), samples.end(),
                       [](const Sample &sample) { return !sample.verified; });
}

bool Cell::disturbed() const {
    std::size_t timed = 0, disturbed = 0;
    for (const Sample &sample : samples) timed += sample.wall_ns > 0, disturbed += sample.disturbed;
    return disturbed > 0 && 3 * disturbed >= timed;
}

const Cell *Sweep::find(const CellKey &key) const {
    auto before = [](const Cell &cell, const CellKey &wanted) { return cell.key < wanted; };
    auto found = std::lower_bound(cells.begin(), cells.end(), key, before);
    return found != cells.end() && found->key == key ? &*found : nullptr;
}

Cell *Sweep::find(const CellKey &key) {
    return const_cast<Cell *>(std::as_const(*this).find(key));
}

const Cell *Sweep::serial_for(const CellKey &key) const {
    CellKey reference = serial_reference(key);
    reference.threshold = key.threshold;
    const Cell *same_work = find(reference);
    return same_work ? same_work : find(serial_reference(key));
}

void Sweep::sort() {
    std::sort(cells.begin(), cells.end(),
              [](const Cell &left, const Cell &right) { return left.key < right.key; });
}

bool WorkloadInfo::threshold_is_duration() const {
    return split(threshold_unit, ' ')[0] == "ns";
}

std::vector<int> Run::missing_shards() const {
    std::vector<int> absent;
    for (int shard = 1; shard <= shard_count; ++shard)
        if (std::find(shards.begin(), shards.end(), shard) == shards.end()) absent.push_back(shard);
    return absent;
}

bool Run::sides_are_same() const {
    const auto base = sides.find("base"), head = sides.find("head");
    return base != sides.end() && head != sides.end() && !base->second.digest.empty() &&
           base->second.digest == head->second.digest;
}

std::vector<std::string> Run::param_names() const {
    std::set<std::string> names;
    for (const Sweep &sweep : sweeps)
        for (const Cell &cell : sweep.cells)
            for (const auto &param : cell.key.params) names.insert(param.first);
    return {names.begin(), names.end()};
}

} // namespace forkwise
