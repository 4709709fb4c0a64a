#include "report/document/document.hpp"

#include "report/document/terms.hpp"
#include "report/document/text.hpp"
#include "support/text.hpp"

#include <nlohmann/json.hpp>

#include <cmath>
#include <format>
#include <set>

namespace forkwise::report {
namespace {

/// Takes the title, the style, the subtitle, the contents, the sections and the script.
constexpr const char *skeleton = R"(<!DOCTYPE html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>{0}</title>
<style>
{1}</style>
</head>
<body>
<header>
<h1>{0}</h1>
<p class="subtitle">{2}</p>
</header>
<nav aria-label="Contents">
{3}</nav>
<main>
{4}</main>
<script>
{5}</script>
</body>
</html>
)";

std::string plain(std::string_view text) {
    return escaped(one_line(text), {{'&', "&amp;"}, {'<', "&lt;"}, {'>', "&gt;"}, {'"', "&quot;"}});
}

// As an image, a chart shares neither ids nor scripts with the page.
std::string image_of(const std::string &svg) {
    const Escapes escapes = {{'%', "%25"},  {'#', "%23"},  {'&', "%26"}, {'"', "%22"},
                             {'\n', "%0A"}, {'\t', "%20"}, {'\r', ""}};
    return "data:image/svg+xml," + escaped(svg, escapes);
}

/// For each point: what it says, and its share of the way across and down each drawing.
std::string readings_of(const Chart &chart) {
    const auto share = [](double part, double whole) {
        return std::round(1e3 * part / whole) / 1e3;
    };
    nlohmann::json points = nlohmann::json::array();
    for (const Reading &reading : chart.readings) {
        nlohmann::json point =
            nlohmann::json::array({reading.subject, reading.figure + reading.remark});
        for (const Drawing *drawing : {&chart.wide, &chart.narrow}) {
            const Place place = drawing->places.at(points.size());
            point.push_back({share(place.x, drawing->width), share(place.y, drawing->height)});
        }
        points.push_back(point);
    }
    return points.dump(-1, ' ', false, nlohmann::json::error_handler_t::replace);
}

/// Every word that could be a number, without the x of a ratio.
std::set<std::string> numbers_in(const Table &table) {
    std::set<std::string> numbers;
    for (const Row &row : table.rows)
        for (const Entry &entry : row)
            for (const std::string &word : split(entry.is_command ? "" : entry.text, ' '))
                numbers.insert(word.substr(0, word.find('x')));
    return numbers;
}

class Page {
public:
    explicit Page(const Document &document) {
        std::string answer = "<ul>\n";
        for (const Statement &line : document.answer.lines)
            answer += "<li>" + prose(line.text) +
                      (line.evidence.empty() ? "" : " " + link(anchor(line.evidence), "Evidence")) +
                      "</li>\n";
        answer += "</ul>\n";
        if (!document.answer.table.rows.empty()) answer += render(document.answer.table);
        add("Answer", answer);
        if (!document.command.empty())
            sections_ +=
                std::format("<p class=\"rerun\">To measure it again: <code>{}</code></p>\n",
                            plain(document.command));

        std::string warnings;
        for (const std::string &warning : document.warnings)
            warnings += "<li>" + prose(warning) + "</li>\n";
        if (!warnings.empty()) add("Warnings", "<ul>\n" + warnings + "</ul>\n");

        for (const Section &section : document.sections)
            for (const Block &block : section.blocks)
                if (const auto *table = std::get_if<Table>(&block.content))
                    tables_.emplace_back(&section, numbers_in(*table));
        for (const Section &section : document.sections) {
            section_ = &section;
            std::string html;
            for (const Block &block : section.blocks)
                html += std::visit([&](const auto &one) { return render(one); }, block.content);
            add(section.title, html);
        }
        add("Terms", glossary());
    }

    const std::string &contents() const { return contents_; }
    const std::string &sections() const { return sections_; }

private:
    static std::string link(const std::string &id, std::string_view text) {
        return std::format("<a href=\"#{}\">{}</a>", id, plain(text));
    }

    void add(const std::string &title, const std::string &html) {
        if (html.empty()) return;
        contents_ += link(anchor(title), title) + "\n";
        sections_ += std::format("<section id=\"{}\">\n<h2>{}</h2>\n{}</section>\n", anchor(title),
                                 plain(title), html);
    }

    /// The text, in which a term that appears for the first time leads to its meaning.
    std::string prose(std::string_view text) {
        std::string html;
        while (const std::optional<TermUse> use = first_term_in(text, explained_)) {
            explained_.insert(use->term);
            html += std::format("{}<a class=\"term\" href=\"#term-{}\">{}</a>",
                                plain(text.substr(0, use->start)), slug(use->term->name),
                                plain(text.substr(use->start, use->length)));
            text.remove_prefix(use->start + use->length);
        }
        return html + plain(text);
    }

    std::string glossary() const {
        std::string html;
        for (const Term *term : explained_)
            html += std::format("<dt id=\"term-{}\">{}</dt><dd>{}</dd>\n", slug(term->name),
                                term->name, plain(term->meaning));
        return html.empty() ? "" : "<dl>\n" + html + "</dl>\n";
    }

    /// The table with most of the chart's figures. Another section's must have twice as many.
    std::string table_of(const Chart &chart) const {
        std::string best = anchor(section_->title);
        std::size_t best_score = 0;
        for (std::size_t i = 0; i < tables_.size(); ++i) {
            std::size_t score = 0;
            for (const Reading &reading : chart.readings)
                score += tables_[i].second.contains(
                    reading.figure.substr(0, reading.figure.find_first_of("x ")));
            if (tables_[i].first == section_) score *= 2;
            if (score > best_score) best_score = score, best = std::format("table-{}", i + 1);
        }
        return best;
    }

    std::string render(const Paragraph &paragraph) {
        return "<p>" + prose(paragraph.text) + "</p>\n";
    }

    std::string render(const Chart &chart) {
        if (!chart.is_drawn()) return "";
        const auto source = [](const char *media, const Drawing &drawing, const std::string &svg) {
            // In a list of sources, a space would end the address.
            return std::format(
                "<source media=\"screen and {}\" width=\"{}\" height=\"{}\" srcset=\"{}\">\n",
                media, drawing.width, drawing.height, escaped(image_of(svg), {{' ', "%20"}}));
        };
        return std::format("<figure data-points=\"{}\"><picture>\n{}{}{}<img alt=\"{}\" "
                           "width=\"{}\" height=\"{}\" src=\"{}\">"
                           "</picture>\n<figcaption>{}</figcaption></figure>\n",
                           plain(readings_of(chart)),
                           source("(max-width: 44rem) and (prefers-color-scheme: dark)",
                                  chart.narrow, chart.narrow.dark_svg),
                           source("(max-width: 44rem)", chart.narrow, chart.narrow.light_svg),
                           source("(prefers-color-scheme: dark)", chart.wide, chart.wide.dark_svg),
                           plain(chart.title), chart.wide.width, chart.wide.height,
                           image_of(chart.wide.light_svg),
                           link(table_of(chart), "Table of these figures"));
    }

    std::string render(const Entry &entry, bool numeric) {
        const std::string value =
            std::isnan(entry.number) ? "" : std::format(" data-value=\"{:.9g}\"", entry.number);
        return std::format("<td{}{}>{}</td>", numeric ? " class=\"number\"" : "", value,
                           entry.is_command ? "<code>" + plain(entry.text) + "</code>"
                                            : prose(entry.text));
    }

    std::string render(const Table &table) {
        std::string html =
            std::format("<div class=\"listing\" id=\"table-{}\">\n", section_ ? ++tables_done_ : 0);
        if (!table.caption.empty()) html += render(Paragraph{table.caption});
        html += "<div class=\"table\" tabindex=\"0\"><table>\n<thead><tr>";
        std::vector<bool> numeric;
        for (const std::string &heading : table.headings) {
            numeric.push_back(table.numeric(numeric.size()));
            html += std::format("<th scope=\"col\"{}>{}</th>",
                                numeric.back() ? " class=\"number\"" : "", prose(heading));
        }
        html += "</tr></thead>\n<tbody>\n";
        for (const Row &row : table.rows) {
            html += "<tr>";
            for (std::size_t column = 0; column < row.size(); ++column)
                html += render(row[column], numeric[column]);
            html += "</tr>\n";
        }
        html += "</tbody></table></div>\n";
        if (const std::string note = table.overflow_note(Table::most_rows); !note.empty())
            html += render(Paragraph{note});
        return html + "</div>\n";
    }

    std::string contents_, sections_;
    std::set<const Term *> explained_;
    std::vector<std::pair<const Section *, std::set<std::string>>> tables_;
    std::size_t tables_done_ = 0;
    const Section *section_ = nullptr;
};

} // namespace

std::string to_html(const Document &document, const fs::path &assets) {
    const Page page(document);
    return std::format(skeleton, plain(document.title), read_file(assets / "page.css"),
                       plain(document.subtitle), page.contents(), page.sections(),
                       read_file(assets / "tables.js") + read_file(assets / "page.js"));
}

} // namespace forkwise::report
