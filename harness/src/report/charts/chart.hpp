// Charts as data. The scripts in plots/ draw them.
#pragma once

#include "stats/stats.hpp"
#include "support/collections.hpp"
#include "support/files.hpp"

#include <optional>

namespace forkwise::report {

/// In pixels from the top left.
struct Place {
    double x, y;
};

/// A chart at one width.
struct Drawing {
    double width, height;
    std::string texts;                         ///< The content of NAME.tsv.
    std::vector<Place> places;                 ///< Of each of the chart's readings.
    std::string light_svg = {}, dark_svg = {}; ///< Empty until it has been drawn.
};

/// What a point says when it is asked.
struct Reading {
    std::string subject; ///< "steal, Threads: 4"
    std::string figure;  ///< "3.10x", as the tables have it.
    std::string remark;  ///< Its interval.
};

/// All that a script needs to draw one chart.
struct Chart {
    std::string name; ///< The stem of its files: lower-case letters, digits and dashes.
    std::string title;
    std::string script;
    std::string numbers; ///< The content of NAME.csv.
    std::vector<Reading> readings;
    Drawing wide, narrow;

    bool is_drawn() const { return !narrow.dark_svg.empty(); }
};

/// Writes the chart's data into the folder and has gnuplot draw it there, wide and narrow, light
/// and dark. Only the wide, light one stays in the folder. Returns why that failed, or nothing.
/// Throws RunError if a file cannot be written.
std::optional<std::string> draw(Chart &chart, const fs::path &scripts, const fs::path &folder);

struct Heading {
    std::string name; ///< Any text; it is reduced to a file name.
    std::string title;
    std::string subtitle;
};

struct Point {
    double x;
    stats::Estimate y; ///< An unknown one leaves a gap.
    bool oversubscribed = false;
};

/// A series named after a scheduler gets that scheduler's colour.
struct Trace {
    std::string name;
    std::vector<Point> points;
};

/// A logarithmic axis.
struct Scale {
    enum class Unit { count, time, factor };
    std::string label;
    Unit unit = Unit::count;
    /// Places and their labels, instead of round numbers. The labels are never users' text.
    std::vector<std::pair<double, std::string>> ticks = {};
};

/// A line across the x axis, such as where a second socket begins.
struct Border {
    double x;
    std::string label; ///< Of what lies beyond.
};

struct LinePlot {
    Heading heading;
    Scale x, y;
    std::vector<Trace> traces = {};
    std::vector<Trace> guides = {};             ///< Dashed lines, such as an ideal.
    std::optional<double> shaded_from = {};     ///< Where along x the shading starts.
    std::string shade_label = "oversubscribed"; ///< What the shading means.
    std::vector<Border> borders = {};
};

/// A point's x is its row, from 1, and its y the ratio.
struct RatioPlot {
    Heading heading;
    std::string ratio_label;
    double margin;
    Strings rows = {};
    std::vector<Trace> traces = {};
};

struct HeatMap {
    struct Tile {
        std::size_t column, row; ///< From 0.
        double speedup;
        bool oversubscribed;
    };
    struct Panel {
        std::string name;
        std::vector<Tile> tiles;
    };

    Heading heading;
    std::string column_label, row_label;
    std::vector<double> columns = {}, rows = {};
    std::vector<Panel> panels = {};
    std::vector<Border> borders = {}; ///< In the units of `columns`.
};

// Each gives nothing if there is nothing to draw.
std::optional<Chart> make_chart(LinePlot plot);
std::optional<Chart> make_chart(RatioPlot plot);
std::optional<Chart> make_chart(const HeatMap &map);

} // namespace forkwise::report
