// The parts of a report. They put what analysis/ has found into words, tables and charts.
#pragma once

#include "analysis/findings.hpp"
#include "analysis/history.hpp"
#include "analysis/tuning.hpp"
#include "report/document/document.hpp"

namespace forkwise::report {

// The titles that the answer links to.
inline constexpr const char *executor_title = "Executor, work stealing and async mode",
                            *failures_title = "Cells without a result",
                            *departures_title = "Parameters against their defaults",
                            *excess_title = "Speed-ups above the thread count";
std::string title_of(const Topic &topic);

/// A document that so far has the run's origin, its warnings and its failures.
Document document_for(const Analysis &analysis, std::string title);

/// At most 80 words and one small table.
Answer answer_of(const Analysis &analysis, const Findings &findings,
                 const std::vector<Section> &sections);

Section executor_tie(const Analysis &analysis, const ExecutorFinding &finding);
/// The same in one sentence; empty if there is nothing to say.
std::string executor_words(const Analysis &analysis, const ExecutorFinding &finding);
Section published_grid(const Analysis &analysis, const PublishedFinding &finding);
Section efficiency(const Analysis &analysis, const std::vector<std::vector<Efficiency>> &families);
Section starvation(const Analysis &analysis, const Results &cells);
Section latency(const Analysis &analysis, const Results &cells);

/// Every scheduler of a topic against the others.
Section comparison(const Analysis &analysis, const Topic &topic);
/// What each value of a parameter is worth; empty if no sweep has its default too.
Section departures(const Findings &findings);
Answer advice_on(const std::vector<Standing> &departures);
/// What to use. The lines have no evidence yet.
Answer advice_on(const Analysis &analysis, const Topic &topic);
/// The same for a search, whose finalists go into the section.
Answer advice_on(const Analysis &analysis, const Tuning &tuning, const Findings &findings,
                 Section &finalists);

// These cover the whole run.
Section failures(const Analysis &analysis);
/// Why cells that did not fail have no time, a line for each scheduler and reason.
Strings refusals(const Analysis &analysis);
Section excesses(const Analysis &analysis, const std::vector<Excess> &found);
/// Why one of the cells has a speed-up above its thread count; empty if none has, beyond noise.
std::string excess_words(const Findings &findings, const Results &cells);
Section fork_counts(const Analysis &analysis);
Section every_cell(const Analysis &analysis);
Section conditions(const Analysis &analysis);

Document history_document(const std::vector<Analysis> &analyses, const History &history);

/// The cells of runs that cannot be merged, such as those of different machines.
Section side_by_side(const std::vector<Analysis> &analyses);

} // namespace forkwise::report
