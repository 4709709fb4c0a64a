// What a reader of a run came for, in a few lines.

#include "analysis/select.hpp"
#include "report/sections/sections.hpp"

#include <utility>

namespace forkwise::report {
namespace {

constexpr std::size_t most_words = 80, most_answer_rows = 10;

std::size_t words_in(const std::string &text) {
    return text.empty() ? 0 : 1 + ranges::count(text, ' ');
}

/// A section opens with its finding.
Statement opening_of(const Section &section) {
    const auto *text = section.blocks.empty() || section.blocks[0].depth != Depth::brief
                           ? nullptr
                           : std::get_if<Paragraph>(&section.blocks[0].content);
    return {text ? text->text : "", section.title};
}

/// The topic that says most about what to use: the largest grid, or else the most cases with
/// rivals.
const Topic *leading_topic(const Findings &findings) {
    const auto weight = [](const Topic &topic) {
        const std::size_t grid =
            topic.choice ? groups(topic.choice->cells, axis::scheduler).size() : 0;
        return std::tuple(grid > 2 ? grid : 0, !topic.standings.empty(), topic.cases.size(),
                          topic.cells.size());
    };
    const auto lead = ranges::max_element(findings.topics, {}, weight);
    return lead == findings.topics.end() ? nullptr : &*lead;
}

} // namespace

Answer answer_of(const Analysis &analysis, const Findings &findings,
                 const std::vector<Section> &sections) {
    std::vector<Statement> lines = {
        opening_of(*ranges::find(sections, failures_title, &Section::title))};
    // Whoever sets values against their defaults asks about those, and not about schedulers.
    const bool is_of_parameters =
        !findings.departures.empty() && doubt_about(analysis.all()) == Doubt::none;
    const Topic *lead = is_of_parameters ? nullptr : leading_topic(findings);
    Answer answer = lead ? advice_on(analysis, *lead) : advice_on(findings.departures);
    for (const Statement &line : std::exchange(answer.lines, {}))
        lines.push_back({line.text, lead ? title_of(*lead) : departures_title});
    if (answer.table.rows.size() > most_answer_rows) {
        answer.table.omitted = answer.table.rows.size() - most_answer_rows;
        answer.table.rows.resize(most_answer_rows);
    }
    answer.table.drop_blank_columns();
    lines.push_back({executor_words(analysis, findings.executor), executor_title});
    if (lead && lead->choice && lead->choice->doubt == Doubt::none)
        lines.push_back({excess_words(findings, mapped(lead->choice->candidates, &Candidate::best)),
                         excess_title});
    // Without a grid or a ladder, the other findings are what the run is about.
    const bool has_grid =
        lead && lead->choice && lead->choice->cells.size() > 2 * lead->choice->candidates.size();
    if (!has_grid && !is_of_parameters && findings.executor.widest.empty())
        for (const Section &section : sections)
            if (!(lead && section.title == title_of(*lead)) && section.title != excess_title &&
                section.title != departures_title)
                lines.push_back(opening_of(section));

    std::size_t words = 0;
    std::set<std::string> said = {""};
    for (const Statement &line : lines) {
        const std::size_t cost = words_in(line.text) + 1; // And the link.
        if (words + cost > most_words || !said.insert(line.text).second) continue;
        words += cost;
        answer.lines.push_back(line);
    }
    if (answer.lines.empty())
        answer.lines = {{"These cells support no short answer; see the tables."}};
    return answer;
}

} // namespace forkwise::report
