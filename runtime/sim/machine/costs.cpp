#include "machine/costs.hpp"

#include <algorithm>
#include <map>

namespace sim {
namespace {

#define COST(name) {#name, &Costs::name}
const std::map<std::string_view, double Costs::*> costs_by_name = {
    COST(hit),          COST(plain_hit),    COST(update),
    COST(miss),         COST(cluster_miss), COST(socket_miss),
    COST(next_reader),  COST(allocation),   COST(cluster),
    COST(socket),       COST(clock),        COST(counter),
    COST(pause),        COST(yield),        COST(sleep_call),
    COST(wake_call),    COST(wake_delay),   COST(barrier),
    COST(barrier_each), COST(interrupt),    COST(context_switch),
    COST(slice),        COST(wake_lead),    COST(jitter)};

Costs desktop() {
    Costs costs;
    costs.miss = 25;
    costs.next_reader = 2;
    return costs;
}

Costs server() {
    Costs costs;
    costs.miss = 110;
    costs.next_reader = 10;
    costs.wake_call = 2500;
    costs.wake_delay = 30000;
    costs.barrier = 3200;
    costs.barrier_each = 200;
    costs.interrupt = 2000;
    return costs;
}

// Chiplets of eight cores that share a cache, four to a socket.
Costs chiplets() {
    Costs costs = server();
    costs.cluster = 8;
    costs.socket = 32;
    costs.miss = 25;
    costs.cluster_miss = 110;
    costs.socket_miss = 220;
    return costs;
}

const std::map<std::string, Costs> machines = {
    {"standard", {}}, {"desktop", desktop()}, {"server", server()}, {"chiplets", chiplets()}};

// From `native forks`; docs/simulator.md names the machine.
const std::map<std::string_view, double> fork_costs = {{"central", 27.6},   {"steal", 0.99},
                                                       {"fifo", 1.0},       {"adaptive", 0.8},
                                                       {"chase-lev", 10.7}, {"textbook", 6.5}};

template <class Map>
std::vector<std::string> names_in(const Map &map) {
    std::vector<std::string> names;
    names.reserve(map.size());
    for (const auto &entry : map) names.emplace_back(entry.first);
    return names;
}

bool share_group(double size, int core, int other) {
    return size < 1 || core / int(size) == other / int(size);
}

} // namespace

Costs machine_called(const std::string &name) {
    return machines.at(name);
}

double *cost_called(Costs &costs, std::string_view name) {
    auto found = costs_by_name.find(name);
    return found == costs_by_name.end() ? nullptr : &(costs.*found->second);
}

std::vector<std::string> machine_names() {
    return names_in(machines);
}

std::vector<std::string> cost_names() {
    return names_in(costs_by_name);
}

double miss_between(const Costs &costs, int core, int other) {
    double miss = costs.miss;
    if (!share_group(costs.cluster, core, other)) miss = std::max(miss, costs.cluster_miss);
    if (!share_group(costs.socket, core, other)) miss = std::max(miss, costs.socket_miss);
    return miss;
}

double native_fork_cost(std::string_view scheduler) {
    auto found = fork_costs.find(scheduler);
    return found == fork_costs.end() ? 0 : found->second;
}

} // namespace sim
