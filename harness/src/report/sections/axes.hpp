// Naming cells by what tells them apart.
#pragma once

#include "analysis/analysis.hpp"
#include "report/document/document.hpp"

#include <functional>

namespace forkwise::report {

/// The axes of a set of results, split into those that vary, which become a table's first columns,
/// and those that do not, which belong in its caption.
class Axes {
public:
    /// `hidden` names axes (see select.hpp) that the caller shows in some other way.
    Axes(const Analysis &analysis, const Results &results, unsigned hidden = 0);

    /// A heading for each varying axis, then the given ones.
    Strings headings(const Strings &more) const;
    /// An entry for each varying axis, then the given ones.
    Row row(const Result &result, const Row &more) const;
    /// Where the result lies on the varying axes, such as "threshold 2, 4 threads".
    std::string label(const Result &result) const;
    /// What all the results share, such as "sum, 1,000,000 elements".
    const std::string &shared() const { return shared_; }
    /// "LEAD (shared)." for a table's caption.
    std::string caption(const std::string &lead) const;

    struct Axis {
        std::string heading;
        std::function<Entry(const Result &)> entry;
        std::function<std::string(const Result &)> phrase; ///< May give nothing.
    };

private:
    std::vector<Axis> varying_;
    std::string shared_;
};

/// The heading for what stands where schedulers do: "Scheduler" or "Program".
const char *arm_heading(const Analysis &analysis, const Result &result);

/// A row for each line of cells that differ only in threads, and a column for each thread count.
/// `entry_of` gets null for a cell that the plan lacks.
Table table_by_threads(const Analysis &analysis, const Results &cells, const std::string &lead,
                       const std::function<Entry(const Result *)> &entry_of);

/// The result's place on every axis but the hidden ones, as a phrase.
std::string describe(const Analysis &analysis, const Result &result, unsigned hidden = 0);

} // namespace forkwise::report
