// Every scheduler of a sweep against the others.

#include "analysis/select.hpp"
#include "report/document/text.hpp"
#include "report/sections/axes.hpp"
#include "report/sections/entries.hpp"
#include "report/sections/sections.hpp"
#include "report/sections/trends.hpp"
#include "stats/format.hpp"
#include "support/text.hpp"

#include <format>

namespace forkwise::report {
namespace {

/// The library's own schedulers come first in SchedulerOrder, so these are they.
constexpr std::size_t most_baselines = 4;
constexpr std::size_t most_chart_rows = 24;

/// A sweep as cases, each run by several schedulers.
struct Field {
    const Analysis &analysis;
    Results cells; ///< Without the serial references, unless there is nothing else.
    Results cases;
    Strings schedulers; ///< With the serial references.
    Strings baselines;  ///< Those that get a column of ratios.
    Axes axes;          ///< Of the cases.
};

Field field_of(const Analysis &analysis, const Results &results) {
    Results cells = scheduled(results);
    Strings baselines = schedulers_of(cells);
    baselines.resize(std::min(baselines.size(), most_baselines));
    if (cells.empty()) cells = by_scheduler(results).rbegin()->second;
    return {analysis,        cells,
            cases_of(cells), schedulers_of(results),
            baselines,       Axes(analysis, cells, axis::scheduler)};
}

Table times_table(const Field &field) {
    Table table{field.axes.caption("Median times"), field.axes.headings(field.schedulers)};
    return table.add_each(field.cases, [&](const Result *one) {
        return field.axes.row(*one, mapped(field.schedulers, [&](const std::string &scheduler) {
            return time_entry(field.analysis.on(scheduler, *one));
        }));
    });
}

Entry mean_entry(const Analysis &analysis, const Results &cases, const std::string &scheduler,
                 const std::string &baseline) {
    if (scheduler == baseline) return {};
    if (cases.size() == 1)
        return verdict_entry(
            analysis.ratio(analysis.on(scheduler, *cases[0]), analysis.on(baseline, *cases[0])));
    const std::vector<double> ratios = standing_of(analysis, cases, scheduler, baseline).ratios;
    if (ratios.empty()) return stats::format_number(NAN);
    const double mean = stats::geometric_mean(ratios);
    return {
        std::format("{}x [{}, {}]{}", stats::format_number(mean),
                    stats::format_number(ratios.front()), stats::format_number(ratios.back()),
                    ratios.size() == cases.size() ? "" : " in " + counted(ratios.size(), "case")),
        mean};
}

/// One scheduler's speed-ups, for cells that differ only in threshold and threads.
Table grid_table(const Analysis &analysis, const Results &cells) {
    return table_by_threads(
        analysis, cells, "Speed-up over plain serial code", [&](const Result *cell) {
            if (!cell || !cell->time.known()) return time_entry(cell);
            Entry entry = ratio_entry(stats::exactly(analysis.speedup(*cell).value));
            if (cell->disturbed) entry.text.insert(0, "~");
            return entry;
        });
}

bool is_grid(const Choice &choice) {
    return !choice.candidates.empty() && choice.candidates[0].speedup.known() &&
           by(&CellKey::threads, choice.cells).size() > 1 &&
           by(&CellKey::threshold, choice.cells).size() > 1;
}

/// The ratios behind a choice, which the tables of equal settings do not hold.
Table evidence_table(const Analysis &analysis, const Choice &choice) {
    const Axes axes(analysis, choice.cells);
    Table table{axes.caption("The best cells against each other, and against fewer threads"),
                {"Cell", "Against", "Verdict"}};
    const auto add = [&](const Ratio &ratio) {
        if (ratio.known() && ratio.candidate != ratio.baseline)
            table.rows.push_back(
                {axes.label(*ratio.candidate), axes.label(*ratio.baseline), verdict_entry(ratio)});
    };
    for (const Candidate &one : choice.candidates) add(one.against_reference);
    if (!choice.candidates.empty())
        for (const Ratio &ratio : choice.candidates[choice.recommended].fewer_threads) add(ratio);
    return table;
}

const std::string &main_baseline(const Field &field) {
    const auto usual = ranges::find(field.schedulers, default_scheduler);
    return usual != field.schedulers.end() ? *usual : field.baselines[0];
}

Table means_table(const Field &field) {
    if (field.baselines.empty() || field.schedulers.size() < 2) return {};
    const auto by_threads = by(&CellKey::threads, field.cases);
    const bool has_verdicts = by_threads.size() == field.cases.size();
    // Several columns of verdicts are too wide for a terminal, and the next table has them all.
    const Strings baselines = has_verdicts ? Strings{main_baseline(field)} : field.baselines;
    Table table{field.axes.caption(has_verdicts
                                       ? "Each one's time against another's"
                                       : "Each one's time over another's: the geometric mean "
                                         "over the cases above, then [its best case, its worst]"),
                {"Threads", arm_heading(field.analysis, *field.cells[0])}};
    for (const std::string &baseline : baselines) table.headings.push_back("Against " + baseline);
    for (const Results &cases : views::values(by_threads))
        for (const std::string &scheduler : field.schedulers)
            if (baselines != Strings{scheduler})
                table.add([&] {
                    return Row{threads_entry(*cases[0]), scheduler} +
                           mapped(baselines, [&](const std::string &baseline) {
                               return mean_entry(field.analysis, cases, scheduler, baseline);
                           });
                });
    return table;
}

/// A column that compares each cell with the one that `move` turns its key into.
struct Contrast {
    std::string heading;
    std::function<void(CellKey &)> move;
    bool as_gain = false;
};

/// Contrasts with the fewest threads, the first pinning, and each parameter's default or else its
/// first value.
std::vector<Contrast> contrasts_of(const Results &cells) {
    std::vector<Contrast> contrasts;
    if (const auto counts = by(&CellKey::threads, cells); counts.size() > 1) {
        const int fewest = counts.begin()->first;
        contrasts.push_back({"Gain over " + counted(fewest, "thread"),
                             [fewest](CellKey &key) { key.threads = fewest; }, true});
    }
    if (const auto pins = by(&CellKey::pin, cells); pins.size() > 1) {
        const std::string first = pins.begin()->first;
        contrasts.push_back({"Against pin " + first, [first](CellKey &key) { key.pin = first; }});
    }
    std::map<std::string, std::set<std::string>> values;
    for (const Result *result : cells)
        for (const auto &[name, value] : result->key().params) values[name].insert(value);
    for (const auto &[name, choices] : values) {
        if (any(cells, [&](const Result &one) { return !one.key().params.contains(name); }))
            contrasts.push_back(
                {"Against the default " + name, [name](CellKey &key) { key.params.erase(name); }});
        else if (const std::string &first = *choices.begin(); choices.size() > 1)
            contrasts.push_back({std::format("Against {}={}", name, first),
                                 [name, first](CellKey &key) { key.params[name] = first; }});
    }
    return contrasts;
}

Row ratio_row(const Field &field, const std::vector<Contrast> &contrasts, const Result &result) {
    const Analysis &analysis = field.analysis;
    const double megabytes = result.counter("peak_rss_kb").value / 1024;
    Row row = {result.key().scheduler,
               time_entry(&result),
               {stats::format_number(megabytes), megabytes},
               ratio_entry(analysis.speedup(result))};
    for (const std::string &name : field.baselines) {
        const Result *baseline = analysis.on(name, result);
        row.push_back(baseline == &result ? Entry()
                                          : verdict_entry(analysis.ratio(&result, baseline)));
    }
    for (const Contrast &contrast : contrasts) {
        CellKey key = result.key();
        contrast.move(key);
        const Result *other = analysis.find(*result.sweep, key);
        row.push_back(other == &result   ? Entry()
                      : contrast.as_gain ? ratio_entry(analysis.ratio(other, &result))
                                         : verdict_entry(analysis.ratio(&result, other)));
    }
    return field.axes.row(result, row);
}

Table ratios_table(const Field &field) {
    const std::vector<Contrast> contrasts = contrasts_of(field.cells);
    Table table{field.axes.caption("Each cell against the others, with intervals"),
                field.axes.headings({arm_heading(field.analysis, *field.cells[0]), "Time",
                                     "Peak MiB", "Speed-up"})};
    for (const std::string &baseline : field.baselines)
        table.headings.push_back("Against " + baseline);
    for (const Contrast &contrast : contrasts) table.headings.push_back(contrast.heading);

    // A serial reference serves many cases, and is listed with the first.
    std::set<const Result *> listed_already;
    for (const Result *one : field.cases) {
        for (const std::string &scheduler : field.schedulers) {
            const Result *result = field.analysis.on(scheduler, *one);
            if (result != nullptr && (result->scheduled() || listed_already.insert(result).second))
                table.add([&] { return ratio_row(field, contrasts, *result); });
        }
    }
    return table;
}

/// The axes that a short label can leave out, because each of several workloads has one value
/// there.
unsigned implied_by_workload(const Results &cases) {
    const auto workloads = by(&CellKey::workload, cases);
    unsigned implied = workloads.size() > 1 ? axis::size | axis::threshold : 0;
    for (const auto &[workload, own] : workloads) {
        if (by(&CellKey::size, own).size() > 1) implied &= ~axis::size;
        if (by(&CellKey::threshold, own).size() > 1) implied &= ~axis::threshold;
    }
    return implied;
}

std::optional<Chart> ratios_chart(const Field &field) {
    if (field.baselines.size() < 2) return std::nullopt;
    const std::string &baseline = main_baseline(field);
    Results cases =
        field.cases.size() > most_chart_rows ? at_most_threads(field.cases) : field.cases;
    cases.resize(std::min(cases.size(), most_chart_rows));

    const Axes axes(field.analysis, cases, axis::scheduler | implied_by_workload(cases));
    RatioPlot plot{{"schedulers " + cases[0]->topic(),
                    std::format("Schedulers against {}: {}", baseline, cases[0]->topic()),
                    std::format("{}{}95% intervals; left is faster; the grey band is {}; hollow "
                                "marks are oversubscribed",
                                axes.shared(), axes.shared().empty() ? "" : "; ",
                                stats::format_minimum_margin())},
                   std::format("Time over {}'s time", baseline),
                   stats::minimum_margin};
    if (cases.size() < field.cases.size())
        plot.heading.title += std::format(" ({} of {} cases)", cases.size(), field.cases.size());
    for (const Result *one : cases) plot.rows.push_back(axes.label(*one));
    for (const std::string &scheduler : field.schedulers) {
        if (scheduler == baseline) continue;
        plot.traces.push_back({scheduler, {}});
        double row = 0;
        for (const Result *one : cases) {
            const Result *result = field.analysis.on(scheduler, *one);
            plot.traces.back().points.push_back(
                {++row, field.analysis.ratio(result, field.analysis.on(baseline, *one)),
                 one->oversubscribed});
        }
    }
    return make_chart(plot);
}

} // namespace

std::string title_of(const Topic &topic) {
    return "Comparison: " + topic.cells[0]->topic();
}

Section comparison(const Analysis &analysis, const Topic &topic) {
    Section section{title_of(topic)};
    const Field field = field_of(analysis, topic.cells);
    const Answer advice = advice_on(analysis, topic);
    section.add(Depth::brief, join(mapped(advice.lines, &Statement::text), " "));
    if (topic.choice)
        section.add(Depth::brief, evidence_table(analysis, *topic.choice));
    else if (!topic.standings.empty())
        section.add(Depth::brief, advice.table);

    // A mean over thresholds would mostly tell how many bad ones were tried.
    const bool grid = topic.choice && is_grid(*topic.choice);
    if (!grid) section.add(ratios_chart(field));
    add_trend_charts(section, analysis, field.cells);
    if (grid)
        for (const auto &[scheduler, own] : by_scheduler(topic.choice->cells))
            section.add(Depth::brief, grid_table(analysis, own));
    section.add(Depth::brief, times_table(field));
    if (!grid) section.add(Depth::brief, means_table(field));
    section.add(Depth::full, ratios_table(field));
    section.add(Depth::full, noise_words(analysis, field.cells));
    return section;
}

} // namespace forkwise::report
