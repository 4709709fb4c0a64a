// Runs in the formats that other programs read. docs/reports.md describes each.
#pragma once

#include "analysis/analysis.hpp"

namespace forkwise::report {

/// A row for each cell. With several runs, the first column numbers them.
std::string summary_csv(const std::vector<Analysis> &analyses);

/// Google Benchmark's JSON, with each round as a repetition.
std::string google_benchmark_json(const Analysis &analysis);

/// The JSON of github-action-benchmark's tool "customSmallerIsBetter".
std::string action_benchmark_json(const Analysis &analysis);

} // namespace forkwise::report
