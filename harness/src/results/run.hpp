#pragma once

#include "results/cell_key.hpp"
#include "results/machine.hpp"
#include "support/files.hpp"
#include "support/timing.hpp"

#include <cmath>
#include <cstdint>
#include <map>

namespace forkwise {

enum class Status { ok, wrong, crashed, timeout, starved, unsupported, misplaced };

/// Every cell is screened. Headlines and suspects are then confirmed on fresh rounds.
/// The count phase is untimed: it only yields the counters forks_written and tasks_recorded.
enum class Phase { screen, confirm, count };

const std::string &to_string(Status status);
const std::string &to_string(Phase phase);
Status parse_status(std::string_view name);
Phase parse_phase(std::string_view name);

using Counters = std::map<std::string, double>;

/// One timing of a cell, by a process of its own. Samples of one sweep with the same phase and
/// round ran side by side.
struct Sample {
    Phase phase = Phase::screen;
    int round = 0; ///< From 1 in each phase.
    Status status = Status::ok;
    double wall_ns = 0; ///< Per operation; positive if the status is ok and the phase is timed.
    double cpu_ns = 0;
    std::int64_t iterations = 0;
    double elapsed_s = 0; ///< The life of the process, which is what a budget pays for.
    std::string placement;
    std::string message;
    bool verified = true;   ///< False if the workload has nothing to check its result against.
    double waited_ns = NAN; ///< Per operation, over all threads: runnable, but without a CPU.
    bool disturbed = false; ///< Other processes took enough of its CPUs to change its time.
    int retakes = 0;        ///< Disturbed takes that were dropped; elapsed_s includes them.
};

/// The range of a time that is not 0: a femtosecond to three years. Outside it lies only damage.
inline constexpr double shortest_ns = 1e-6, longest_ns = 1e17;

/// Orders by phase, then round.
bool taken_before(const Sample &left, const Sample &right);

struct Cell {
    CellKey key;
    bool may_starve = false;          ///< Starving is the expected outcome, not a failure.
    std::vector<Sample> samples = {}; ///< By phase, then round. Empty if the cell never ran.
    /// A value for each sample, NaN where that sample has none.
    std::map<std::string, std::vector<double>> counters = {};

    void add(Sample sample, const Counters &values = {});
    bool has(Phase phase, int round) const;
    /// The counter's values without the gaps.
    std::vector<double> counter(const std::string &name) const;
    /// The first sample that did not end ok, or null.
    const Sample *first_trouble() const;
    Status status() const { return first_trouble() ? first_trouble()->status : Status::ok; }
    /// The first sample that is wrong, crashed, timed out, misplaced or starved unexpectedly.
    const Sample *failure() const;
    /// Whether nothing checked its results. Such a cell is labelled, and never recommended.
    bool unverified() const;
    /// Whether a third or more of its timed samples are disturbed, which can move their median.
    bool disturbed() const;
};

/// A cross product of axes. The same key may occur in several sweeps, with samples of its own.
struct Sweep {
    std::string name;
    std::string finding; ///< Which part of the report it feeds; may be empty.
    int rounds = 0;      ///< As planned: a budget or Ctrl-C can leave fewer.
    int confirm_rounds = 0;
    bool count_forks = false;
    double sample_ms = 20;
    std::vector<Cell> cells; ///< Sorted by key.

    std::vector<CellKey> keys() const { return mapped(cells, &Cell::key); }

    const Cell *find(const CellKey &key) const;
    Cell *find(const CellKey &key);
    /// The `serial` cell that this cell's speed-up is measured against, or null.
    const Cell *serial_for(const CellKey &key) const;
    /// Restores the order after cells were added.
    void sort() { ranges::sort(cells, {}, &Cell::key); }
};

/// What served a scheduler name.
struct SchedulerInfo {
    std::string version, compiler, flags;
    std::string peer; ///< The value of --peer that added it, if one did.
};

struct WorkloadInfo {
    enum class Kind { built_in, file, command, google_benchmark };
    std::string summary, size_unit, threshold_unit;
    /// The flags of `forkwise run` that select it: {"--workload", "sum"}, or a file and its flags.
    Strings arguments;
    std::string digest;                    ///< Of the code compiled from a user's file.
    std::string compiler = {}, flags = {}; ///< What compiled a user's file.

    Kind kind() const;
    /// Whether it is a command or a Google Benchmark, which knows nothing of forkwise.
    bool is_program() const { return kind() >= Kind::command; }
    bool has_threshold() const { return !threshold_unit.empty(); }
    /// The threshold is how long a task lasts, so it is part of the job and no setting.
    bool threshold_is_duration() const { return is_duration(threshold_unit); }
};

/// The base or the head of a comparison.
struct Side {
    std::string label;
    std::string commit = {}; ///< If it is a git ref.
    std::string digest = {}; ///< Of all the code that it runs.
};

/// A plan and the samples taken for it: all that a run's folder holds.
struct Run {
    fs::path folder;
    std::string kind = "run"; ///< The subcommand that made it: run, tune or compare.
    std::string experiment;
    std::string title;
    Strings command;             ///< The words after `forkwise`.
    std::string directory;       ///< Where the command was typed, if it names source files.
    std::string started;         ///< ISO 8601, UTC.
    std::string version, commit; ///< Of forkwise itself.
    std::uint64_t seed = 0;
    double budget_s = 0; ///< 0 for none.
    double timeout_s = 0;
    std::string plan_id; ///< The same in every shard of one plan.
    int shard_count = 1;
    std::vector<int> shards = {1}; ///< Which of them these are, from 1.
    Machine machine;
    std::map<std::string, SchedulerInfo> schedulers;
    std::map<std::string, std::string> missing; ///< Schedulers asked for but absent, and why.
    std::map<std::string, WorkloadInfo> workloads;
    std::vector<Sweep> sweeps;
    std::string user_commit;           ///< Of the repository that the command was typed in.
    std::map<std::string, Side> sides; ///< Of a comparison: "base" and "head".
    Strings notes;                     ///< What a reader must know about the code that ran.
    /// The columns of samples.csv that 0.1.0 lacked. In its runs these names are users' counters.
    Strings added_columns;

    /// Of every sweep.
    auto cells() const { return sweeps | views::transform(&Sweep::cells) | views::join; }
    /// The shards of the plan that this run lacks, from 1.
    std::vector<int> missing_shards() const;
    /// Whether this is a comparison whose two sides ran the very same code.
    bool sides_are_same() const;
    /// The names of the parameters that any cell sets, sorted.
    Strings param_names() const;
    /// The same for the counters.
    Strings counter_names() const;
    bool oversubscribed(const CellKey &key) const { return key.threads > machine.usable_cpus; }
};

/// Reads run.json and samples.csv. Throws InputError with the file, line and cause.
Run load_run(const fs::path &folder);

/// Loads the folders and merges the shards of one plan that ran on the same kind of machine.
/// Anything else stays a run of its own, to be shown side by side.
std::vector<Run> load_runs(const std::vector<fs::path> &folders);

} // namespace forkwise
