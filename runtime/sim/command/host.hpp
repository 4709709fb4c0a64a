// What the command asks of a machine. machine/host.cpp is the simulated one, and native/host.cpp
// this computer.
#pragma once

#include "machine/costs.hpp"
#include "programs/programs.h"

#include <cstdint>

namespace sim {

// One run of a program on a machine.
struct Cell {
    std::string scenario, scheduler;
    int threads = 2, repeat = 1;
    int cores = 0; // 0: one for each thread
    int neighbours = 0;
    std::vector<std::pair<std::string, std::string>> options; // of the pool
    Costs costs;
    double fork = 0;            // a fork's time on a real core; 0: the scheduler's known one
    double fork_correction = 0; // see host_charge_fork
    uint64_t seed = 1;
};

struct Figures {
    double speed_up; // NaN if the cell failed
    double awake;    // the mean number of cores that the program kept busy, spinning included
    double lowest = speed_up; // of the seeds
};

extern const bool is_simulated;

// A process may call one of these, once. With `lines`, it also prints where the time went, and that
// many cache lines.
Figures run_cell(const Cell &cell, size_t lines);
void run_probes(const Cell &cell, void (*report)(const char *cost, double ns));

} // namespace sim
