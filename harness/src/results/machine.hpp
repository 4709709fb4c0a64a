#pragma once

#include "support/collections.hpp"

#include <map>

namespace forkwise {

/// What a plan knows of the machine: the values of the words in a number such as "4*cores".
struct Cpus {
    int usable = 1;   ///< "cores": every CPU that this process may use.
    int physical = 1; ///< "physical": the same without SMT siblings.
    int socket = 1;   ///< "socket": the physical cores of one socket.
};

struct Machine {
    std::string cpu_model;
    int usable_cpus = 1;
    std::map<std::string, std::string> facts; ///< All that `forkwise machine` prints, as text.
    Strings warnings;
    std::string host = {}; ///< A digest of its name; empty if the run does not say.
    /// The variables that were passed on to the runners and can change their speed.
    std::map<std::string, std::string> environment = {};

    Cpus cpus() const;
    int sockets() const;

    /// Why times from the two may not stand in one table; empty if they may. A processor that does
    /// not name itself is like no other host's.
    std::string difference_from(const Machine &other) const;
    bool same_kind_as(const Machine &other) const { return difference_from(other).empty(); }
};

} // namespace forkwise
