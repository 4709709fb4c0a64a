// Runs cells, each in a process of its own, since the runtime's static state cannot be reset.
#pragma once

#include "command/host.hpp"

namespace sim {

// Each cell's median over the seeds from 1. A cell that fails says why.
std::vector<Figures> measure(const std::vector<Cell> &cells, int seeds);

bool has_failed(const Figures &figures);

// Runs the cell once, and prints where its time went.
Figures explain(const Cell &cell, size_t lines);

// The time of one fork of fib on one thread, before any correction.
double fork_cost(const std::string &scheduler, int seeds);

} // namespace sim
