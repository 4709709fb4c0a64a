#include "report/sections/trends.hpp"

#include "analysis/select.hpp"
#include "report/sections/axes.hpp"
#include "report/sections/entries.hpp"
#include "stats/format.hpp"

namespace forkwise::report {
namespace {

/// Past this many columns, rows or panels, a heat map's figures no longer fit.
constexpr std::size_t most_tiles_a_side = 20;

Heading heading(const Analysis &analysis, const Result &sample, const std::string &name,
                const std::string &title, unsigned varied, const char *note) {
    return {name + " " + sample.key().workload, title,
            describe(analysis, sample, varied | axis::scheduler) + "; " + note};
}

std::string axis_label(const char *name, const Analysis &analysis, const Result &sample,
                       std::string WorkloadInfo::*unit) {
    const std::string word = analysis.info(sample).*unit;
    return word.empty() ? name : std::string(name) + " (" + word + ")";
}

bool has_serial(const Analysis &analysis, const Results &cells) {
    const Result *serial = analysis.on(serial_scheduler, *cells[0]);
    return serial != nullptr && serial->time.known();
}

/// A plot of a line for each scheduler along one axis: of speed-up if asked and possible, or else
/// of time.
template <typename Field>
LinePlot plot_along(Field CellKey::*field, const Analysis &analysis, const Results &cells,
                    bool speedup) {
    LinePlot plot{{},
                  {},
                  speedup ? Scale{"Speed-up over plain serial code", Scale::Unit::factor}
                          : Scale{"Time for one run", Scale::Unit::time}};
    for (const auto &[scheduler, own] : by_scheduler(cells)) {
        plot.traces.push_back({scheduler, {}});
        for (const Result *result : own)
            plot.traces.back().points.push_back(
                {double(result->key().*field),
                 speedup ? analysis.speedup(*result).times(1) : result->time,
                 result->oversubscribed});
    }
    return plot;
}

std::optional<Chart> threshold_chart(const Analysis &analysis, const Results &family) {
    const Results cells = at_most_threads(family);
    const auto thresholds = by(&CellKey::threshold, cells);
    if (thresholds.size() < 2) return std::nullopt;

    LinePlot plot = plot_along(&CellKey::threshold, analysis, cells, false);
    plot.heading = heading(analysis, *cells[0], "threshold", "Time against threshold",
                           axis::threshold, "medians with 95% intervals");
    plot.x = {axis_label("Threshold", analysis, *cells[0], &WorkloadInfo::threshold_unit)};
    for (const char *reference : {serial_scheduler, serial_recursive_scheduler}) {
        plot.guides.push_back({reference, {}});
        for (const auto &[threshold, group] : thresholds)
            if (const Result *serial = analysis.on(reference, *group[0]))
                plot.guides.back().points.push_back(
                    {double(threshold), stats::exactly(serial->time.value)});
    }
    return make_chart(plot);
}

/// The cells at the threshold of the fastest of them.
Results at_best_threshold(const Analysis &analysis, const Results &family) {
    const Result *best = fastest(analysis, at_most_threads(family));
    return by(&CellKey::threshold, family)
        .at((best != nullptr ? best : family[0])->key().threshold);
}

std::optional<Chart> threads_chart(const Analysis &analysis, const Results &family) {
    const Results cells = at_best_threshold(analysis, family);
    const auto counts = by(&CellKey::threads, cells);
    if (counts.size() < 2) return std::nullopt;

    const bool speedup = has_serial(analysis, cells);
    const int cpus = analysis.run().machine.usable_cpus;
    LinePlot plot = plot_along(&CellKey::threads, analysis, cells, speedup);
    plot.heading = heading(analysis, *cells[0], speedup ? "speedup" : "threads",
                           speedup ? "Speed-up against threads" : "Time against threads",
                           axis::threads, "medians with 95% intervals");
    plot.x = {"Threads"};
    plot.shaded_from = cpus;
    plot.borders = borders_of(analysis.run(), *cells[0]);
    const int cores = analysis.run().machine.cpus().physical;
    std::set<int> corners = {std::clamp(cores, counts.begin()->first, counts.rbegin()->first)};
    for (const auto &[threads, group] : counts) {
        corners.insert(threads);
        if (counts.size() <= 12) plot.x.ticks.emplace_back(threads, std::to_string(threads));
    }
    if (speedup) {
        plot.guides = {{"ideal", {}}};
        for (const int threads : corners)
            plot.guides[0].points.push_back(
                {double(threads), stats::exactly(std::min(threads, cores))});
    }
    return make_chart(plot);
}

/// `like` gives the place on every other axis.
std::optional<Chart> size_chart(const Analysis &analysis, const Results &cells,
                                const Result &like) {
    for (const Results &line : groups(cells, axis::size | axis::scheduler)) {
        if (!ranges::contains(line, &like)) continue;
        if (by(&CellKey::size, line).size() < 3) break;
        const bool speedup = has_serial(analysis, line);
        LinePlot plot = plot_along(&CellKey::size, analysis, line, speedup);
        plot.heading =
            heading(analysis, like, "size", speedup ? "Speed-up against size" : "Time against size",
                    axis::size, "medians with 95% intervals");
        plot.x = {axis_label("Size", analysis, like, &WorkloadInfo::size_unit)};
        return make_chart(plot);
    }
    return std::nullopt;
}

template <typename Field>
std::vector<double> values_of(Field CellKey::*field, const Results &cells) {
    return {std::from_range, views::keys(by(field, cells))};
}

std::size_t place_of(double value, const std::vector<double> &values) {
    return ranges::lower_bound(values, value) - values.begin();
}

/// Speed-up by threshold and threads, for cells that differ in only those and the scheduler.
std::optional<Chart> heat_map(const Analysis &analysis, const Results &family) {
    HeatMap map{heading(analysis, *family[0], "heatmap", "Speed-up by threshold and threads",
                        axis::threshold | axis::threads,
                        "purple is faster than plain serial code, orange slower; * oversubscribed"),
                "Threads",
                axis_label("Threshold", analysis, *family[0], &WorkloadInfo::threshold_unit),
                values_of(&CellKey::threads, family), values_of(&CellKey::threshold, family)};
    map.borders = borders_of(analysis.run(), *family[0]);
    const auto panels = by_scheduler(family);
    if (std::min(map.columns.size(), map.rows.size()) < 2 ||
        std::max({map.columns.size(), map.rows.size(), panels.size()}) > most_tiles_a_side)
        return std::nullopt;
    for (const auto &[scheduler, own] : panels) {
        map.panels.push_back({scheduler, {}});
        for (const Result *result : own)
            map.panels.back().tiles.push_back({place_of(result->key().threads, map.columns),
                                               place_of(double(result->key().threshold), map.rows),
                                               analysis.speedup(*result).value,
                                               result->oversubscribed});
    }
    return make_chart(map);
}

} // namespace

LinePlot speedup_plot(const Analysis &analysis, const Results &cells) {
    return plot_along(&CellKey::threads, analysis, cells, true);
}

void add_trend_charts(Section &section, const Analysis &analysis, const Results &cells) {
    for (const auto &[workload, own] : by(&CellKey::workload, cells)) {
        const Results largest =
            groups(own, axis::scheduler | axis::threads | axis::threshold).back();
        section.add(threshold_chart(analysis, largest));
        section.add(threads_chart(analysis, largest));
        section.add(heat_map(analysis, largest));
        section.add(
            size_chart(analysis, own, *at_most_threads(at_best_threshold(analysis, largest))[0]));
    }
}

} // namespace forkwise::report
