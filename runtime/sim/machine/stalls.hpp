// Which code waited for which cache line.
#pragma once

#include "machine/caches.hpp"

namespace sim {

extern bool is_noting_stalls;

void note_miss(const Access &access);
void note_stall(const Access &access, Time time);

// Prints the lines that were waited for longest, with the figures divided by `runs`.
void print_stalls(int runs, size_t most_lines);

} // namespace sim
