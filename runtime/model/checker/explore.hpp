// Runs a scenario through many executions.
#pragma once

#include "checker/interface.h"

#include <string>

namespace model {

struct Exploration {
    uint64_t executions;
    std::string violation; // empty if there was none
    std::string history;   // of the execution that failed
};

// `executions` is ignored by an exhaustive scenario.
Exploration explore(const model_scenario &scenario, uint64_t executions);

} // namespace model
