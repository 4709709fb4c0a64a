#include "report/charts/canvas.hpp"

#include "report/charts/palette.hpp"
#include "report/document/text.hpp"

#include <cmath>
#include <format>

namespace forkwise::report {
namespace {

/// Of DejaVu Sans, in units of the font's size. The fonts that stand in for it are narrower.
constexpr double letter_width = 0.6;
constexpr double title_font = 15, line_spacing = 1.4;
constexpr double mark_width = 18, dash_width = 32, legend_gap = 12;
constexpr std::size_t widest_series_name = 36;

} // namespace

double Axis::share(double value) const {
    return is_logarithmic ? std::log(value / from) / std::log(to / from)
                          : (value - from) / (to - from);
}

Canvas::Canvas(double width, const Heading &heading) : width_(width) {
    write("title", heading.title, 3);
    write("note", heading.subtitle, 4);
    skip(6);
}

double Canvas::width_of(std::string_view text, double font) {
    return double(report::width_of(text)) * font * letter_width;
}

std::size_t Canvas::room_in(double pixels, double font) {
    return std::size_t(pixels / (font * letter_width));
}

void Canvas::add(const std::string &kind, double number, std::string_view text) {
    // In a data file gnuplot undoes backslash escapes, and a quote would end the field.
    const std::string field = escaped(one_line(text), {{'\\', "\\\\"}, {'"', "\\042"}});
    rows_[kind] += std::format("{}\t{:.9g}\t\"{}\"\n", kind, number, field);
}

void Canvas::write(const std::string &kind, std::string_view text, std::size_t most_lines) {
    const double font = kind == "title" ? title_font : small_font;
    const std::size_t room = room_in(width_ - 2 * edge, font);
    for (const std::string &line : wrapped(text, room, most_lines)) {
        add(kind, depth_ + font * line_spacing / 2, shortened(line, room));
        skip(font * line_spacing);
    }
}

void Canvas::add_series(const Strings &names) {
    for (const auto &[name, pen] : views::zip(names, pens_for(names))) {
        add("series", pen.colour, shortened(name, widest_series_name));
        add("on-dark", on_dark(pen.colour));
        add("shape", pen.shape);
    }
}

void Canvas::add_legend(const Strings &series, const Strings &guides) {
    constexpr double row_height = 19;
    add_series(series);
    for (const std::string &guide : guides) add("guide", 0, shortened(guide, widest_series_name));
    double left = edge;
    for (const Strings *names : {&series, &guides})
        for (const std::string &name : *names) {
            const double needed = (names == &series ? mark_width : dash_width) +
                                  width_of(shortened(name, widest_series_name));
            if (left > edge && left + needed > width_ - edge) left = edge, skip(row_height);
            add("legend-x", left);
            add("legend-y", depth_ + row_height / 2);
            left += needed + legend_gap;
        }
    skip(row_height + 6);
}

void Canvas::add_frame(const Frame &frame) {
    if (!rows_.contains("range"))
        for (const double end : {frame.x.from, frame.x.to, frame.y.from, frame.y.to})
            add("range", end);
    for (const double side :
         {frame.left, frame.left + frame.width, frame.top, frame.top + frame.height})
        add("frame", side);
}

// A tick's label is a format string to gnuplot.
void Canvas::add_x_ticks(const Frame &frame, const Ticks &ticks) {
    double taken = -edge;
    for (const auto &[value, label] : ticks) {
        const double middle = frame.left + frame.width * frame.x.share(value),
                     half = width_of(label) / 2;
        if (middle - half < taken + 3 || middle - half < 0 || middle + half > width_) continue;
        add("xtic", value, escaped(label, {{'%', "%%"}}));
        taken = middle + half;
    }
}

void Canvas::add_y_ticks(const Ticks &ticks) {
    for (const auto &[value, label] : ticks) add("ytic", value, escaped(label, {{'%', "%%"}}));
}

Drawing Canvas::finish(std::vector<Place> places) {
    Drawing drawing = {width_, std::ceil(depth_ + edge), "", std::move(places)};
    add("canvas", drawing.width);
    add("canvas", drawing.height);
    for (const auto &rows : rows_) drawing.texts += rows.second;
    return drawing;
}

} // namespace forkwise::report
