// One execution of a scenario under Relacy, and the state that the checker's parts share.
#pragma once

#include "checker/interface.h"

#include <algorithm>
#include <array>
#include <random>
#include <string>
#include <vector>

#include <relacy/relacy.hpp>

// Relacy redefines these for code that is written against it; the checked code is not.
#undef new
#undef delete
#undef malloc
#undef calloc
#undef realloc
#undef free
#undef errno

namespace model {

// A thread's number is not reused within an execution.
constexpr unsigned most_threads = 8;

struct Execution {
    bool is_running;
    bool is_exhaustive;
    // The asymmetric barrier is two full fences; or else its light half is nothing, and its heavy
    // half a fence on every thread.
    bool barriers_are_fences;
    unsigned mean_burst; // steps that a thread takes between chances of a switch
    std::minstd_rand random;
};

extern Execution execution;
extern model_site heavy_barrier_site;

// Lets another thread run, sometimes.
void offer_switch();

// Each part's state lasts for one execution, which may be abandoned at any point.
void begin_shadows();
void end_shadows();
void begin_heap();
void end_heap();
void begin_system();
void end_thread(); // frees its thread-local storage

inline rl::debug_info place_of(const model_site *site) {
    return {site->function, site->file, site->line};
}

// --- shadow.cpp ---

// Checks a plain access for a race and for use after free. `code` is its instruction's address.
void touch(const void *address, size_t size, bool is_write, const void *code);

// Freeing is a write to everything in the block.
void touch_for_free(const void *block, size_t size, const void *code);

// --- heap.cpp ---

void *allocate(size_t size);
void release(void *block, const void *code);
bool is_freed(const void *address);

} // namespace model
