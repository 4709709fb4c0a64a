#include "command/measure.hpp"

#include "command/request.hpp"
#include "programs/host.h"

#include <sched.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <cmath>
#include <cstring>
#include <map>

namespace sim {
namespace {

constexpr unsigned most_seconds = 600;

std::string running = "sim"; // for messages

std::string name_of(const Cell &cell) {
    return cell.scenario + " on " + cell.scheduler + " with " + std::to_string(cell.threads) +
           " threads, seed " + std::to_string(cell.seed);
}

// Real cores are measured with nothing beside them.
size_t most_children() {
    cpu_set_t cpus;
    return is_simulated && sched_getaffinity(0, sizeof cpus, &cpus) == 0 ? size_t(CPU_COUNT(&cpus))
                                                                         : 1;
}

[[noreturn]] void run_in_child(const Cell &cell, size_t lines, Figures &figures) {
    running = name_of(cell);
    alarm(most_seconds);
    for (const auto &[name, value] : cell.options) sim_set_option(name.c_str(), value.c_str());
    figures = run_cell(cell, lines);
    fflush(stdout);
    _exit(0);
}

std::vector<Figures> run_all(const std::vector<Cell> &cells, size_t lines = 0) {
    size_t size = cells.size() * sizeof(Figures);
    void *pages = mmap(nullptr, size, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    if (pages == MAP_FAILED) host_fail(strerror(errno));
    auto *figures = static_cast<Figures *>(pages);
    std::map<pid_t, const Cell *> children;
    fflush(stdout);
    for (size_t next = 0; next < cells.size() || !children.empty();) {
        if (next < cells.size() && children.size() < most_children()) {
            figures[next] = {NAN, NAN};
            pid_t child = fork();
            if (child < 0) host_fail(strerror(errno));
            if (child == 0) run_in_child(cells[next], lines, figures[next]);
            children[child] = &cells[next++];
            continue;
        }
        int status;
        pid_t child = wait(&status);
        if (child < 0) host_fail(strerror(errno));
        auto ended = children.extract(child);
        if (ended && WIFSIGNALED(status))
            fprintf(stderr, "%s: %s\n", name_of(*ended.mapped()).c_str(),
                    WTERMSIG(status) == SIGALRM ? "given up after ten minutes"
                                                : strsignal(WTERMSIG(status)));
    }
    std::vector<Figures> all(figures, figures + cells.size());
    munmap(pages, size);
    return all;
}

Figures median(std::vector<Figures> runs) {
    if (std::any_of(runs.begin(), runs.end(), has_failed)) return {NAN, NAN};
    std::sort(runs.begin(), runs.end(),
              [](Figures a, Figures b) { return a.speed_up < b.speed_up; });
    Figures middle = runs[runs.size() / 2];
    return {middle.speed_up, middle.awake, runs[0].speed_up};
}

// The cells take turns, so that they share a real machine's drift.
std::vector<Figures> medians(const std::vector<Cell> &cells, int seeds) {
    std::vector<Cell> runs;
    for (int seed = 1; seed <= seeds; seed++)
        for (const Cell &cell : cells) runs.emplace_back(cell).seed = uint64_t(seed);
    std::vector<Figures> all = run_all(runs), middle;
    for (size_t index = 0; index < cells.size(); index++) {
        std::vector<Figures> own;
        for (size_t run = index; run < all.size(); run += cells.size()) own.push_back(all[run]);
        middle.push_back(median(own));
    }
    return middle;
}

// Makes a fork on one simulated core cost what it does on a real one.
Cell with_fork_correction(Cell cell) {
    if (!is_simulated || cell.scenario != "fib") return cell;
    static std::map<std::string, double> simulated;
    double native = cell.fork > 0 ? cell.fork : native_fork_cost(cell.scheduler);
    if (native == 0)
        throw BadRequest("the real cost of a fork on " + cell.scheduler +
                         " is not in costs.cpp; "
                         "measure it with `native forks`, or give fork=NS");
    if (!simulated.count(cell.scheduler)) simulated[cell.scheduler] = fork_cost(cell.scheduler, 1);
    if (std::isnan(simulated[cell.scheduler])) throw std::runtime_error("fib fails on one thread");
    cell.fork_correction = native - simulated[cell.scheduler];
    return cell;
}

} // namespace

std::vector<Figures> measure(const std::vector<Cell> &cells, int seeds) {
    std::vector<Cell> corrected;
    std::transform(cells.begin(), cells.end(), std::back_inserter(corrected), with_fork_correction);
    return medians(corrected, seeds);
}

bool has_failed(const Figures &figures) {
    return std::isnan(figures.speed_up);
}

Figures explain(const Cell &cell, size_t lines) {
    return run_all({with_fork_correction(cell)}, lines)[0];
}

double fork_cost(const std::string &scheduler, int seeds) {
    Cell cell;
    cell.scenario = "fib";
    cell.scheduler = scheduler;
    cell.threads = 1;
    cell.repeat = is_simulated ? 1 : 10;
    return 1 / medians({cell}, seeds)[0].speed_up;
}

} // namespace sim

void host_fail(const char *why) {
    fprintf(stderr, "%s: %s\n", sim::running.c_str(), why);
    _exit(1);
}
