// What the rest of the command needs from reports. A report reads runs and nothing else.
#pragma once

#include "analysis/analysis.hpp"

namespace forkwise::report {

/// A report for a terminal.
struct Printout {
    std::string answer; ///< On one screen, unless it is a verdict or advice with its table.
    std::string with_tables;
    Outcome outcome = Outcome::passed; ///< Of a comparison or a search.
};

/// Writes summary.csv, report.md, report.html and charts/ into the folder, and a comparison's
/// verdict.md or a search's advice.txt. Without gnuplot all but the charts is written, and the text
/// says so. Throws RunError if a file cannot be written.
Printout write_report(const std::vector<Run> &runs, const fs::path &folder);

/// What to type for this program in the current folder: `forkwise` only if the PATH leads here.
std::string own_command();

/// The formats that write_export knows.
Strings export_formats();

/// Writes the runs into the folder in a format that another tool reads, and returns the file's
/// path.
fs::path write_export(const std::string &format, const std::vector<Run> &runs,
                      const fs::path &folder);

} // namespace forkwise::report
