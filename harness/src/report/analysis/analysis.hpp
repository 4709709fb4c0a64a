// What is known about each cell of a run, and about any two of them.
#pragma once

#include "results/run.hpp"
#include "stats/stats.hpp"

#include <set>
#include <vector>

namespace forkwise::report {

struct Result {
    const Sweep *sweep;
    const Cell *cell;
    Status status;          ///< Ok also if it never ran.
    stats::Estimate time;   ///< Unknown unless it ran and is ok.
    stats::Series screened; ///< Kept because a large run takes many ratios of each cell.
    bool oversubscribed;

    [[nodiscard]] const CellKey &key() const { return cell->key; }
    /// Its sweep's name, up to any slash. Sweeps with one topic are reported together.
    [[nodiscard]] std::string topic() const { return sweep->name.substr(0, sweep->name.find('/')); }
    /// Whether it runs on a task runtime, and is not one of the serial references.
    [[nodiscard]] bool scheduled() const;
    /// Whether a finding may rest on it.
    [[nodiscard]] bool decisive() const { return time.known() && !oversubscribed; }
    [[nodiscard]] stats::Estimate counter(const std::string &name) const;
};
using Results = std::vector<const Result *>;

/// One cell's time over another's.
struct Ratio : stats::Estimate {
    stats::Verdict verdict;
    bool confirmed; ///< From fresh rounds, which played no part in choosing the two cells.
};

/// Wherever a function takes a Result by pointer, null stands for a cell that the plan lacks.
class Analysis {
public:
    explicit Analysis(const Run &run);

    [[nodiscard]] const Run &run() const { return run_; }

    /// In key order, without the control arms.
    [[nodiscard]] Results results(const Sweep &sweep) const;
    /// Of every sweep, with the control arms.
    [[nodiscard]] const std::vector<Result> &all() const { return results_; }

    [[nodiscard]] const Result *find(const Sweep &sweep, const CellKey &key) const;
    /// The same case on another scheduler, which may be one of the serial references.
    [[nodiscard]] const Result *on(const std::string &scheduler, const Result &result) const;

    /// What the control arms of the whole run failed to rule out, if it has any.
    [[nodiscard]] std::optional<double> resolution(Phase phase) const;
    [[nodiscard]] double margin(Phase phase) const { return stats::margin_for(resolution(phase)); }
    [[nodiscard]] double margin(const Ratio &ratio) const;

    [[nodiscard]] Ratio ratio(const Result *candidate, const Result *baseline) const;
    /// The plain serial code's time over this cell's.
    [[nodiscard]] stats::Estimate speedup(const Result &result) const;

    /// A ratio that a finding states: from the confirming rounds, if there are enough of them. The
    /// caller must choose the cells from screening data alone, so that the choice is the same
    /// before and after those rounds.
    Ratio headline(const Result *candidate, const Result *baseline);
    /// The cells that headline() was given, and their control arms.
    [[nodiscard]] const std::set<const Result *> &headline_cells() const { return headlines_; }

    /// Whether the workload's threshold is how long each task lasts, and so sets the amount of
    /// work.
    [[nodiscard]] bool threshold_is_duration(const std::string &workload) const;
    /// The useful work in one task, in nanoseconds; NaN if the run does not tell.
    [[nodiscard]] double task_ns(const Result &result) const;

private:
    [[nodiscard]] const Result *result_of(const Sweep &sweep, const Cell *cell) const;
    [[nodiscard]] Ratio judged(const stats::Estimate &ratio, Phase phase) const;

    const Run &run_;
    std::vector<Result> results_;
    std::vector<std::size_t> sweep_starts_; ///< Where each sweep begins in results_.
    std::optional<double> screening_resolution_;
    std::optional<double> confirming_resolution_;
    std::set<const Result *> headlines_;
};

/// The names of the counters that any cell has, sorted.
std::vector<std::string> counter_names(const Run &run);

} // namespace forkwise::report
