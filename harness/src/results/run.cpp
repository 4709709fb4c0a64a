#include "results/run.hpp"

#include "support/text.hpp"

#include <cmath>
#include <set>
#include <utility>

namespace forkwise {
namespace {

const Strings status_names = {"ok",      "wrong",       "crashed",  "timeout",
                              "starved", "unsupported", "misplaced"};
const Strings phase_names = {"screen", "confirm", "count"};

Strings names_in(const Run &run, auto map_of_cell) {
    std::set<std::string> names;
    for (const Cell &cell : run.cells()) names.insert_range(views::keys(map_of_cell(cell)));
    return to_vector(names);
}

} // namespace

const std::string &to_string(Status status) {
    return status_names[std::size_t(status)];
}

const std::string &to_string(Phase phase) {
    return phase_names[std::size_t(phase)];
}

Status parse_status(std::string_view name) {
    return static_cast<Status>(choose("status", name, status_names));
}

Phase parse_phase(std::string_view name) {
    return static_cast<Phase>(choose("phase", name, phase_names));
}

bool taken_before(const Sample &left, const Sample &right) {
    return std::pair(left.phase, left.round) < std::pair(right.phase, right.round);
}

void Cell::add(Sample sample, const Counters &values) {
    for (const auto &value : values) counters.try_emplace(value.first, samples.size(), NAN);
    const auto position = ranges::upper_bound(samples, sample, taken_before) - samples.begin();
    samples.insert(samples.begin() + position, std::move(sample));
    for (auto &[name, column] : counters)
        column.insert(column.begin() + position, value_or(values, name, NAN));
}

bool Cell::has(Phase phase, int round) const {
    return ranges::binary_search(samples, std::pair(phase, round), {},
                                 [](const Sample &one) { return std::pair(one.phase, one.round); });
}

std::vector<double> Cell::counter(const std::string &name) const {
    std::vector<double> values = value_or(counters, name);
    std::erase_if(values, [](double value) { return std::isnan(value); });
    return values;
}

const Sample *Cell::first_trouble() const {
    const auto found =
        ranges::find_if(samples, [](const Sample &one) { return one.status != Status::ok; });
    return found == samples.end() ? nullptr : &*found;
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
    return !ranges::all_of(samples, &Sample::verified);
}

bool Cell::disturbed() const {
    std::size_t timed = 0, disturbed = 0;
    for (const Sample &sample : samples) timed += sample.wall_ns > 0, disturbed += sample.disturbed;
    return disturbed > 0 && 3 * disturbed >= timed;
}

const Cell *Sweep::find(const CellKey &key) const {
    const auto found = ranges::lower_bound(cells, key, {}, &Cell::key);
    return found != cells.end() && found->key == key ? &*found : nullptr;
}

Cell *Sweep::find(const CellKey &key) {
    return const_cast<Cell *>(std::as_const(*this).find(key));
}

const Cell *Sweep::serial_for(const CellKey &key) const {
    const Cell *same_work = find(serial_reference(key).with(&CellKey::threshold, key.threshold));
    return same_work ? same_work : find(serial_reference(key));
}

WorkloadInfo::Kind WorkloadInfo::kind() const {
    if (ranges::contains(arguments, "--google-benchmark")) return Kind::google_benchmark;
    if (ranges::contains(arguments, "--command")) return Kind::command;
    return digest.empty() ? Kind::built_in : Kind::file;
}

std::vector<int> Run::missing_shards() const {
    std::vector<int> absent;
    for (int shard = 1; shard <= shard_count; ++shard)
        if (ranges::find(shards, shard) == shards.end()) absent.push_back(shard);
    return absent;
}

bool Run::sides_are_same() const {
    const std::string base = value_or(sides, "base").digest;
    return !base.empty() && base == value_or(sides, "head").digest;
}

Strings Run::param_names() const {
    return names_in(*this, [](const Cell &cell) -> auto & { return cell.key.params; });
}

Strings Run::counter_names() const {
    return names_in(*this, [](const Cell &cell) -> auto & { return cell.counters; });
}

} // namespace forkwise
