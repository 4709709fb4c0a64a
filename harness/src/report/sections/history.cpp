// Many runs as a trend along their commits.

#include "analysis/select.hpp"
#include "report/document/text.hpp"
#include "report/sections/axes.hpp"
#include "report/sections/entries.hpp"
#include "report/sections/sections.hpp"
#include "stats/format.hpp"

#include <format>

namespace forkwise::report {
namespace {

constexpr const char *changes_title = "Changes";
constexpr std::size_t most_commits_named = 2, most_ticks = 8;

std::string short_name(const History &history, std::size_t commit) {
    return slug(history.commits[commit]).substr(0, 7);
}

std::string cell_words(const Track &track, unsigned hidden = 0) {
    Result cell = *track.cell;
    const Cell without_arm = {cell.key().with(Arm::none)};
    cell.cell = &without_arm;
    return describe(*track.analysis, cell, hidden);
}

std::string caveat(const Change &change) {
    if (change.machine_changed) return "the machine changed there too";
    return change.is_borne_out ? "" : "no later commit bears it out yet";
}

/// The latest commits with a change, each with its largest.
Answer answer_from(const History &history) {
    Answer answer;
    std::set<std::size_t> commits;
    for (const Change &change : history.changes) {
        if (!commits.insert(change.commit).second || commits.size() > most_commits_named) continue;
        const Track &track = history.tracks[change.track];
        const auto others = ranges::count(history.changes, change.commit, &Change::commit) - 1;
        answer.lines.push_back(
            {std::format("At {}, after {}: {} became {}{}{}.{}", short_name(history, change.commit),
                         short_name(history, change.last_before), cell_words(track),
                         range_words(change.factor.value, change.factor.value),
                         track.reference.empty() ? "" : " against " + track.reference,
                         caveat(change).empty() ? "" : "; " + caveat(change),
                         others == 0 ? "" : " " + counted(others, "other cell") + " changed too."),
             changes_title});
    }
    if (commits.size() > most_commits_named)
        answer.lines.push_back({counted(commits.size() - most_commits_named, "earlier commit") +
                                    " brought changes too.",
                                changes_title});
    if (commits.empty())
        answer.lines = {
            {std::format("Over {}, none is shown to change a cell by more than {}.",
                         counted(history.commits.size(), "commit"), stats::format_minimum_margin()),
             "Trends"}};
    return answer;
}

Section changes(const History &history) {
    Section section{changes_title};
    Table table{"Each change came in after one commit, and by the next that was measured.",
                {"By commit", "After", "Cell", "Against", "Change", "Caveat"}};
    table.add_each(history.changes, [&](const Change &change) -> Row {
        const Track &track = history.tracks[change.track];
        Ratio ratio{change.factor};
        ratio.verdict = ratio.value < 1 ? stats::Verdict::faster : stats::Verdict::slower;
        return {short_name(history, change.commit),
                short_name(history, change.last_before),
                cell_words(track),
                track.reference,
                verdict_entry(ratio),
                caveat(change)};
    });
    section.add(Depth::brief, std::move(table));
    return section;
}

/// The tracks differ only in their scheduler.
std::optional<Chart> chart_of(const History &history, const std::vector<std::size_t> &tracks) {
    // Equal factors space the commits evenly on a logarithmic axis.
    const double step = std::pow(1000, 1.0 / double(history.commits.size()));
    const auto place = [&](std::size_t commit) { return std::pow(step, double(commit)); };
    const Track &first = history.tracks[tracks[0]];
    LinePlot plot{
        {"trend " + first.cell->key().workload, "Along the commits",
         cell_words(first, axis::scheduler) + "; medians with 95% intervals; lower is faster"},
        {"Commit"},
        {"Time over " + (first.reference.empty() ? "the first commit" : first.reference) +
             "'s time",
         Scale::Unit::factor}};
    const std::size_t stride = (history.commits.size() + most_ticks - 1) / most_ticks;
    for (std::size_t commit = 0; commit < history.commits.size(); commit += stride)
        plot.x.ticks.emplace_back(place(commit), short_name(history, commit));
    for (const std::size_t index : tracks) {
        const Track &track = history.tracks[index];
        plot.traces.push_back({track.cell->key().scheduler, {}});
        for (std::size_t commit = 0; commit < track.points.size(); ++commit)
            plot.traces.back().points.push_back({place(commit), track.points[commit].level});
    }
    std::set<std::size_t> marked;
    for (const Change &change : history.changes)
        if (ranges::contains(tracks, change.track) && marked.insert(change.commit).second)
            plot.borders.push_back(
                {place(change.commit) / std::sqrt(step), short_name(history, change.commit)});
    return make_chart(plot);
}

Table levels_table(const History &history, const std::vector<std::size_t> &tracks) {
    Table table{cell_words(history.tracks[tracks[0]], axis::scheduler) + ".",
                {"Commit", "Measured"}};
    for (const std::size_t track : tracks)
        table.headings.push_back(history.tracks[track].cell->key().scheduler);
    table.headings.emplace_back("Machine");
    for (std::size_t commit = 0; commit < history.commits.size(); ++commit)
        table.add([&] {
            const Run *run = history.tracks[tracks[0]].points[commit].run;
            Row row = {short_name(history, commit), run ? run->started : ""};
            for (const std::size_t track : tracks)
                row.push_back(ratio_entry(history.tracks[track].points[commit].level));
            row.emplace_back(run ? run->machine.cpu_model : "");
            return row;
        });
    return table;
}

Section trends(const History &history) {
    std::map<std::string, std::vector<std::size_t>> cases;
    Strings names;
    for (std::size_t index = 0; index < history.tracks.size(); ++index) {
        const Track &track = history.tracks[index];
        cases[names.emplace_back(track.cell->sweep->name + " " + track.reference + " " +
                                 cell_words(track, axis::scheduler))]
            .push_back(index);
    }
    // Only so many charts are drawn, so the cases that changed come first.
    const Strings order =
        mapped(history.changes, [&](const Change &change) { return names[change.track]; }) + names;

    Section section{"Trends"};
    section.add(
        Depth::brief,
        history.tracks[0].reference.empty()
            ? "Each level is the level of a comparison's base, times the ratio of its head to that "
              "base. An interval covers that one step, and the small errors of many steps add up."
            : "Each level is a cell's time over that of a reference which ran beside it, so the "
              "machine's speed cancels. A change that slows the reference as much does not show.");
    for (const std::string &name : order)
        if (const auto tracks = cases.extract(name)) {
            section.add(chart_of(history, tracks.mapped()));
            section.add(Depth::page, levels_table(history, tracks.mapped()));
        }
    return section;
}

} // namespace

Document history_document(const std::vector<Analysis> &analyses, const History &history) {
    Document document{"Trend: " + analyses[0].run().title,
                      std::format("{} over {}, in the order in which they were measured.",
                                  counted(analyses.size(), "run"),
                                  counted(history.commits.size(), "commit")),
                      answer_from(history),
                      {},
                      {changes(history), trends(history)}};
    if (history.gaps > 0)
        document.warnings.push_back(
            counted(history.gaps, "comparison") +
            " had a base that no earlier one reached. A change in such a gap is not seen.");
    const auto warn = [&](bool (*counts)(const Result &), const char *text) {
        const auto runs = ranges::count_if(
            analyses, [&](const Analysis &one) { return ranges::any_of(one.results(), counts); });
        if (runs > 0) document.warnings.push_back(counted(runs, "run") + text);
    };
    warn([](const Result &one) { return one.cell->failure() != nullptr; },
         " had failed cells, which leave gaps.");
    warn([](const Result &one) { return one.unverified; },
         " had cells whose results nothing checked.");
    warn([](const Result &one) { return one.disturbed; },
         " had cells that a busy machine disturbed.");
    warn([](const Result &one) { return one.time.known() && !one.time.bounded(); },
         " had cells with too few rounds to show a change.");
    return document;
}

} // namespace forkwise::report
