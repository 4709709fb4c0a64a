#include "report/document/document.hpp"

#include "report/document/text.hpp"
#include "stats/format.hpp"

#include <cmath>
#include <format>
#include <set>

namespace forkwise::report {
namespace {

/// Each chart costs a gnuplot process and a screen of the page.
constexpr std::size_t most_charts = 40;

bool is_blank(const Table &table, std::size_t column) {
    const std::string unknown = stats::format_number(NAN);
    return ranges::all_of(table.rows, [&](const Row &row) {
        return row[column].text.empty() || row[column].text == unknown;
    });
}

std::vector<Chart *> charts_of(Document &document) {
    std::vector<Chart *> charts;
    for (Section &section : document.sections)
        for (Block &block : section.blocks)
            if (auto *chart = std::get_if<Chart>(&block.content)) charts.push_back(chart);
    return charts;
}

void draw_charts(Document &document, const fs::path &scripts, const fs::path &folder) {
    std::vector<Chart *> charts = charts_of(document);
    if (charts.size() > most_charts) {
        document.warnings.push_back(
            std::format("Only the first {} of {} charts are drawn.", most_charts, charts.size()));
        charts.resize(most_charts);
    }
    std::set<std::string> names;
    std::optional<std::string> first_problem;
    for (Chart *chart : charts) {
        const std::string wanted = chart->name;
        for (int copy = 2; !names.insert(chart->name).second; ++copy)
            chart->name = std::format("{}-{}", wanted, copy);
        const std::optional<std::string> problem = draw(*chart, scripts, folder);
        if (!first_problem) first_problem = problem;
    }
    if (first_problem)
        document.warnings.insert(document.warnings.begin(),
                                 "Charts are missing: " + *first_problem + ".");
}

} // namespace

bool Table::numeric(std::size_t column) const {
    return ranges::any_of(rows,
                          [column](const Row &row) { return !std::isnan(row[column].number); });
}

std::string Table::overflow_note(std::size_t limit) const {
    const std::size_t hidden = omitted + rows.size() - std::min(rows.size(), limit);
    if (hidden == 0) return "";
    return std::format("Not shown: {}. summary.csv has every cell.", counted(hidden, "more row"));
}

void Section::add(Depth depth, std::string text) {
    if (!text.empty()) blocks.push_back({depth, Paragraph{std::move(text)}});
}

void Table::drop_blank_columns() {
    for (std::size_t column = headings.size(); column-- > 0;) {
        if (!is_blank(*this, column)) continue;
        const auto place = std::ptrdiff_t(column);
        headings.erase(headings.begin() + place);
        for (Row &row : rows) row.erase(row.begin() + place);
    }
}

void Section::add(Depth depth, Table table) {
    table.drop_blank_columns();
    if (!table.rows.empty()) blocks.push_back({depth, std::move(table)});
}

void Section::add(std::optional<Chart> chart) {
    if (chart) blocks.push_back({Depth::full, std::move(*chart)});
}

bool Section::shows_at(Depth depth) const {
    return ranges::any_of(blocks, [depth](const Block &block) { return block.depth <= depth; });
}

void publish(Document &document, const fs::path &folder, const std::string &stem) {
    const fs::path data = Installation::own().data();
    draw_charts(document, data / "plots", folder / "charts");
    write_file(folder / (stem + ".md"), to_markdown(document, Depth::full));
    write_file(folder / (stem + ".html"), to_html(document, data / "page"));
}

} // namespace forkwise::report
