// Lays a chart out. The scripts in plots/ put everything where they are told, so the page knows
// where each point is, and the same numbers fit a screen or a phone.
#pragma once

#include "report/charts/chart.hpp"

#include <map>

namespace forkwise::report {

/// The ends of an axis, from left to right or from bottom to top.
struct Axis {
    double from, to;
    bool is_logarithmic = true;

    /// How far along it the value is, from 0 to 1.
    double share(double value) const;
};

/// A rectangle with axes, in pixels from the top left.
struct Frame {
    double left, top, width, height;
    Axis x, y;

    Place place(double x_value, double y_value) const {
        return {left + width * x.share(x_value), top + height * (1 - y.share(y_value))};
    }
};

using Ticks = std::vector<std::pair<double, std::string>>;

/// Fills from the top down, and builds NAME.tsv, which plots/style.gp reads.
class Canvas {
public:
    static constexpr double edge = 10; ///< Kept free on every side.
    static constexpr double small_font = 12;

    Canvas(double width, const Heading &heading);

    double width() const { return width_; }
    bool is_narrow() const { return width_ < 500; }
    /// How far down it is filled.
    double depth() const { return depth_; }
    void skip(double pixels) { depth_ += pixels; }

    /// The most pixels that the text takes.
    static double width_of(std::string_view text, double font = small_font);
    /// The most characters in that many pixels.
    static std::size_t room_in(double pixels, double font = small_font);

    void add(const std::string &kind, double number, std::string_view text = "");
    /// Lines across the canvas, of the kind "title", "note", "label" or "x-label".
    void write(const std::string &kind, std::string_view text, std::size_t most_lines = 2);
    /// Gives each series its pen.
    void add_series(const Strings &names);
    /// A mark for each series and a dashed line for each guide, in as many rows as they need.
    void add_legend(const Strings &series, const Strings &guides);
    /// All of a chart's frames have the same axes.
    void add_frame(const Frame &frame);
    /// Leaves out those whose labels would touch.
    void add_x_ticks(const Frame &frame, const Ticks &ticks);
    void add_y_ticks(const Ticks &ticks);

    Drawing finish(std::vector<Place> places);

private:
    double width_;
    double depth_ = edge;
    std::map<std::string, std::string> rows_; ///< By kind.
};

} // namespace forkwise::report
