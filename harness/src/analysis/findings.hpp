// What a run shows, as data. docs/findings.md gives the rules, and report/ the words.
#pragma once

#include "analysis/choice.hpp"

namespace forkwise {

/// The `steal` cells of one workload and thread count, from the smallest tasks to the largest.
struct Ladder {
    Results rungs;
    std::vector<Ratio> executor, async_mode; ///< Their times over work stealing's, for each rung.
    std::optional<std::size_t> tie;          ///< The rung from which the executor keeps up.
};

struct ExecutorFinding {
    static constexpr const char *executor = "central", *stealing = "steal", *async_mode = "fifo";

    Results cells;
    std::vector<Ladder> ladders;
    std::vector<Ladder> widest; ///< Those with the most threads that the machine has CPUs for.
};

enum class Ruling { holds, fails, inconclusive };

/// A claim of the published table, judged on one scheduler.
struct Judgement {
    Ruling outcome = Ruling::inconclusive;
    Ratio evidence = {}; ///< Unknown if its cells are missing.
    std::string scheduler = {};
};

struct Claim {
    int cpus_needed;
    std::vector<Judgement> judgements; ///< None if the machine has fewer.
};

struct PublishedFinding {
    Results cells;
    Claim tiny_threshold, more_threads, loop_wins;
};

/// One scheduler's cells by task size, and the smallest that gets half of the ideal speed-up.
struct Efficiency {
    Results rungs;
    const Result *smallest; ///< Null if none does.
};

/// One setting's time over another's, across the cases that both finished.
struct Standing {
    std::string name;                ///< A scheduler, or a parameter's value such as "spin_us=0".
    std::vector<double> ratios = {}; ///< Rising.
    std::map<stats::Verdict, std::size_t> verdicts = {};

    void add(const Ratio &ratio);
    std::size_t count(stats::Verdict verdict) const { return value_or(verdicts, verdict); }
};
Standing standing_of(const Analysis &analysis, const Results &cases, const std::string &scheduler,
                     const std::string &baseline);

/// The sweeps of one topic that name no finding. One problem gets a choice, and several get
/// standings.
struct Topic {
    Results cells;
    std::optional<Choice> choice = {};
    Results cases = {}; ///< On the most threads.
    std::string reference = {};
    std::vector<Standing> standings = {};
};

/// A speed-up above the thread count.
struct Excess {
    enum class Cause { noise, slow_serial, caches };

    Ratio speedup;
    Cause cause;
    Ratio alone; ///< The best speed-up of any cell with one thread.
};

struct Findings {
    ExecutorFinding executor;
    PublishedFinding published;
    std::vector<std::vector<Efficiency>> efficiency; ///< By problem and threads.
    Results starvation, latency;
    std::vector<Topic> topics;
    /// Each value of a parameter against the cells that leave it at its default.
    std::vector<Standing> departures;
    std::vector<Excess> excesses;
    /// The ratios that the findings rest on, whose cells deserve fresh rounds.
    std::vector<Ratio> stated;
};

Findings findings_of(const Analysis &analysis);

/// The cells to measure again on fresh rounds, by sweep. They depend on the screening alone.
std::map<std::string, std::vector<CellKey>> cells_to_confirm(const Run &run);

/// Whether a counter's rounds agree well enough, in most of the cells, to compare the cells by it.
bool is_steady(const Results &cells, const std::string &counter);

// Each fills in its part of the findings.
void find_ties(const Analysis &analysis, const Results &cells, Findings &findings);
void judge_claims(const Analysis &analysis, const Results &cells, Findings &findings);
void find_departures(const Analysis &analysis, Findings &findings);
void add_topic(const Analysis &analysis, const Results &all, Findings &findings);

} // namespace forkwise
