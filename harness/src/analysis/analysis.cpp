#include "analysis/analysis.hpp"

namespace forkwise {
namespace {

bool is_search(const Run &run) {
    return run.kind == "tune";
}

Result summarise(const Run &run, const Sweep &sweep, const Cell &cell, bool with_fresh_rounds) {
    const stats::Series screened = times_of(cell, Phase::screen);
    const stats::Series fresh =
        with_fresh_rounds ? times_of(cell, Phase::confirm) : stats::Series();
    // Times stand beside each other, so they come from the rounds that the cells have in common.
    const bool is_finalist = !fresh.empty() && (screened.empty() || is_search(run));
    const bool oversubscribed = run.oversubscribed(cell.key);
    return {&sweep,
            &cell,
            cell.status(),
            screened,
            fresh,
            stats::estimate_median(is_finalist ? fresh : screened),
            oversubscribed,
            cell.unverified(),
            cell.disturbed() && !oversubscribed};
}

stats::Estimate paired(Phase phase, const Result *candidate, const Result *baseline) {
    if (candidate == nullptr || baseline == nullptr) return {};
    const auto series = phase == Phase::confirm ? &Result::fresh : &Result::screened;
    return stats::estimate_ratio(candidate->*series, baseline->*series);
}

} // namespace

stats::Series times_of(const Cell &cell, Phase phase) {
    stats::Series series;
    if (cell.first_trouble()) return series;
    series.reserve(cell.samples.size());
    for (const Sample &sample : cell.samples)
        if (sample.phase == phase) series.push_back({sample.round, sample.wall_ns});
    return series;
}

Analysis::Analysis(const Run &run, bool with_fresh_rounds) : run_(run) {
    for (const Sweep &sweep : run.sweeps) {
        sweep_starts_.push_back(results_.size());
        for (const Cell &cell : sweep.cells)
            results_.push_back(summarise(run, sweep, cell, with_fresh_rounds));
    }
    std::map<Likeness, std::vector<stats::Estimate>> controls;
    for (const Result &control : results_) {
        if (control.key().arm != Arm::control) continue;
        const CellKey key = control.key().with(run.kind == "compare" ? Arm::base : Arm::none);
        for (const Phase phase : {Phase::screen, Phase::confirm})
            controls[{control.sweep, key.workload, key.threads, phase}].push_back(
                paired(phase, &control, find(*control.sweep, key)));
    }
    for (const auto &[likeness, ratios] : controls) noise_[likeness] = stats::resolution(ratios);
}

Results Analysis::results(const Sweep &sweep) const {
    Results results;
    for (const Cell &cell : sweep.cells)
        if (cell.key.arm != Arm::control) results.push_back(result_of(sweep, &cell));
    return results;
}

const Result *Analysis::result_of(const Sweep &sweep, const Cell *cell) const {
    if (cell == nullptr) return nullptr;
    return &results_[sweep_starts_[&sweep - run_.sweeps.data()] + (cell - sweep.cells.data())];
}

const Result *Analysis::find(const Sweep &sweep, const CellKey &key) const {
    return result_of(sweep, sweep.find(key));
}

const Result *Analysis::on(const std::string &scheduler, const Result &result) const {
    const Sweep &sweep = *result.sweep;
    if (scheduler == serial_scheduler) return result_of(sweep, sweep.serial_for(result.key()));
    CellKey key = result.key().with(&CellKey::scheduler, scheduler);
    if (scheduler == serial_recursive_scheduler) key.threads = 1;
    return find(sweep, key);
}

std::optional<double> Analysis::noise(const Result &like, Phase phase) const {
    const auto found = noise_.find({like.sweep, like.key().workload, like.key().threads, phase});
    if (found == noise_.end()) return std::nullopt;
    return found->second || phase == Phase::screen ? found->second : noise(like, Phase::screen);
}

Ratio Analysis::ratio_in(Phase phase, const Result *candidate, const Result *baseline) const {
    Ratio ratio{paired(phase, candidate, baseline), candidate, baseline, phase == Phase::confirm};
    if (!ratio.known()) return ratio;
    ratio.margin = stats::margin_for(std::max(noise(*candidate, phase), noise(*baseline, phase)));
    if (candidate->disturbed || baseline->disturbed) return ratio;
    ratio.verdict = stats::judge(ratio, ratio.margin);
    // Noise widens the margin, but that must not make a tie of cells that look different.
    if (ratio.verdict == stats::Verdict::equivalent &&
        std::max(ratio.value, 1 / ratio.value) > 1 + stats::minimum_margin)
        ratio.verdict = stats::Verdict::inconclusive;
    return ratio;
}

Ratio Analysis::ratio(const Result *candidate, const Result *baseline) const {
    const Ratio fresh = ratio_in(Phase::confirm, candidate, baseline);
    return fresh.bounded() ? fresh : first_look(candidate, baseline);
}

Ratio Analysis::first_look(const Result *candidate, const Result *baseline) const {
    if (is_search(run_))
        if (const Ratio fresh = ratio_in(Phase::confirm, candidate, baseline); fresh.known())
            return fresh;
    return ratio_in(Phase::screen, candidate, baseline);
}

Ratio Analysis::speedup(const Result &result) const {
    return ratio(on(serial_scheduler, result), &result);
}

double Analysis::task_ns(const Result &result) const {
    if (info(result).threshold_is_duration()) return double(result.key().threshold);
    const Result *serial = on(serial_scheduler, result);
    return (serial ? serial->time.value : NAN) / result.counter("leaves").value;
}

} // namespace forkwise
