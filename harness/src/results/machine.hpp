#pragma once

#include <map>
#include <string>
#include <vector>

namespace forkwise {

struct Machine {
    std::string cpu_model;
    int usable_cpus = 1;
    std::map<std::string, std::string> facts; ///< All that `forkwise machine` prints, as text.
    std::vector<std::string> warnings;
    std::string host = {}; ///< A digest of its name; empty if the run does not say.
    /// The variables that were passed on to the cells and can change their speed.
    std::map<std::string, std::string> environment = {};

    /// Among the CPUs that the run was given; 0 if the run does not say.
    int physical_cores() const;
    int sockets() const;

    /// Why times from the two may not stand in one table; empty if they may. A processor that does
    /// not name itself is like no other host's.
    std::string difference_from(const Machine &other) const;
    bool same_kind_as(const Machine &other) const { return difference_from(other).empty(); }
};

} // namespace forkwise
