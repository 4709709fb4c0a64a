// Measures a base and a head until analysis/verdict.hpp can decide.
#pragma once

#include "driver/revision.hpp"
#include "driver/session.hpp"
#include "procedures/procedures.hpp"

namespace forkwise {

Exit compare(Settings settings, const Revision &base, const Revision &head);

/// Replaces each cell by its base, its head, and a control that repeats the base.
void add_arms(std::vector<Sweep> &sweeps);

/// Screens every cell, and confirms the suspects on fresh rounds, within the run's budget.
void measure_arms(Session &session);

} // namespace forkwise
