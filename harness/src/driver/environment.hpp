// Variables of the environment that can change what a cell measures.
#pragma once

#include "results/machine.hpp"
#include "support/process.hpp"

namespace forkwise {

/// Unsets the variables that would overrule a cell's threads, placement or timing.
Environment cell_environment();

/// Records the variables that only tune a library, which runners do get, and warns of both kinds.
void note_environment(Machine &machine);

} // namespace forkwise
