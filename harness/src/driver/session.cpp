#include "driver/session.hpp"

#include "driver/progress.hpp"

#include <format>
#include <set>

namespace forkwise {
namespace {

constexpr int most_retakes = 2;
/// Retakes may cost this long, and beyond that this share of all the time so far.
constexpr double free_retakes_s = 1, retake_share = 0.2;

/// Whether its latest sample stayed disturbed. Then the machine is busy for longer than a retake.
bool is_still_disturbed(const Cell &cell) {
    return !cell.samples.empty() && cell.samples.back().disturbed;
}

bool can_run(const Cell &cell) {
    // Nothing follows a sample that is not ok, so it is the last of its phase.
    for (Phase phase : {Phase::screen, Phase::confirm, Phase::count}) {
        auto end = ranges::partition_point(
            cell.samples, [&](const Sample &sample) { return sample.phase <= phase; });
        if (end != cell.samples.begin() && std::prev(end)->status != Status::ok) return false;
    }
    return true;
}

/// The cells that take part in a round, each with the number of rounds that it has after this one.
struct Round {
    std::vector<Slot> slots;
    std::vector<int> later_rounds;
    bool begun = false;
};

Round plan_round(const Stage &stage, int number) {
    Round round;
    for (const Batch &batch : stage.batches) {
        if (number > batch.last_round) continue;
        for (const CellKey &key : std::set(std::from_range, batch.keys)) {
            Cell *cell = batch.sweep->find(key);
            if (cell->has(stage.phase, number)) {
                round.begun = true;
            } else if (can_run(*cell)) {
                round.slots.push_back({batch.sweep, cell});
                round.later_rounds.push_back(batch.last_round - number);
            }
        }
    }
    return round;
}

} // namespace

double guess_sample_s(const Sweep &sweep, const CellKey &key) {
    constexpr double start_s = 0.02, jvm_start_s = 1;
    constexpr double calibration = 1.6; // The first run and the warm-up come on top.
    const bool is_java = key.scheduler.starts_with("java");
    return (is_java ? jvm_start_s : start_s) + calibration * sweep.sample_ms / 1000;
}

Session::Session(Run &run, FolderLock lock, Sampler sampler)
    : run_(run), writer_(std::move(lock), run), sampler_(std::move(sampler)) {
    for (const Cell &cell : run.cells())
        for (const Sample &sample : cell.samples) spent_s_ += sample.elapsed_s;
}

double Session::budget_mark(double share) const {
    return run_.budget_s > 0 ? share * run_.budget_s : HUGE_VAL;
}

void Session::add_new_cells(const Stage &stage) {
    for (const Batch &batch : stage.batches) {
        std::set<CellKey> added;
        for (const CellKey &key : batch.keys)
            if (!batch.sweep->find(key)) added.insert(key);
        if (added.empty()) continue;
        for (const CellKey &key : added) batch.sweep->cells.push_back({key});
        batch.sweep->sort();
        writer_.save_plan();
    }
}

double Session::expected_s(const Slot &slot, Phase phase) const {
    constexpr std::size_t recent = 5;
    double total_s = 0;
    std::size_t count = 0;
    for (const Sample &sample : views::reverse(slot.cell->samples)) {
        if ((sample.phase == Phase::count) != (phase == Phase::count)) continue;
        total_s += sample.elapsed_s / (1 + sample.retakes);
        if (++count == recent) break;
    }
    if (count > 0) return total_s / double(count);
    return guess_sample_s(*slot.sweep, slot.cell->key) *
           (guessed_s_ > 0 ? sampled_s_ / guessed_s_ : 1);
}

Reply Session::ask_until_undisturbed(const Request &request, const Cell &cell, double spare_s) {
    Reply reply = sampler_(request);
    double dropped_s = 0;
    int retakes = 0;
    for (; reply.sample.disturbed && retakes < most_retakes && !is_still_disturbed(cell);
         ++retakes) {
        const double cost_s = dropped_s + reply.sample.elapsed_s;
        if (cost_s > spare_s || retaken_s_ + dropped_s > free_retakes_s + retake_share * spent_s_)
            break;
        dropped_s = cost_s;
        reply = sampler_(request);
    }
    retaken_s_ += dropped_s;
    reply.sample.retakes = retakes;
    reply.sample.elapsed_s += dropped_s;
    return reply;
}

void Session::take_sample(const Slot &slot, Phase phase, int round, double spare_s,
                          Progress &progress) {
    const CellKey &key = slot.cell->key;
    const bool counts = phase == Phase::count;
    Reply reply = ask_until_undisturbed(
        {counts ? "count" : "run", key, run_.seed, slot.sweep->sample_ms, run_.timeout_s},
        *slot.cell, spare_s);
    Sample &sample = reply.sample;
    spent_s_ += sample.elapsed_s;
    if (counts && sample.status == Status::unsupported) return; // It can still be timed.
    if (counts)
        std::erase_if(reply.counters, [](const auto &counter) {
            return counter.first != "forks_written" && counter.first != "tasks_recorded";
        });
    if (!counts && sample.status == Status::ok)
        sampled_s_ += sample.elapsed_s, guessed_s_ += guess_sample_s(*slot.sweep, key);
    sample.phase = phase;
    sample.round = round;
    writer_.record(*slot.sweep, *slot.cell, sample, reply.counters);
    if (sample.status != Status::ok && slot.cell->failure())
        progress.note(
            std::format("{}: {}: {}", to_string(key), to_string(sample.status), sample.message));
}

int Session::measure(const Stage &stage) {
    add_new_cells(stage);
    int last_round = 0;
    for (const Batch &batch : stage.batches) last_round = std::max(last_round, batch.last_round);
    Progress progress(stage.name);
    const double stage_start_s = spent_s();

    for (int number = stage.first_round; number <= last_round; ++number) {
        const Round round = plan_round(stage, number);
        double round_s = 0, later_s = 0;
        for (std::size_t i = 0; i < round.slots.size(); ++i) {
            round_s += expected_s(round.slots[i], stage.phase);
            later_s += expected_s(round.slots[i], stage.phase) * round.later_rounds[i];
        }
        const bool must_run = round.begun || (stage.needs_a_round && number == stage.first_round);
        if (!must_run && spent_s() + round_s > stage.deadline_s) return number - 1;

        std::size_t waiting = round.slots.size();
        for (const Slot &slot : order_round(round.slots, run_.seed, number)) {
            const double rest_s = round_s * double(waiting--) / double(round.slots.size());
            const double left_s =
                std::max(rest_s, std::min(rest_s + later_s, stage.deadline_s - spent_s()));
            if (!stage.name.empty())
                progress.show({number, last_round, spent_s() - stage_start_s, left_s});
            take_sample(slot, stage.phase, number, stage.deadline_s - spent_s() - rest_s, progress);
        }
    }
    return std::max(last_round, stage.first_round - 1);
}

} // namespace forkwise
