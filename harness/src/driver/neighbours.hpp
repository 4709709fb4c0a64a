#pragma once

#include "plan/catalog.hpp"

#include <sys/types.h>

namespace forkwise {

/// A parameter of every workload. The driver acts on it, so it suits any runner.
const Parameter &busy_neighbours_parameter();

/// Processes that spin on any of our CPUs for as long as this lives.
class BusyNeighbours {
public:
    /// Takes the parameter out of the key, and starts as many as it asks for.
    explicit BusyNeighbours(CellKey &key);
    BusyNeighbours(const BusyNeighbours &) = delete;
    ~BusyNeighbours() { stop(); }

    bool any() const { return !processes_.empty(); }

private:
    void stop();

    std::vector<pid_t> processes_;
};

} // namespace forkwise
