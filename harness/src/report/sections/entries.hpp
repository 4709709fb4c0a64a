// Results as table entries and as words in a sentence.
#pragma once

#include "report/analysis/analysis.hpp"
#include "report/document/document.hpp"

namespace forkwise::report {

Entry count_entry(double count);
Entry time_entry(double nanoseconds);
/// Marked with * if oversubscribed.
Entry threads_entry(const Result &result);

/// The median time, or why there is none.
Entry time_entry(const Result *result);
/// A time with its interval.
Entry interval_entry(const stats::Estimate &time);
/// A ratio with its interval.
Entry ratio_entry(const stats::Estimate &ratio);
/// The same, followed by the verdict.
Entry verdict_entry(const Ratio &ratio);

/// The status, or "not run".
std::string outcome_of(const Result &result);

/// "a, b and c".
std::string listed(const std::vector<std::string> &items);

/// A ratio with its interval, saying so if it has not been confirmed on fresh rounds.
std::string stated(const Ratio &ratio);

} // namespace forkwise::report
