#include "report/charts/chart.hpp"

#include "report/charts/canvas.hpp"
#include "report/document/text.hpp"
#include "stats/format.hpp"

#include <cmath>
#include <format>

namespace forkwise::report {
namespace {

/// The narrow one fills a phone's page without being scaled down.
constexpr double wide_canvas = 760, narrow_canvas = 360;
/// Below a frame, for its ticks.
constexpr double tick_room = 33;

/// The smallest range that holds the positive values it has seen.
struct Extent {
    double low = HUGE_VAL;
    double high = 0;

    /// An axis has a tick for each power of ten.
    static bool suits(double value) { return value > 1e-30 && value < 1e30; }
    void cover(double value) {
        if (!suits(value)) return;
        low = std::min(low, value);
        high = std::max(high, value);
    }
    void cover(const stats::Estimate &estimate) {
        for (const double value : {estimate.value, estimate.low, estimate.high}) cover(value);
    }
    bool empty() const { return high == 0; }
    Axis padded() const {
        const double room = std::max(std::pow(high / low, 0.05), 1.1);
        return {low / room, high * room};
    }
};

/// Round numbers within the range: the finest series of them that does not crowd the axis.
std::vector<double> round_numbers(Axis range, std::size_t most) {
    const std::vector<double> series[] = {
        {1, 1.1, 1.2, 1.4, 1.6, 1.8, 2, 2.5, 3, 3.5, 4, 4.5, 5, 6, 7, 8, 9},
        {1, 1.5, 2, 3, 4, 6, 8},
        {1, 2, 5},
        {1, 3},
        {1}};
    std::vector<double> numbers;
    for (const std::vector<double> &steps : series) {
        numbers.clear();
        for (int power = int(std::floor(std::log10(range.from))); std::pow(10, power) <= range.to;
             ++power)
            for (const double step : steps)
                if (const double n = step * std::pow(10, power); n >= range.from && n <= range.to)
                    numbers.push_back(n);
        if (numbers.size() <= most) break;
    }
    return numbers;
}

std::string tick_label(double value, Scale::Unit unit) {
    if (unit == Scale::Unit::count && value >= 1000) return stats::format_count(value);
    if (unit != Scale::Unit::time)
        return std::format("{:g}{}", value, unit == Scale::Unit::factor ? "x" : "");
    for (const char *name : {"ns", "µs", "ms"}) {
        if (value < 999.5) return std::format("{:.3g} {}", value, name);
        value /= 1000;
    }
    return std::format("{:.3g} s", value);
}

Ticks ticks_of(const Scale &scale, Axis range, std::size_t most) {
    Ticks ticks = scale.ticks;
    if (ticks.empty())
        for (const double place : round_numbers(range, most))
            ticks.emplace_back(place, tick_label(place, scale.unit));
    return ticks;
}

/// Where a frame starts that has these to its left.
double left_of(const Ticks &ticks) {
    double widest = 0;
    for (const auto &tick : ticks) widest = std::max(widest, Canvas::width_of(tick.second));
    return Canvas::edge + widest + 12;
}

std::string figure_of(double value, Scale::Unit unit) {
    if (unit == Scale::Unit::time) return stats::format_time(value);
    if (unit == Scale::Unit::factor) return stats::format_number(value) + "x";
    return value == std::round(value) ? stats::format_count(value) : stats::format_number(value);
}

Reading reading_of(const std::string &subject, const Point &point, Scale::Unit unit) {
    std::string remark;
    if (point.y.bounded() && point.y.low < point.y.high)
        remark =
            std::format(" ({} to {})", figure_of(point.y.low, unit), figure_of(point.y.high, unit));
    return {subject, figure_of(point.y.value, unit),
            remark + (point.oversubscribed ? ", oversubscribed" : "")};
}

bool is_shown(const Point &point) {
    return Extent::suits(point.x) && Extent::suits(point.y.value);
}

/// Two blank lines end a block, which gnuplot selects with `index`.
constexpr const char *end_of_block = "\n\n";

std::string number_field(double value) {
    return std::isfinite(value) ? std::format("{:.6g}", value) : "NaN";
}

std::string block(std::size_t series, const std::vector<Point> &points) {
    std::string rows;
    for (const Point &point : points)
        rows += std::format("{},{:.9g},{},{},{},{:d}\n", series + 1, point.x,
                            number_field(point.y.value), number_field(point.y.low),
                            number_field(point.y.high), point.oversubscribed);
    return rows + end_of_block;
}

bool is_blank(const Trace &trace) {
    return ranges::none_of(trace.points,
                           [](const Point &point) { return point.x > 0 && point.y.value > 0; });
}

/// `lay_out` fills a canvas, and returns the place of each reading.
Chart assemble(const Heading &heading, const char *script, std::string numbers,
               std::vector<Reading> readings, auto lay_out) {
    const auto drawing = [&](double width) {
        Canvas canvas(width, heading);
        return canvas.finish(lay_out(canvas));
    };
    return {slug(heading.name),    heading.title,       script,
            std::move(numbers),    std::move(readings), drawing(wide_canvas),
            drawing(narrow_canvas)};
}

std::vector<Place> lay_out_lines(Canvas &canvas, const LinePlot &plot, Extent x, Extent y) {
    canvas.add_legend(mapped(plot.traces, &Trace::name), mapped(plot.guides, &Trace::name));
    canvas.write("label", plot.y.label);
    const Ticks y_ticks = ticks_of(plot.y, y.padded(), 9);
    const double left = left_of(y_ticks);
    const double width = canvas.width() - left - Canvas::edge,
                 height = canvas.is_narrow() ? 250 : 320;
    const Frame frame = {left, canvas.depth() + 8, width, height, x.padded(), y.padded()};
    canvas.add_frame(frame);
    canvas.add_x_ticks(frame, ticks_of(plot.x, frame.x, canvas.is_narrow() ? 6 : 9));
    canvas.add_y_ticks(y_ticks);
    canvas.skip(8 + frame.height + tick_room);
    canvas.write("x-label", plot.x.label);
    for (const Border &border : plot.borders)
        if (border.x >= x.low && border.x < x.high) canvas.add("border", border.x, border.label);
    if (plot.shaded_from && *plot.shaded_from < x.high)
        canvas.add("shade", std::max(*plot.shaded_from, frame.x.from), plot.shade_label);

    std::vector<Place> places;
    for (const Trace &trace : plot.traces)
        for (const Point &point : trace.points)
            if (is_shown(point)) places.push_back(frame.place(point.x, point.y.value));
    return places;
}

/// A row's label stands to its left, or where there is no room for that, above its marks.
std::vector<Place> lay_out_ratios(Canvas &canvas, const RatioPlot &plot, Extent x) {
    canvas.add_legend(mapped(plot.traces, &Trace::name), {});
    const double label_room =
        canvas.is_narrow() ? canvas.width() - 2 * Canvas::edge - 4 : 0.55 * canvas.width();
    Ticks labels;
    for (const std::string &row : plot.rows) {
        labels.emplace_back(0, shortened(row, Canvas::room_in(label_room)));
        canvas.add("row", 0, labels.back().second);
    }
    const double left = canvas.is_narrow() ? Canvas::edge : left_of(labels);
    const double above = canvas.is_narrow() ? 18 : 0;
    const double row_height = above + std::max(28.0, 9 * double(plot.traces.size()) + 9);
    const double headroom = above / row_height, rows = double(plot.rows.size());
    const double width = canvas.width() - left - Canvas::edge;
    const Axis downwards = {rows + 0.5, 0.5, false};
    const Frame frame = {left, canvas.depth(), width, rows * row_height, x.padded(), downwards};
    canvas.add_frame(frame);
    canvas.add_x_ticks(frame,
                       ticks_of({"", Scale::Unit::factor}, frame.x, canvas.is_narrow() ? 7 : 9));
    canvas.add("band", 1 + plot.margin);
    canvas.add("headroom", headroom);
    canvas.skip(frame.height + tick_room);
    canvas.write("x-label", plot.ratio_label, 3);

    std::vector<Place> places;
    for (const Trace &trace : plot.traces)
        for (const Point &point : trace.points)
            if (is_shown(point))
                places.push_back(frame.place(
                    point.y.value, point.x + headroom * (std::round(point.x) + 0.5 - point.x)));
    return places;
}

Ticks numbered(const std::vector<double> &values) {
    Ticks ticks;
    for (const double value : values)
        ticks.emplace_back(ticks.size() + 1, stats::format_count(value));
    return ticks;
}

std::vector<Place> lay_out_tiles(Canvas &canvas, const HeatMap &map, Extent speedups) {
    constexpr double tile_height = 24, good_tile_width = 42, least_width_for_figures = 34;
    constexpr double name_room = 20, border_room = 14;
    canvas.write("label", "Rows: " + map.row_label);
    canvas.write("label", "Columns: " + map.column_label);
    canvas.add_series(mapped(map.panels, &HeatMap::Panel::name));
    double above = name_room + 6;
    for (const Border &border : map.borders)
        if (const auto beyond = ranges::upper_bound(map.columns, border.x);
            beyond != map.columns.begin() && beyond != map.columns.end()) {
            canvas.add("border", double(beyond - map.columns.begin()) + 0.5, border.label);
            above += border_room;
        }

    const auto columns = double(map.columns.size()), rows = double(map.rows.size());
    const double left = left_of(numbered(map.rows)), usable = canvas.width() - Canvas::edge;
    const auto fit =
        std::max<std::size_t>(1, std::size_t(usable / (left + columns * good_tile_width)));
    const std::size_t down = (map.panels.size() + fit - 1) / fit,
                      across = (map.panels.size() + down - 1) / down;
    const double step_x = usable / double(across), step_y = above + rows * tile_height + tick_room;
    const Axis x = {0.5, columns + 0.5, false}, y = {0.5, rows + 0.5, false};
    Frame frame = {0, 0, step_x - left, rows * tile_height, x, y};
    std::vector<Place> places;
    for (std::size_t panel = 0; panel < map.panels.size(); ++panel) {
        const std::size_t row = panel / across;
        frame.left = left + step_x * double(panel % across);
        frame.top = canvas.depth() + above + step_y * double(row);
        canvas.add_frame(frame);
        for (const HeatMap::Tile &tile : map.panels[panel].tiles)
            if (Extent::suits(tile.speedup))
                places.push_back(frame.place(double(tile.column + 1), double(tile.row + 1)));
    }
    canvas.add_x_ticks(frame, numbered(map.columns));
    canvas.add_y_ticks(numbered(map.rows));
    canvas.add("figures", frame.width / columns >= least_width_for_figures);
    // A thousandfold slowdown would otherwise bleach every gain.
    canvas.add("reach", std::max({2.0, speedups.high, std::min(1 / speedups.low, 8.0)}));
    canvas.skip(step_y * double(down));
    return places;
}

} // namespace

std::optional<Chart> make_chart(LinePlot plot) {
    std::erase_if(plot.traces, is_blank);
    std::erase_if(plot.guides, is_blank);
    if (plot.traces.empty()) return std::nullopt;

    Extent x;
    Extent y;
    std::string numbers = "series,x,y,low,high,oversubscribed\n";
    std::vector<Reading> readings;
    std::size_t series = 0;
    for (const std::vector<Trace> *group : {&plot.traces, &plot.guides}) {
        for (const Trace &trace : *group) {
            numbers += block(series++, trace.points);
            for (const Point &point : trace.points) {
                x.cover(point.x);
                y.cover(point.y);
                if (group != &plot.traces || !is_shown(point)) continue;
                const auto named = ranges::find(plot.x.ticks, point.x, &Ticks::value_type::first);
                const std::string where =
                    named != plot.x.ticks.end() ? named->second : figure_of(point.x, plot.x.unit);
                readings.push_back(
                    reading_of(std::format("{} · {}: {}", trace.name, plot.x.label, where), point,
                               plot.y.unit));
            }
        }
    }
    if (x.empty() || y.empty()) return std::nullopt;
    return assemble(plot.heading, "lines.gp", std::move(numbers), std::move(readings),
                    [&](Canvas &canvas) { return lay_out_lines(canvas, plot, x, y); });
}

std::optional<Chart> make_chart(RatioPlot plot) {
    std::erase_if(plot.traces, is_blank);
    if (plot.traces.empty()) return std::nullopt;

    Extent x{1 / (1 + plot.margin), 1 + plot.margin};
    const auto lanes = double(plot.traces.size());
    std::string numbers = "series,y,x,low,high,oversubscribed\n";
    std::vector<Reading> readings;
    for (std::size_t series = 0; series < plot.traces.size(); ++series) {
        Trace &trace = plot.traces[series];
        for (Point &point : trace.points) {
            x.cover(point.y);
            if (is_shown(point))
                readings.push_back(
                    reading_of(trace.name + " · " + plot.rows.at(std::size_t(point.x) - 1), point,
                               Scale::Unit::factor));
            point.x += (double(series) + 1) / (lanes + 1) - 0.5;
        }
        numbers += block(series, trace.points);
    }
    return assemble(plot.heading, "ratios.gp", std::move(numbers), std::move(readings),
                    [&](Canvas &canvas) { return lay_out_ratios(canvas, plot, x); });
}

std::optional<Chart> make_chart(const HeatMap &map) {
    Extent speedups;
    std::string numbers = "series,column,row,speedup,oversubscribed\n";
    std::vector<Reading> readings;
    for (std::size_t series = 0; series < map.panels.size(); ++series) {
        for (const HeatMap::Tile &tile : map.panels[series].tiles) {
            speedups.cover(tile.speedup);
            numbers += std::format("{},{},{},{},{:d}\n", series + 1, tile.column + 1, tile.row + 1,
                                   number_field(tile.speedup), tile.oversubscribed);
            if (!Extent::suits(tile.speedup)) continue;
            readings.push_back(reading_of(
                std::format("{} · {}: {} · {}: {}", map.panels[series].name, map.column_label,
                            stats::format_count(map.columns[tile.column]), map.row_label,
                            stats::format_count(map.rows[tile.row])),
                {0, stats::exactly(tile.speedup), tile.oversubscribed}, Scale::Unit::factor));
        }
        numbers += end_of_block;
    }
    if (speedups.empty()) return std::nullopt;
    return assemble(map.heading, "heatmap.gp", std::move(numbers), std::move(readings),
                    [&](Canvas &canvas) { return lay_out_tiles(canvas, map, speedups); });
}

} // namespace forkwise::report
