#pragma once

#include "driver/session.hpp"

namespace forkwise {

/// Takes the samples that the run lacks: it screens every cell, and then confirms those that the
/// findings rest on, within the run's budget.
void measure_experiment(Session &session);

} // namespace forkwise
