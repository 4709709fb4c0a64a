#include "report/verdict.hpp"

#include "stats/format.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace forkwise::report {
namespace {

using State = ComparedCell::State;

/// Someone's text as a code span, which Markdown shows as it is.
std::string code(std::string text, bool in_table = false) {
    std::replace(text.begin(), text.end(), '\n', ' ');
    for (std::size_t at = 0; in_table && (at = text.find('|', at)) != std::string::npos; at += 2)
        text.insert(at, "\\");
    std::string fence = "`";
    while (text.find(fence) != std::string::npos) fence += '`';
    const char *padding = fence.size() > 1 ? " " : "";
    return fmt::format("{0}{1}{2}{1}{0}", fence, padding, text);
}

std::string headline(const Comparison &comparison) {
    auto count = [&](State state) {
        return std::count_if(comparison.cells.begin(), comparison.cells.end(),
                             [&](const ComparedCell &cell) { return cell.state == state; });
    };
    const std::size_t all = comparison.cells.size();
    switch (comparison.outcome) {
    case Comparison::Outcome::failed:
        return "**Failed:** not every cell could be measured on both sides.";
    case Comparison::Outcome::regression:
        return fmt::format("**Regression:** the head is slower in {} of {} cells, confirmed on "
                           "fresh rounds at the {} level.",
                           count(State::slower), all, strict_alpha);
    case Comparison::Outcome::too_noisy:
        return fmt::format("**Too noisy to decide** {} of {} cells. Try a larger --budget, fewer "
                           "cells or a quieter machine.",
                           count(State::open), all);
    case Comparison::Outcome::passed:
        break;
    }
    return "**No regression.**";
}

std::string sensitivity(const Comparison &comparison) {
    if (std::isinf(comparison.sensitivity))
        return "Some cells had too few rounds to rule out any slowdown.";
    return fmt::format(
        "The smallest slowdown that this comparison could have seen in every measured cell is {}.",
        stats::format_percent(comparison.sensitivity));
}

std::string verdict(const ComparedCell &cell) {
    switch (cell.state) {
    case State::not_slower:
        return "not slower";
    case State::faster:
        return "faster";
    case State::slower:
        return "**slower**";
    case State::failed:
        return "**failed:** " + code(cell.trouble, true);
    case State::skipped:
        return "skipped: " + code(cell.trouble, true);
    case State::open:
        break;
    }
    return cell.ratio.bounded()
               ? "at most " + stats::format_percent(cell.ratio.high - 1) + " slower"
               : "undecided";
}

std::string table(std::vector<ComparedCell> cells) {
    auto urgency = [](const ComparedCell &cell) {
        return std::tuple(cell.state == State::failed, cell.state == State::slower,
                          cell.ratio.known() ? cell.ratio.value : 0);
    };
    std::stable_sort(cells.begin(), cells.end(), [&](const auto &left, const auto &right) {
        return urgency(left) > urgency(right);
    });
    std::size_t width = 0;
    for (const ComparedCell &cell : cells)
        width = std::max(width, code(to_string(cell.key), true).size());
    auto row = [&](const std::string &name, const std::string &ratio, const std::string &rounds,
                   const std::string &said) {
        return fmt::format("| {:<{}} | {:<24} | {:<9} | {} |\n", name, width, ratio, rounds, said);
    };
    std::string text = row("Cell", "Head / base time (95%)", "Rounds", "Verdict") +
                       row("---", "---", "---", "---");
    for (const ComparedCell &cell : cells)
        text +=
            row(code(to_string(cell.key), true), stats::format_ratio(cell.ratio),
                fmt::format("{}{}", cell.ratio.count, cell.phase == Phase::confirm ? " fresh" : ""),
                verdict(cell));
    return text;
}

} // namespace

std::string verdict_text(const Comparison &comparison, const std::string &base,
                         const std::string &head) {
    std::string text = fmt::format("## Base {} against head {}\n\n{}\n{}\n\n", code(base),
                                   code(head), headline(comparison), sensitivity(comparison));
    for (const auto &[scheduler, reason] : comparison.missing)
        text += fmt::format("{} is missing: {}\n\n", code(scheduler), code(reason));
    return text + table(comparison.cells);
}

} // namespace forkwise::report
