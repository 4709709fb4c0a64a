// The simulated program's memory. It lies at fixed addresses, so that a run repeats exactly.
#pragma once

#include <cstddef>
#include <cstdint>

namespace sim {

// Static variables lie below the arena, since the executable is not position-independent.
constexpr uintptr_t arena_begin = uintptr_t(1) << 32, arena_end = uintptr_t(1) << 38;

enum class Owner { static_variable, allocation, stack, thread_locals };

struct Block {
    uintptr_t begin;
    size_t size;
    Owner owner;
    const void *code; // the instruction after the call that allocated it
};

// Zeroed, and never unmapped.
void *map_pages(size_t size, Owner owner, const void *code);

// The newest block that held the address.
Block block_at(uintptr_t address);

} // namespace sim
