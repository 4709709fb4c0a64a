#include "report/verdict.hpp"

#include "report/document/text.hpp"
#include "stats/format.hpp"
#include "support/text.hpp"

#include <format>

namespace forkwise::report {
namespace {

using State = ComparedCell::State;

/// Someone's text as a code span, which Markdown shows as it is.
std::string code(std::string text, bool in_table = false) {
    text = escaped(text, {{'\n', " "}, {'|', in_table ? "\\|" : "|"}});
    std::string fence = "`";
    while (text.contains(fence)) fence += '`';
    const char *padding = fence.size() > 1 ? " " : "";
    return std::format("{0}{1}{2}{1}{0}", fence, padding, text);
}

std::string unstressed(const std::string &markdown) {
    return escaped(markdown, {{'*', ""}});
}

std::string headline(const Comparison &comparison) {
    const std::size_t all = comparison.cells.size();
    switch (comparison.outcome) {
    case Outcome::failed:
        return "**Failed:** not every cell could be measured on both sides.";
    case Outcome::regression:
        return std::format("**Regression:** the head is slower in {} of {} cells, confirmed on "
                           "fresh rounds at the {} level.",
                           comparison.count(State::slower), all, strict_alpha);
    case Outcome::too_noisy:
        return std::format("**Too noisy to decide** {} of {} cells. Try a larger --budget, fewer "
                           "cells or a quieter machine.",
                           comparison.count(State::open), all);
    case Outcome::passed:
        break;
    }
    return "**No regression.**";
}

std::string sensitivity(const Comparison &comparison) {
    if (std::isinf(comparison.sensitivity))
        return "Some cells had too few rounds to rule out any slowdown.";
    return std::format(
        "The smallest slowdown that this comparison could have seen in every measured cell is {}.",
        stats::format_percent(comparison.sensitivity));
}

Strings sentences(const Run &run, const Comparison &comparison) {
    Strings lines = {headline(comparison), sensitivity(comparison)};
    if (run.sides_are_same())
        lines.emplace_back("**Both sides ran the very same code,** so this tests no change.");
    if (const auto cells = ranges::count_if(comparison.cells, &ComparedCell::unverified))
        lines.push_back(std::format("Nothing checked the results of {}.", counted(cells, "cell")));
    if (const auto cells = ranges::count_if(comparison.cells, &ComparedCell::disturbed))
        lines.push_back(std::format("The machine was busy during {}.", counted(cells, "cell")));
    return lines;
}

/// Without its trouble, which is someone's text.
std::string verdict(const ComparedCell &cell) {
    static const std::map<State, std::string> words = {{State::not_slower, "not slower"},
                                                       {State::faster, "faster"},
                                                       {State::slower, "**slower**"},
                                                       {State::failed, "**failed:** "},
                                                       {State::skipped, "skipped: "}};
    if (cell.state != State::open) return words.at(cell.state);
    return cell.ratio.bounded()
               ? "at most " + stats::format_percent(cell.ratio.high - 1) + " slower"
               : "undecided";
}

/// The most urgent cells first.
Table table_of(std::vector<ComparedCell> cells, bool as_markdown) {
    auto urgency = [](const ComparedCell &cell) {
        return std::tuple(cell.state == State::failed, cell.state == State::slower,
                          cell.ratio.known() ? cell.ratio.value : 0);
    };
    ranges::stable_sort(cells, std::greater(), urgency);
    const auto quote = [&](const std::string &text) {
        return as_markdown && !text.empty() ? code(text, true) : text;
    };
    Table table{"", {"Cell", "Head / base time (95%)", "Rounds", "Verdict"}};
    for (const ComparedCell &cell : cells)
        table.rows.push_back(
            {quote(to_string(cell.key)) + (cell.unverified ? " (unverified)" : ""),
             {stats::format_ratio(cell.ratio), cell.ratio.value},
             std::format("{}{}", cell.ratio.count, cell.phase == Phase::confirm ? " fresh" : ""),
             (as_markdown ? verdict(cell) : unstressed(verdict(cell))) + quote(cell.trouble)});
    return table;
}

/// Runs of format 1 name their sides only in the verdict that was written with them.
std::string heading(const Run &run) {
    if (run.sides.contains("base") && run.sides.contains("head"))
        return std::format("## Base {} against head {}", code(run.sides.at("base").label),
                           code(run.sides.at("head").label));
    const fs::path earlier = run.folder / "verdict.md";
    return fs::exists(earlier) ? split(read_file(earlier), '\n')[0]
                               : "## " + code("forkwise " + shell_command(run.command));
}

} // namespace

std::string verdict_text(const Run &run, const Comparison &comparison) {
    std::string text =
        std::format("{}\n\n{}\n\n", heading(run), join(sentences(run, comparison), "\n"));
    for (const std::string &note : run.notes) text += code(note) + "\n\n";
    for (const auto &[scheduler, reason] : run.missing)
        text += std::format("{} is missing: {}\n\n", code(scheduler), code(reason));

    Table table = table_of(comparison.cells, true);
    table.rows.insert(table.rows.begin(),
                      {Row(table.headings.begin(), table.headings.end()), Row(4, "---")});
    std::size_t width = 0;
    for (const Row &row : table.rows) width = std::max(width, row[0].text.size());
    for (const Row &row : table.rows)
        text += std::format("| {:<{}} | {:<24} | {:<9} | {} |\n", row[0].text, width, row[1].text,
                            row[2].text, row[3].text);
    return text;
}

Answer verdict_answer(const Run &run, const Comparison &comparison, Section &section) {
    section.add(Depth::brief, table_of(comparison.cells, false));
    Answer answer;
    for (const std::string &line : sentences(run, comparison))
        answer.lines.push_back({unstressed(line)});
    return answer;
}

} // namespace forkwise::report
