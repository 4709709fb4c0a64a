// What is known about each cell of a run, and about any two of them.
#pragma once

#include "results/run.hpp"
#include "stats/stats.hpp"

#include <set>
#include <tuple>
#include <vector>

namespace forkwise {

struct Result {
    const Sweep *sweep;
    const Cell *cell;
    Status status;                 ///< Ok also if it never ran.
    stats::Series screened, fresh; ///< Kept because a large run takes many ratios of each cell.
    stats::Estimate time;          ///< Unknown unless it ran and is ok.
    bool oversubscribed, unverified, disturbed;

    [[nodiscard]] const CellKey &key() const { return cell->key; }
    /// Its sweep's name, up to any slash. Sweeps with one topic are reported together.
    [[nodiscard]] std::string topic() const { return sweep->name.substr(0, sweep->name.find('/')); }
    /// Whether it runs on a task runtime, and is not one of the serial references.
    [[nodiscard]] bool scheduled() const { return !is_serial(key().scheduler); }
    /// Whether a finding may rest on it.
    [[nodiscard]] bool decisive() const {
        return time.known() && !oversubscribed && !unverified && !disturbed;
    }
    [[nodiscard]] stats::Estimate counter(const std::string &name) const;
};
using Results = std::vector<const Result *>;

/// One cell's time over another's.
struct Ratio : stats::Estimate {
    const Result *candidate = nullptr, *baseline = nullptr;
    bool confirmed = false; ///< From fresh rounds, which played no part in choosing the two cells.
    double margin = stats::minimum_margin;
    stats::Verdict verdict = stats::Verdict::inconclusive;

    /// The median is no more than the least margin above 1, whatever the noise.
    [[nodiscard]] bool is_close() const { return value <= 1 + stats::minimum_margin; }
    /// The candidate is shown to tie, or to be faster.
    [[nodiscard]] bool keeps_up() const {
        return verdict == stats::Verdict::equivalent || verdict == stats::Verdict::faster;
    }
};

/// Wherever a function takes a Result by pointer, null stands for a cell that the plan lacks.
class Analysis {
public:
    /// Without the fresh rounds, it is the analysis that chose the cells for them.
    explicit Analysis(const Run &run, bool with_fresh_rounds = true);

    [[nodiscard]] const Run &run() const { return run_; }

    /// In key order, without the control arms.
    [[nodiscard]] Results results(const Sweep &sweep) const;
    /// Of every sweep, with the control arms.
    [[nodiscard]] const std::vector<Result> &all() const { return results_; }

    [[nodiscard]] const Result *find(const Sweep &sweep, const CellKey &key) const;
    /// The same case on another scheduler, which may be one of the serial references.
    [[nodiscard]] const Result *on(const std::string &scheduler, const Result &result) const;

    /// The one figure for two cells, wherever it is shown: from fresh rounds if they have enough.
    [[nodiscard]] Ratio ratio(const Result *candidate, const Result *baseline) const;
    /// The ratio to choose cells by, so that fresh rounds test a choice and do not make it. Only a
    /// search has no screening rounds in common, and chooses among its finalists on the fresh ones.
    [[nodiscard]] Ratio first_look(const Result *candidate, const Result *baseline) const;
    /// The plain serial code's time over this cell's.
    [[nodiscard]] Ratio speedup(const Result &result) const;

    /// What the control arms of the cell's sweep, workload and thread count failed to rule out.
    [[nodiscard]] std::optional<double> noise(const Result &like, Phase phase) const;

    [[nodiscard]] WorkloadInfo info(const Result &result) const;
    /// The useful work in one task, in nanoseconds; NaN if the run does not tell.
    [[nodiscard]] double task_ns(const Result &result) const;

private:
    using Likeness = std::tuple<const Sweep *, std::string, int, Phase>;

    [[nodiscard]] const Result *result_of(const Sweep &sweep, const Cell *cell) const;
    [[nodiscard]] Ratio ratio_in(Phase phase, const Result *candidate,
                                 const Result *baseline) const;

    const Run &run_;
    std::vector<Result> results_;
    std::vector<std::size_t> sweep_starts_; ///< Where each sweep begins in results_.
    std::map<Likeness, std::optional<double>> noise_;
};

/// The names of the counters that any cell has, sorted.
std::vector<std::string> counter_names(const Run &run);

} // namespace forkwise
