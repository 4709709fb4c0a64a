// What is known about each cell of a run, and about any two of them.
#pragma once

#include "results/run.hpp"
#include "stats/stats.hpp"

#include <set>
#include <tuple>

namespace forkwise {

/// What `compare` or `tune` comes to.
enum class Outcome { passed, failed, regression, too_noisy };

/// The cell's wall times in one phase. Empty unless every sample of the cell ended ok: the times of
/// a cell that was wrong once are not worth having.
stats::Series times_of(const Cell &cell, Phase phase);

struct Result {
    const Sweep *sweep;
    const Cell *cell;
    Status status;                 ///< Ok also if it never ran.
    stats::Series screened, fresh; ///< Kept because a large run takes many ratios of each cell.
    stats::Estimate time;          ///< Unknown unless it ran and is ok.
    bool oversubscribed, unverified, disturbed;

    const CellKey &key() const { return cell->key; }
    /// Its sweep's name, up to any slash. Sweeps with one topic are reported together.
    std::string topic() const { return sweep->name.substr(0, sweep->name.find('/')); }
    /// Whether it runs on a task runtime, and is not one of the serial references.
    bool scheduled() const { return !is_serial(key().scheduler); }
    /// Whether a finding may rest on it.
    bool decisive() const { return time.known() && !oversubscribed && !unverified && !disturbed; }
    stats::Estimate counter(const std::string &name) const {
        return stats::estimate_median(cell->counter(name));
    }
};
using Results = std::vector<const Result *>;

/// One cell's time over another's. A default one is unknown.
struct Ratio : stats::Estimate {
    const Result *candidate = nullptr, *baseline = nullptr;
    bool confirmed = false; ///< From fresh rounds, which played no part in choosing the two cells.
    double margin = stats::minimum_margin;
    stats::Verdict verdict = stats::Verdict::inconclusive;

    /// The median is no more than the least margin above 1, whatever the noise.
    bool is_close() const { return value <= 1 + stats::minimum_margin; }
    /// The candidate is shown to tie, or to be faster.
    bool keeps_up() const {
        return verdict == stats::Verdict::equivalent || verdict == stats::Verdict::faster;
    }
};

/// Wherever a function takes a Result by pointer, null stands for a cell that the plan lacks.
class Analysis {
public:
    /// Without the fresh rounds, it is the analysis that chose the cells for them.
    explicit Analysis(const Run &run, bool with_fresh_rounds = true);

    const Run &run() const { return run_; }

    /// In key order, without the control arms.
    Results results(const Sweep &sweep) const;
    /// Of every sweep, with the control arms.
    const std::vector<Result> &results() const { return results_; }
    Results all() const {
        return mapped(results_, [](const Result &one) { return &one; });
    }

    const Result *find(const Sweep &sweep, const CellKey &key) const;
    /// The same case on another scheduler, which may be one of the serial references.
    const Result *on(const std::string &scheduler, const Result &result) const;

    /// The one figure for two cells, wherever it is shown: from fresh rounds if they have enough.
    Ratio ratio(const Result *candidate, const Result *baseline) const;
    /// The ratio to choose cells by, so that fresh rounds test a choice and do not make it. Only a
    /// search has no screening rounds in common, and chooses among its finalists on the fresh ones.
    Ratio first_look(const Result *candidate, const Result *baseline) const;
    /// The plain serial code's time over this cell's.
    Ratio speedup(const Result &result) const;

    /// What the control arms of the cell's sweep, workload and thread count failed to rule out.
    std::optional<double> noise(const Result &like, Phase phase) const;

    WorkloadInfo info(const Result &result) const {
        return value_or(run_.workloads, result.key().workload);
    }
    /// The useful work in one task, in nanoseconds; NaN if the run does not tell.
    double task_ns(const Result &result) const;

private:
    using Likeness = std::tuple<const Sweep *, std::string, int, Phase>;

    const Result *result_of(const Sweep &sweep, const Cell *cell) const;
    Ratio ratio_in(Phase phase, const Result *candidate, const Result *baseline) const;

    const Run &run_;
    std::vector<Result> results_;
    std::vector<std::size_t> sweep_starts_; ///< Where each sweep begins in results_.
    std::map<Likeness, std::optional<double>> noise_;
};

} // namespace forkwise
