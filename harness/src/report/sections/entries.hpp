// Results as table entries and as words in a sentence.
#pragma once

#include "analysis/choice.hpp"
#include "report/document/document.hpp"

namespace forkwise::report {

Entry count_entry(double count);
Entry time_entry(double nanoseconds);
/// Marked with * if oversubscribed.
Entry threads_entry(const Result &result);

/// The median time, marked with ~ if the machine was busy; or why there is none.
Entry time_entry(const Result *result);
/// A time with its interval.
Entry interval_entry(const stats::Estimate &time);
/// A ratio with its interval.
Entry ratio_entry(const stats::Estimate &ratio);
/// The same, marked with † if it is from fresh rounds.
Entry ratio_entry(const Ratio &ratio);
/// The verdict with its figures: "2.58 times slower (2.47 to 2.74)", "ties: 1.00x (0.99 to 1.01)".
Entry verdict_entry(const Ratio &ratio);
/// "2.58 times slower", "ties" or "inconclusive".
std::string verdict_words(const Ratio &ratio);
/// "1.03 to 29.0 times slower", for ratios of times.
std::string range_words(double least, double most);

/// The status, or "not run".
std::string outcome_of(const Result &result);

/// "a, b and c".
std::string listed(const Strings &items);

/// "48 threads", and for pinned threads what they reach: "192 threads (with SMT)".
std::string threads_words(const Run &run, const Result &result);
/// Where along an axis of pinned threads a second socket and the SMT siblings begin.
std::vector<Border> borders_of(const Run &run, const Result &like);

/// Why there is no advice, as a sentence; empty if there is no doubt.
std::string doubt_words(Doubt doubt);
/// Adds a finding's sentence, or says why the cells do not support it.
void add_finding(Section &section, const Results &cells, const std::string &sentence);
/// What the control arms among cells like these say about the noise.
std::string noise_words(const Analysis &analysis, const Results &cells);

} // namespace forkwise::report
