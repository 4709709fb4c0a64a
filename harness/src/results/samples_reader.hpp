#pragma once

#include "results/run.hpp"

#include <string_view>

namespace forkwise {

inline constexpr const char *samples_file_name = "samples.csv";

/// Adds the rows of a samples.csv, as written or as a spreadsheet saved it, to the run's cells.
/// Throws InputError with the line and the cause.
void read_samples(std::string_view text, Run &run);

} // namespace forkwise
