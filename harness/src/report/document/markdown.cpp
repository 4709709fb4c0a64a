#include "report/document/document.hpp"

#include "report/document/text.hpp"

#include <format>

namespace forkwise::report {
namespace {

constexpr std::size_t most_rows = 300;

std::string plain(std::string_view text) {
    std::string result;
    for (const char c : one_line(text)) {
        if (std::string_view("\\`*_[]<>|&~#$").contains(c)) result += '\\';
        result += c;
    }
    return result;
}

std::string render(const Paragraph &paragraph) {
    return plain(paragraph.text) + "\n\n";
}

std::string render(const Chart &chart) {
    if (!chart.is_drawn()) return "";
    return std::format("![{}](charts/{}.svg)\n\n", plain(chart.title), chart.name);
}

std::string render(const Table &table) {
    std::string text = table.caption.empty() ? "" : plain(table.caption) + "\n\n";
    std::string rule;
    for (std::size_t column = 0; column < table.headings.size(); ++column) {
        text += "| " + plain(table.headings[column]) + " ";
        rule += table.numeric(column) ? "|--:" : "|---";
    }
    text += "|\n" + rule + "|\n";
    for (std::size_t row = 0; row < std::min(table.rows.size(), most_rows); ++row) {
        for (const Entry &entry : table.rows[row]) text += "| " + plain(entry.text) + " ";
        text += "|\n";
    }
    const std::string note = table.overflow_note(most_rows);
    return text + "\n" + (note.empty() ? "" : note + "\n\n");
}

std::string render(const Answer &answer) {
    std::string text = "## Answer\n\n";
    for (const Statement &line : answer.lines)
        text += "- " + plain(line.text) +
                (line.evidence.empty() ? "\n" : " [Evidence](#" + anchor(line.evidence) + ")\n");
    return text + "\n" + (answer.table.rows.empty() ? "" : render(answer.table));
}

std::string bullets(std::string_view title, const Strings &items) {
    if (items.empty()) return "";
    std::string text = std::format("## {}\n\n", title);
    for (const std::string &item : items) text += "- " + plain(item) + "\n";
    return text + "\n";
}

} // namespace

std::string to_markdown(const Document &document, Depth depth) {
    std::string text = std::format("# {}\n\n", plain(document.title));
    text += render(document.answer);
    text += plain(document.subtitle) + "\n\n";
    text += bullets("Warnings", document.warnings);
    for (const Section &section : document.sections) {
        if (!section.shows_at(depth)) continue;
        text += std::format("## {}\n\n", plain(section.title));
        for (const Block &block : section.blocks)
            if (block.depth <= depth)
                text += std::visit([](const auto &part) { return render(part); }, block.content);
    }
    text.pop_back();
    return text;
}

} // namespace forkwise::report
