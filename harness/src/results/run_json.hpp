#pragma once

#include "results/run.hpp"

#include <string_view>

namespace forkwise {

inline constexpr const char *run_file_name = "run.json";

/// All of the run but its samples.
std::string format_run_json(const Run &run);

/// Throws InputError.
Run parse_run_json(std::string_view text);

} // namespace forkwise
