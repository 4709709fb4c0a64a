#include "report/analysis/analysis.hpp"

#include "stats/cells.hpp"

#include <algorithm>

namespace forkwise::report {
namespace {

Result summarise(const Run &run, const Sweep &sweep, const Cell &cell) {
    stats::Series screened = stats::times(cell, Phase::screen);
    const stats::Estimate time = screened.empty()
                                     ? stats::estimate_median(stats::times(cell, Phase::confirm))
                                     : stats::estimate_median(screened);
    return {&sweep,
            &cell,
            stats::status_of(cell),
            time,
            std::move(screened),
            run.oversubscribed(cell.key)};
}

std::optional<double> resolution_of(const Run &run, Phase phase) {
    std::vector<stats::Estimate> controls;
    for (const Sweep &sweep : run.sweeps)
        for (const stats::Estimate &ratio : stats::control_ratios(sweep, phase))
            controls.push_back(ratio);
    return stats::resolution(controls);
}

} // namespace

bool Result::scheduled() const {
    return key().scheduler != serial_scheduler && key().scheduler != serial_recursive_scheduler;
}

stats::Estimate Result::counter(const std::string &name) const {
    return stats::estimate_median(cell->counter(name));
}

Analysis::Analysis(const Run &run)
    : run_(run), screening_resolution_(resolution_of(run, Phase::screen)),
      confirming_resolution_(resolution_of(run, Phase::confirm)) {
    for (const Sweep &sweep : run.sweeps) {
        sweep_starts_.push_back(results_.size());
        for (const Cell &cell : sweep.cells) results_.push_back(summarise(run, sweep, cell));
    }
}

Results Analysis::results(const Sweep &sweep) const {
    const Result *first = results_.data() + sweep_starts_[&sweep - run_.sweeps.data()];
    Results results;
    for (const Result *result = first; result != first + sweep.cells.size(); ++result)
        if (result->key().arm != Arm::control) results.push_back(result);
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
    CellKey key = result.key();
    key.scheduler = scheduler;
    if (scheduler == serial_recursive_scheduler) key.threads = 1;
    return find(sweep, key);
}

std::optional<double> Analysis::resolution(Phase phase) const {
    return phase == Phase::confirm && confirming_resolution_ ? confirming_resolution_
                                                             : screening_resolution_;
}

double Analysis::margin(const Ratio &ratio) const {
    return margin(ratio.confirmed ? Phase::confirm : Phase::screen);
}

Ratio Analysis::judged(const stats::Estimate &ratio, Phase phase) const {
    return {ratio, stats::judge(ratio, margin(phase)), phase == Phase::confirm};
}

Ratio Analysis::ratio(const Result *candidate, const Result *baseline) const {
    if (candidate == nullptr || baseline == nullptr)
        return judged(stats::estimate_ratio({}, {}), Phase::screen);
    return judged(stats::estimate_ratio(candidate->screened, baseline->screened), Phase::screen);
}

stats::Estimate Analysis::speedup(const Result &result) const {
    return ratio(on(serial_scheduler, result), &result);
}

Ratio Analysis::headline(const Result *candidate, const Result *baseline) {
    if (candidate == nullptr || baseline == nullptr) return ratio(candidate, baseline);
    for (const Result *result : {candidate, baseline}) {
        headlines_.insert(result);
        CellKey control = result->key();
        control.arm = Arm::control;
        if (const Result *twin = find(*result->sweep, control)) headlines_.insert(twin);
    }
    const Ratio confirmed = judged(
        stats::time_ratio(*candidate->cell, *baseline->cell, Phase::confirm), Phase::confirm);
    return confirmed.bounded() ? confirmed : ratio(candidate, baseline);
}

bool Analysis::threshold_is_duration(const std::string &workload) const {
    const auto info = run_.workloads.find(workload);
    return info != run_.workloads.end() && info->second.threshold_is_duration();
}

double Analysis::task_ns(const Result &result) const {
    if (threshold_is_duration(result.key().workload))
        return static_cast<double>(result.key().threshold);
    const Result *serial = on(serial_scheduler, result);
    const double work = serial != nullptr ? serial->time.value : stats::median({});
    return work / result.counter("leaves").value;
}

std::vector<std::string> counter_names(const Run &run) {
    std::set<std::string> names;
    for (const Sweep &sweep : run.sweeps)
        for (const Cell &cell : sweep.cells)
            for (const auto &[name, values] : cell.counters) names.insert(name);
    return {names.begin(), names.end()};
}

} // namespace forkwise::report
