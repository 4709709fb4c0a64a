#pragma once

#include "results/machine.hpp"

namespace forkwise {

/// What a plan knows of the machine: the values of the words in a number such as "4*cores".
struct Cpus {
    int usable = 1;   ///< "cores": every CPU that this process may use.
    int physical = 1; ///< "physical": the same without SMT siblings.
    int socket = 1;   ///< "socket": the physical cores of one socket.
};

Cpus cpus_of(const Machine &machine);

} // namespace forkwise
