#include "report/document/document.hpp"

#include "report/document/text.hpp"

#include <fmt/format.h>

#include <cmath>

namespace forkwise::report {
namespace {

constexpr const char *skeleton = R"(<!DOCTYPE html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>{title}</title>
<style>
{style}</style>
</head>
<body>
<h1>{title}</h1>
<p class="subtitle">{subtitle}</p>
{body}<script>
{script}</script>
</body>
</html>
)";

std::string plain(std::string_view text) {
    return escaped(one_line(text), {{'&', "&amp;"}, {'<', "&lt;"}, {'>', "&gt;"}, {'"', "&quot;"}});
}

std::string element(std::string_view tag, std::string_view text) {
    return fmt::format("<{0}>{1}</{0}>\n", tag, plain(text));
}

std::string render(const Paragraph &paragraph) {
    return element("p", paragraph.text);
}

// As an image, a chart shares neither ids nor scripts with the page.
std::string render(const Chart &chart) {
    if (chart.svg.empty()) return "";
    const std::string data = escaped(
        chart.svg,
        {{'%', "%25"}, {'#', "%23"}, {'&', "%26"}, {'\'', "%27"}, {'\n', "%0A"}, {'\t', " "}});
    return fmt::format("<figure><img alt=\"{}\" src='data:image/svg+xml,{}'></figure>\n",
                       plain(chart.title), data);
}

std::string render(const Entry &entry, bool numeric) {
    const std::string value =
        std::isnan(entry.number) ? "" : fmt::format(" data-value=\"{:.9g}\"", entry.number);
    const std::string text = plain(entry.text);
    return fmt::format("<td{}{}>{}</td>", numeric ? " class=\"number\"" : "", value,
                       entry.is_command ? "<code>" + text + "</code>" : text);
}

std::string render(const Table &table) {
    std::string html = table.caption.empty() ? "" : element("p", table.caption);
    html += "<div class=\"table\"><table>\n<thead><tr>";
    std::vector<bool> numeric;
    for (const std::string &heading : table.headings) {
        numeric.push_back(table.numeric(numeric.size()));
        html += fmt::format("<th scope=\"col\"{}>{}</th>",
                            numeric.back() ? " class=\"number\"" : "", plain(heading));
    }
    html += "</tr></thead>\n<tbody>\n";
    for (const Row &row : table.rows) {
        html += "<tr>";
        for (std::size_t column = 0; column < row.size(); ++column)
            html += render(row[column], numeric[column]);
        html += "</tr>\n";
    }
    html += "</tbody></table></div>\n";
    const std::string note = table.overflow_note(Table::most_rows);
    return note.empty() ? html : html + element("p", note);
}

std::string render(const Answer &answer) {
    std::string html = "<section id=\"answer\">\n<h2>Answer</h2>\n<ul>\n";
    for (const Statement &line : answer.lines)
        html +=
            "<li>" + plain(line.text) +
            (line.evidence.empty() ? ""
                                   : " <a href=\"#" + anchor(line.evidence) + "\">Evidence</a>") +
            "</li>\n";
    return html + "</ul>\n" + (answer.table.rows.empty() ? "" : render(answer.table)) +
           "</section>\n";
}

std::string list(std::string_view title, const std::vector<std::string> &items) {
    if (items.empty()) return "";
    std::string html = fmt::format("<section id=\"{}\">\n<h2>{}</h2>\n<ul>\n", slug(title), title);
    for (const std::string &item : items) html += element("li", item);
    return html + "</ul>\n</section>\n";
}

/// A section of the page, with its entry in the table of contents.
struct Part {
    std::string title;
    std::string html;
};

/// All the charts first, then each section's text and tables.
std::vector<Part> parts_of(const Document &document) {
    std::vector<Part> parts = {{"Charts", ""}};
    for (const Section &section : document.sections) {
        parts.push_back({section.title, ""});
        for (const Block &block : section.blocks) {
            Part &part = std::holds_alternative<Chart>(block.content) ? parts[0] : parts.back();
            part.html += std::visit([](const auto &one) { return render(one); }, block.content);
        }
    }
    return parts;
}

} // namespace

std::string to_html(const Document &document, const fs::path &assets) {
    std::string contents;
    std::string sections;
    for (const Part &part : parts_of(document)) {
        if (part.html.empty()) continue;
        contents += fmt::format("<a href=\"#{}\">{}</a>\n", anchor(part.title), plain(part.title));
        sections += fmt::format("<section id=\"{}\">\n{}{}</section>\n", anchor(part.title),
                                element("h2", part.title), part.html);
    }
    const std::string body = render(document.answer) + list("Warnings", document.warnings) +
                             "<nav>\n" + contents + "</nav>\n" + sections;
    return fmt::format(skeleton, fmt::arg("title", plain(document.title)),
                       fmt::arg("subtitle", plain(document.subtitle)), fmt::arg("body", body),
                       fmt::arg("style", read_file(assets / "page.css")),
                       fmt::arg("script", read_file(assets / "page.js")));
}

} // namespace forkwise::report
