#include "report/charts/chart.hpp"

#include "report/charts/palette.hpp"
#include "report/document/text.hpp"
#include "stats/format.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <limits>

namespace forkwise::report {
namespace {

constexpr double canvas_width = 860;
constexpr std::size_t widest_title = 100;
constexpr std::size_t widest_subtitle = 140;
constexpr std::size_t widest_row_label = 72;
constexpr std::size_t widest_series_name = 28;

/// The smallest range that holds the positive values it has seen.
struct Extent {
    double low = std::numeric_limits<double>::infinity();
    double high = 0;

    void cover(double value) {
        if (!(value > 1e-30 && value < 1e30)) return; // An axis has a tick for each power of ten.
        low = std::min(low, value);
        high = std::max(high, value);
    }
    void cover(const stats::Estimate &estimate) {
        for (const double value : {estimate.value, estimate.low, estimate.high}) cover(value);
    }
    [[nodiscard]] bool empty() const { return high == 0; }
    [[nodiscard]] Extent padded() const {
        const double room = std::max(std::pow(high / low, 0.05), 1.1);
        return {low / room, high * room};
    }
};

/// Builds NAME.tsv, which plots/style.gp reads.
class Texts {
public:
    void add(std::string_view kind, double number, std::string_view text = "") {
        // In a data file gnuplot undoes backslash escapes, and a quote would end the field.
        const std::string field = escaped(one_line(text), {{'\\', "\\\\"}, {'"', "\\042"}});
        content_ += fmt::format("{}\t{:.9g}\t\"{}\"\n", kind, number, field);
    }
    void add_frame(const Heading &heading, double height, std::string_view x_label,
                   std::string_view y_label) {
        add("canvas", canvas_width);
        add("canvas", height);
        add("title", 0, shortened(heading.title, widest_title));
        add("title", 0, shortened(heading.subtitle, widest_subtitle));
        add("axis", 0, x_label);
        add("axis", 0, y_label);
    }
    void add_ranges(Extent x, Extent y) {
        for (const double end : {x.low, x.high, y.low, y.high}) add("range", end);
    }
    template <typename Named>
    void add_series(const std::vector<Named> &series) {
        std::vector<std::string> names;
        names.reserve(series.size());
        for (const Named &one : series) names.push_back(one.name);
        const std::vector<Pen> pens = pens_for(names);
        for (std::size_t i = 0; i < names.size(); ++i)
            add("series", pens[i].colour, shortened(names[i], widest_series_name));
        for (const Pen &pen : pens) add("shape", pen.shape);
    }
    [[nodiscard]] const std::string &content() const { return content_; }

private:
    std::string content_;
};

/// Round numbers within the range: the finest series of them that does not crowd the axis.
std::vector<double> round_numbers(Extent range) {
    const std::vector<double> series[] = {
        {1, 1.1, 1.2, 1.4, 1.6, 1.8, 2, 2.5, 3, 3.5, 4, 4.5, 5, 6, 7, 8, 9},
        {1, 1.5, 2, 3, 4, 6, 8},
        {1, 2, 5},
        {1, 3},
        {1}};
    constexpr std::size_t most = 9;
    std::vector<double> numbers;
    for (const std::vector<double> &steps : series) {
        numbers.clear();
        for (int power = static_cast<int>(std::floor(std::log10(range.low)));
             std::pow(10, power) <= range.high; ++power)
            for (const double step : steps)
                if (const double n = step * std::pow(10, power); n >= range.low && n <= range.high)
                    numbers.push_back(n);
        if (numbers.size() <= most) break;
    }
    return numbers;
}

std::string tick_label(double value, Scale::Unit unit) {
    if (unit == Scale::Unit::count && value >= 1000) return stats::format_count(value);
    if (unit != Scale::Unit::time)
        return fmt::format("{:g}{}", value, unit == Scale::Unit::factor ? "x" : "");
    for (const char *name : {"ns", "µs", "ms"}) {
        if (value < 999.5) return fmt::format("{:.3g} {}", value, name);
        value /= 1000;
    }
    return fmt::format("{:.3g} s", value);
}

void add_ticks(Texts &texts, std::string_view kind, const Scale &scale, Extent range) {
    // A tick's label is a format string to gnuplot.
    for (const auto &[place, label] : scale.ticks)
        texts.add(kind, place, escaped(label, {{'%', "%%"}}));
    if (!scale.ticks.empty()) return;
    for (const double place : round_numbers(range))
        texts.add(kind, place, tick_label(place, scale.unit));
}

/// Two blank lines end a block, which gnuplot selects with `index`.
constexpr const char *end_of_block = "\n\n";

std::string number_field(double value) {
    return std::isfinite(value) ? fmt::format("{:.6g}", value) : "NaN";
}

std::string block(std::size_t series, const std::vector<Point> &points) {
    std::string rows;
    for (const Point &point : points)
        rows += fmt::format("{},{:.9g},{},{},{},{:d}\n", series + 1, point.x,
                            number_field(point.y.value), number_field(point.y.low),
                            number_field(point.y.high), point.oversubscribed);
    return rows + end_of_block;
}

std::vector<Trace> with_data(std::vector<Trace> traces) {
    const auto blank = [](const Trace &trace) {
        return std::none_of(trace.points.begin(), trace.points.end(),
                            [](const Point &point) { return point.x > 0 && point.y.value > 0; });
    };
    traces.erase(std::remove_if(traces.begin(), traces.end(), blank), traces.end());
    return traces;
}

Chart assemble(const Heading &heading, const char *script, std::string numbers,
               const Texts &texts) {
    return {slug(heading.name), heading.title, script, std::move(numbers), texts.content(), ""};
}

} // namespace

std::optional<Chart> make_chart(const LinePlot &plot) {
    const std::vector<Trace> traces = with_data(plot.traces);
    const std::vector<Trace> guides = with_data(plot.guides);
    if (traces.empty()) return std::nullopt;

    Extent x;
    Extent y;
    std::string numbers = "series,x,y,low,high,oversubscribed\n";
    std::size_t series = 0;
    for (const std::vector<Trace> *group : {&traces, &guides}) {
        for (const Trace &trace : *group) {
            numbers += block(series++, trace.points);
            for (const Point &point : trace.points) {
                x.cover(point.x);
                y.cover(point.y);
            }
        }
    }

    if (x.empty() || y.empty()) return std::nullopt;

    Texts texts;
    texts.add_frame(plot.heading, 480, plot.x.label, plot.y.label);
    texts.add_ranges(x.padded(), y.padded());
    add_ticks(texts, "xtic", plot.x, x.padded());
    add_ticks(texts, "ytic", plot.y, y.padded());
    texts.add_series(traces);
    for (const Trace &guide : guides) texts.add("guide", 0, guide.name);
    for (const Border &border : plot.borders)
        if (border.x >= x.low && border.x < x.high) texts.add("border", border.x, border.label);
    if (plot.shaded_from && *plot.shaded_from < x.high)
        texts.add("shade", std::max(*plot.shaded_from, x.padded().low), plot.shade_label);
    return assemble(plot.heading, "lines.gp", std::move(numbers), texts);
}

std::optional<Chart> make_chart(const RatioPlot &plot) {
    std::vector<Trace> traces = with_data(plot.traces);
    if (traces.empty()) return std::nullopt;

    Extent x{1 / (1 + plot.margin), 1 + plot.margin};
    const auto lanes = static_cast<double>(traces.size());
    std::string numbers = "series,y,x,low,high,oversubscribed\n";
    for (std::size_t series = 0; series < traces.size(); ++series) {
        for (Point &point : traces[series].points) {
            x.cover(point.y);
            point.x += (static_cast<double>(series) + 1) / (lanes + 1) - 0.5;
        }
        numbers += block(series, traces[series].points);
    }

    const auto rows = static_cast<double>(plot.rows.size());
    const double plot_height = std::max(rows * std::max(28.0, 9 * lanes + 9), 24 * lanes + 24);
    Texts texts;
    texts.add_frame(plot.heading, 130 + plot_height, plot.ratio_label, "");
    texts.add_ranges(x.padded(), {rows + 0.5, 0.5});
    add_ticks(texts, "xtic", {"", Scale::Unit::factor}, x.padded());
    texts.add_series(traces);
    texts.add("band", 1 + plot.margin);
    std::size_t widest = 0;
    for (const std::string &row : plot.rows) {
        texts.add("row", 0, shortened(row, widest_row_label));
        widest = std::max(widest, std::min(width_of(row), widest_row_label));
    }
    texts.add("left", 30 + 6.4 * static_cast<double>(widest));
    return assemble(plot.heading, "ratios.gp", std::move(numbers), texts);
}

std::optional<Chart> make_chart(const HeatMap &map) {
    Extent speedups;
    std::string numbers = "series,column,row,speedup,oversubscribed\n";
    for (std::size_t series = 0; series < map.panels.size(); ++series) {
        for (const HeatMap::Tile &tile : map.panels[series].tiles) {
            speedups.cover(tile.speedup);
            numbers += fmt::format("{},{},{},{},{:d}\n", series + 1, tile.column + 1, tile.row + 1,
                                   number_field(tile.speedup), tile.oversubscribed);
        }
        numbers += end_of_block;
    }
    if (speedups.empty()) return std::nullopt;

    const std::size_t fit = map.columns.size() <= 4 ? 3 : map.columns.size() <= 7 ? 2 : 1;
    const std::size_t down = (map.panels.size() + fit - 1) / fit;
    const std::size_t across = (map.panels.size() + down - 1) / down;
    const auto columns = static_cast<double>(map.columns.size());
    const auto rows = static_cast<double>(map.rows.size());

    Texts texts;
    texts.add_frame(map.heading, 60 + static_cast<double>(down) * (90 + std::max(32 * rows, 130.0)),
                    map.column_label, map.row_label);
    texts.add_ranges({0.5, columns + 0.5}, {0.5, rows + 0.5});
    double place = 0;
    for (const double column : map.columns) texts.add("xtic", ++place, stats::format_count(column));
    place = 0;
    for (const double row : map.rows) texts.add("ytic", ++place, stats::format_count(row));
    for (const Border &border : map.borders)
        if (const auto beyond = std::upper_bound(map.columns.begin(), map.columns.end(), border.x);
            beyond != map.columns.begin() && beyond != map.columns.end())
            texts.add("border", static_cast<double>(beyond - map.columns.begin()) + 0.5,
                      border.label);
    texts.add_series(map.panels);
    texts.add("panels", static_cast<double>(across));
    // A thousandfold slowdown would otherwise bleach every gain.
    texts.add("reach", std::max({2.0, speedups.high, std::min(1 / speedups.low, 8.0)}));
    return assemble(map.heading, "heatmap.gp", std::move(numbers), texts);
}

} // namespace forkwise::report
