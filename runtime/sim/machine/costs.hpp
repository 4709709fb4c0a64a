// What a simulated machine charges, in nanoseconds, and how its cores are grouped.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace sim {

// The defaults are the machine called `standard`.
struct Costs {
    // Memory. A miss fetches a line from another core's cache.
    double hit = 0.3;        // an atomic load or store of a line that the core holds
    double plain_hit = 0.15; // any other access to such a line
    double update = 4;       // a read-modify-write or a fence, beside any miss
    double miss = 50;        // within a cluster
    double cluster_miss = 0; // from another cluster of the socket
    double socket_miss = 0;  // from another socket
    double next_reader = 5;  // how soon a line that is only being read serves one more reader
    double allocation = 10;  // malloc or free

    // Cores in each; 0 for all of them.
    double cluster = 0, socket = 0;

    double clock = 20, counter = 7, pause = 20;

    // The kernel.
    double yield = 300;        // a system call that finds nothing to do
    double sleep_call = 1000;  // to sleep, or to queue a thread when no core is idle
    double wake_call = 1500;   // for the waker, given an idle core
    double wake_delay = 8000;  // until the sleeper runs there
    double barrier = 2100;     // membarrier, with one other thread running,
    double barrier_each = 100; // and more for each further one,
    double interrupt = 1000;   // each of which loses this

    // With more threads than cores.
    double context_switch = 1500;
    double slice = 3e6;     // a thread's turn
    double wake_lead = 1e6; // a woken thread preempts one that has been awake for this long

    // Each piece of work and each pause is up to this fraction longer or shorter. Without that,
    // threads fall into step, and a result can hang on one lucky rhythm.
    double jitter = 0.01;
};

Costs machine_called(const std::string &name);

// The cost with that name, or null.
double *cost_called(Costs &costs, std::string_view name);

std::vector<std::string> machine_names();
std::vector<std::string> cost_names();

// The time for a line to move between two cores.
double miss_between(const Costs &costs, int core, int other);

// The time of one fork of fib on a real core, with its join and its call; 0 if it is not known.
double native_fork_cost(std::string_view scheduler);

} // namespace sim
