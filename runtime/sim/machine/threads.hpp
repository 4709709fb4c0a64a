// The simulated threads, and the kernel's scheduler that gives them cores.
//
// Each thread is a fiber with a clock of its own, and the one that is furthest behind runs next. So
// whatever a thread does just after `synchronise` happens in the order of simulated time.
#pragma once

#include "machine/costs.hpp"

#include <cstddef>
#include <cstdint>

namespace sim {

// In picoseconds.
using Time = int64_t;
constexpr Time nanosecond = 1000, never = INT64_MAX / 2;

constexpr Time from_ns(double ns) {
    return Time(ns * nanosecond);
}

constexpr int most_cores = 512, most_threads = 1024;

// What a thread does while it has a core. The rest of that time goes to hits and the like.
enum Activity { working, stalled, pausing, in_kernel, activity_count };

struct Totals {
    Time awake; // on a core, summed over the program's threads
    Time spent[activity_count];
    int64_t misses, barriers, wakes;
};

// The part of a thread that the rest of the machine sees.
struct Thread {
    Time now;
    Time misses_done; // when the last of those that it has not waited for ends
    int index, core;
    char *stack; // its lowest address
    size_t stack_size;
};

extern Costs costs;
extern Thread *self;
extern Totals counted; // without `awake`; see read_totals
extern Time horizon;   // the running thread may go this far before others get their turn

// Runs `program` as the first thread, beside `neighbours` busy threads of another process, and
// returns when it does. Once for each process.
void run_machine(int cores, int neighbours, uint64_t seed, void (*program)(void *), void *arg);

// Serves interrupts, may preempt the thread, and lets those that are behind catch up.
void tick();

inline void spend(Time time) {
    self->now += time;
    if (self->now > horizon) tick();
}

// For longer times, which may be interrupted.
void spend(Activity activity, Time time);

Time with_jitter(Time time);

// Returns once no thread is behind this one. It keeps its core meanwhile.
void synchronise();

Totals read_totals();
int core_count();

// --- System calls. Each charges its own cost. ---

// The index of the new thread, or -1.
int start_thread(size_t stack_size, void *(*routine)(void *), void *arg);
void join_thread(int index);

// Sleeps if *word is `expected`, until the deadline or a wake.
void wait_on(const uint32_t *word, uint32_t expected, Time deadline);
void wake_one(const uint32_t *word);
void yield();
void interrupt_others();

} // namespace sim
