// What the rest of the command needs from reports. A report reads runs and nothing else.
#pragma once

#include "results/run.hpp"

#include <string>
#include <vector>

namespace forkwise::report {

/// Writes summary.csv, report.md, report.html and charts/ into the folder, and returns the findings
/// and tables as text for a terminal. Without gnuplot all but the charts is written, and the text
/// says so. Throws RunError if a file cannot be written.
std::string write_report(const std::vector<Run> &runs, const fs::path &folder);

/// The cells that the sweep's findings rest on, going by its screening rounds. These are the ones
/// to measure again on fresh rounds.
std::vector<CellKey> headline_cells(const Run &run, const Sweep &sweep);

/// The formats that write_export knows.
std::vector<std::string> export_formats();

/// Writes the runs into the folder in a format that another tool reads, and returns the file's
/// path.
fs::path write_export(const std::string &format, const std::vector<Run> &runs,
                      const fs::path &folder);

} // namespace forkwise::report
