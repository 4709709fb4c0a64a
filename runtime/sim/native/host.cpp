// Runs a program on this computer, to hold the simulated machine against.
#include "command/host.hpp"

#include "programs/host.h"

#include <forkwise/time.h>

#include <algorithm>
#include <chrono>
#include <ctime>
#include <thread>

namespace {

alignas(128) double steps_per_ns;
alignas(128) int64_t elapsed;

// Each step waits for the one before, even in an earlier call, so that its time depends on nothing
// but the clock rate.
__attribute__((noinline)) void take_steps(uint64_t count) {
    static thread_local uint64_t carried = 3;
    uint64_t value = carried;
    for (; count > 0; count--) {
        value *= value;
        __asm__ volatile("" : "+r"(value));
    }
    carried = value;
}

void calibrate() {
    constexpr uint64_t steps = 200000;
    std::vector<double> rates(51);
    for (double &rate : rates) {
        int64_t began = fw_now();
        take_steps(steps);
        rate = steps / double(fw_now() - began);
    }
    std::sort(rates.begin(), rates.end());
    steps_per_ns = rates[rates.size() / 2];
}

double cpu_time() {
    return double(std::clock()) / CLOCKS_PER_SEC * FW_SECOND;
}

} // namespace

namespace sim {

const bool is_simulated = false;

// The cores awake are those of the whole program: reading its time between runs would disturb them.
Figures run_cell(const Cell &cell, size_t) {
    calibrate();
    sim_trial trial = {cell.scenario.c_str(), cell.scheduler.c_str(), cell.threads, cell.repeat,
                       nullptr};
    int64_t began = fw_now();
    double cpu_before = cpu_time();
    sim_outcome outcome = sim_run(&trial);
    return {outcome.work / double(elapsed), (cpu_time() - cpu_before) / double(fw_now() - began)};
}

void run_probes(const Cell &, void (*report)(const char *, double)) {
    calibrate();
    sim_probe(report);
}

} // namespace sim

void host_work(double ns) {
    take_steps(uint64_t(ns * steps_per_ns));
}

void host_sleep(double ns) {
    std::this_thread::sleep_for(std::chrono::nanoseconds(int64_t(ns)));
}

void host_start_thread(void *(*routine)(void *), void *arg) {
    std::thread(routine, arg).detach();
}

void host_begin_timing(void) {
    elapsed -= fw_now();
}

void host_end_timing(void) {
    elapsed += fw_now();
}
