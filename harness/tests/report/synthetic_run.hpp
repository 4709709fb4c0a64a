// Runs whose true times are known, measured on an imaginary machine that drifts and steps.
#pragma once

#include "results/run.hpp"

#include <functional>

namespace forkwise::synthetic {

/// A cell's true time in nanoseconds.
using Model = std::function<double(const CellKey &)>;

struct Grid {
    std::string workload;
    std::vector<std::int64_t> sizes;
    std::vector<std::int64_t> thresholds;
    Strings schedulers;
    std::vector<int> threads;
};

/// Knows the workloads sum and fib, and tree, events and latency, whose thresholds are durations.
Run empty_run(int usable_cpus);

/// Adds a sweep of the grid's cells, with no samples yet. `serial` gets a cell for each size.
Sweep &add_sweep(Run &run, const std::string &finding, const Grid &grid);

void add_controls(Sweep &sweep, const std::string &scheduler);

/// Gives the cells samples with the given noise. The machine's speed flips 1.8x between rounds.
void measure(const std::vector<Cell *> &cells, Phase phase, int rounds, const Model &model,
             double noise = 0.01);
void screen(Sweep &sweep, const Model &model, double noise = 0.01);
/// Measures the sweep's headline cells on fresh rounds, as the driver does.
void confirm(Run &run, Sweep &sweep, const Model &model);

/// The report of some runs, in a folder of its own.
class Written {
public:
    explicit Written(const std::vector<Run> &runs);

    const fs::path &folder() const { return scratch_.path(); }
    std::string file(const std::string &name) const { return read_file(folder() / name); }
    const std::string &terminal() const { return terminal_; }

private:
    ScratchFolder scratch_;
    std::string terminal_;
};

/// The findings and main tables as Markdown. It draws no charts, so it is quick.
std::string summary_of(const Run &run);

} // namespace forkwise::synthetic
