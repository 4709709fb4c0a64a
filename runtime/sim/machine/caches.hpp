#pragma once

#include "machine/threads.hpp"

namespace sim {

constexpr size_t line_size = 64;

struct Access {
    uintptr_t address;
    const void *code;    // the instruction after the seam's call
    const char *operand; // of an atomic, as the source spells it; or null
};

// After `costs` is set, and before any thread runs.
void set_up_caches(int cores);

} // namespace sim
