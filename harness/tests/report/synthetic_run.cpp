#include "synthetic_run.hpp"

#include "analysis/findings.hpp"
#include "report/report.hpp"

#include <random>
#include <set>

namespace forkwise::synthetic {
namespace {

void set_cells(Sweep &sweep, const std::set<CellKey> &keys) {
    sweep.cells.clear();
    for (const CellKey &key : keys) sweep.cells.emplace_back().key = key;
}

} // namespace

Run empty_run(int usable_cpus) {
    Run run;
    run.title = "Synthetic";
    run.command = {"run", "synthetic"};
    run.started = "2000-01-01T00:00:00Z";
    run.machine.cpu_model = "Imaginary CPU";
    run.machine.usable_cpus = usable_cpus;
    run.machine.facts = {{"governor", "performance"}};
    const auto declare = [&run](const char *name, const char *size_unit,
                                const char *threshold_unit) {
        WorkloadInfo &info = run.workloads[name];
        info.size_unit = size_unit;
        info.threshold_unit = threshold_unit;
        info.arguments = {"--workload", name};
    };
    declare("sum", "elements", "elements");
    declare("fib", "n", "n");
    declare("tree", "leaves", "ns a leaf");
    declare("events", "hops", "ns a hop");
    declare("latency", "tasks", "ns a task");
    run.sweeps.reserve(8); // Tests keep references to sweeps while they add more.
    return run;
}

Sweep &add_sweep(Run &run, const std::string &finding, const Grid &grid) {
    const bool timed = run.workloads[grid.workload].threshold_unit.starts_with("ns ");
    std::set<CellKey> keys;
    CellKey key;
    key.workload = grid.workload;
    for (const std::string &scheduler : grid.schedulers) {
        const bool serial = scheduler == serial_scheduler;
        key.scheduler = scheduler;
        for (const std::int64_t size : grid.sizes) {
            key.size = size;
            for (const std::int64_t threshold : grid.thresholds) {
                key.threshold = serial && !timed ? 0 : threshold;
                for (const int threads : grid.threads) {
                    key.threads = serial ? 1 : threads;
                    keys.insert(key);
                }
            }
        }
    }
    Sweep &sweep = run.sweeps.emplace_back();
    sweep.name = "sweep-" + std::to_string(run.sweeps.size());
    sweep.finding = finding;
    set_cells(sweep, keys);
    return sweep;
}

void add_controls(Sweep &sweep, const std::string &scheduler) {
    std::set<CellKey> keys;
    for (const Cell &cell : sweep.cells) {
        CellKey key = cell.key;
        keys.insert(key);
        key.arm = Arm::control;
        if (key.scheduler == scheduler) keys.insert(key);
    }
    set_cells(sweep, keys);
}

void measure(const std::vector<Cell *> &cells, Phase phase, int rounds, const Model &model,
             double noise) {
    std::mt19937 random(1);
    std::normal_distribution<double> normal;
    for (int round = 1; round <= rounds; ++round) {
        const double weather = round % 3 == 0 ? 1.8 : 1;
        for (Cell *cell : cells) {
            Sample sample;
            sample.phase = phase;
            sample.round = round;
            sample.iterations = 10;
            sample.wall_ns = model(cell->key) * weather * std::exp(noise * normal(random));
            sample.cpu_ns = sample.wall_ns * cell->key.threads;
            cell->add(sample);
        }
    }
}

void screen(Sweep &sweep, const Model &model, double noise) {
    std::vector<Cell *> cells;
    cells.reserve(sweep.cells.size());
    for (Cell &cell : sweep.cells) cells.push_back(&cell);
    measure(cells, Phase::screen, 10, model, noise);
}

void confirm(Run &run, Sweep &sweep, const Model &model) {
    std::vector<Cell *> cells;
    const std::vector<CellKey> chosen = cells_to_confirm(run)[sweep.name];
    cells.reserve(chosen.size());
    for (const CellKey &key : chosen) cells.push_back(sweep.find(key));
    measure(cells, Phase::confirm, 20, model);
}

Written::Written(const std::vector<Run> &runs)
    : terminal_(report::write_report(runs, scratch_.path()).with_tables) {}

std::string summary_of(const Run &run) {
    const ScratchFolder scratch;
    return read_file(report::write_export("job-summary", {run}, scratch.path()));
}

} // namespace forkwise::synthetic
