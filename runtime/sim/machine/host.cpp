// Runs a program on the simulated machine.
#include "command/host.hpp"

#include "machine/caches.hpp"
#include "machine/memory.hpp"
#include "machine/stalls.hpp"
#include "programs/host.h"

#include <cmath>
#include <cstdio>
#include <functional>

namespace sim {

const bool is_simulated = true;

namespace {

Time fork_correction, began, elapsed;
Totals at_beginning, timed;
bool explains;

int cores_of(const Cell &cell) {
    return cell.cores ? cell.cores : cell.threads;
}

void simulate(const Cell &cell, std::function<void()> program) {
    costs = cell.costs;
    fork_correction = from_ns(cell.fork_correction);
    set_up_caches(cores_of(cell));
    auto call = [](void *function) { (*static_cast<std::function<void()> *>(function))(); };
    run_machine(cores_of(cell), cell.neighbours, cell.seed, call, &program);
}

// Threads start on the cores in order, and the caller is the first.
const unsigned *distances_for(const Cell &cell) {
    auto count = size_t(cell.threads);
    auto *distances = static_cast<unsigned *>(
        map_pages(count * count * sizeof(unsigned), Owner::allocation, nullptr));
    auto core_of = [&](size_t worker) {
        return (1 + cell.neighbours + int(worker)) % cores_of(cell);
    };
    for (size_t from = 0; from < count; from++)
        for (size_t to = 0; to < count; to++)
            distances[from * count + to] =
                from == to ? 0 : unsigned(miss_between(cell.costs, core_of(from), core_of(to)));
    return distances;
}

// Work that a run loses or repeats, or leaves for after its end, would change its speed-up.
void check_work(const sim_outcome &outcome) {
    double done = double(timed.spent[working]) / nanosecond;
    if (!outcome.is_only_forks && std::abs(done / outcome.work - 1) > costs.jitter + 1e-3)
        host_fail("the runs did not do the work that they were given");
}

void print_totals(int runs) {
    auto each = [&](int64_t total) { return double(total) / runs; };
    auto cores = [](Time time) { return double(time) / double(elapsed); };
    const Time *spent = timed.spent;
    printf("A run takes %.1f us, with %.0f misses, %.1f barriers and %.1f wakes.\n",
           each(elapsed) / from_ns(1000), each(timed.misses), each(timed.barriers),
           each(timed.wakes));
    printf(
        "%.1f cores are awake: %.1f working, %.1f stalled, %.1f pausing, %.1f in the kernel, "
        "%.1f otherwise.\n",
        cores(timed.awake), cores(spent[working]), cores(spent[stalled]), cores(spent[pausing]),
        cores(spent[in_kernel]),
        cores(timed.awake - spent[working] - spent[stalled] - spent[pausing] - spent[in_kernel]));
}

} // namespace

Figures run_cell(const Cell &cell, size_t lines) {
    explains = lines > 0;
    sim_trial trial = {cell.scenario.c_str(), cell.scheduler.c_str(), cell.threads, cell.repeat,
                       distances_for(cell)};
    sim_outcome outcome;
    simulate(cell, [&] { outcome = sim_run(&trial); });
    check_work(outcome);
    if (explains) {
        print_totals(outcome.runs);
        print_stalls(outcome.runs, lines);
    }
    return {outcome.work * nanosecond / double(elapsed), double(timed.awake) / double(elapsed)};
}

void run_probes(const Cell &cell, void (*report)(const char *, double)) {
    simulate(cell, [=] { sim_probe(report); });
}

} // namespace sim

using namespace sim;

void host_work(double ns) {
    spend(working, with_jitter(from_ns(ns)));
}

void host_charge_fork(void) {
    spend(fork_correction);
}

void host_sleep(double ns) {
    const uint32_t unchanging = 0;
    wait_on(&unchanging, 0, self->now + from_ns(ns));
}

void host_start_thread(void *(*routine)(void *), void *arg) {
    if (start_thread(0, routine, arg) < 0) host_fail("too many threads");
}

void host_begin_timing(void) {
    at_beginning = read_totals();
    began = self->now;
    is_noting_stalls = explains;
}

void host_end_timing(void) {
    Totals totals = read_totals();
    is_noting_stalls = false;
    elapsed += self->now - began;
    timed.awake += totals.awake - at_beginning.awake;
    for (int activity = 0; activity < activity_count; activity++)
        timed.spent[activity] += totals.spent[activity] - at_beginning.spent[activity];
    timed.misses += totals.misses - at_beginning.misses;
    timed.barriers += totals.barriers - at_beginning.barriers;
    timed.wakes += totals.wakes - at_beginning.wakes;
}
