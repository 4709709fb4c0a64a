#include "report/document/document.hpp"

#include "report/document/text.hpp"
#include "support/text.hpp"

#include <utility>

namespace forkwise::report {
namespace {

constexpr std::size_t line_width = 80;
/// Of 24, which leaves room to say where the rest is, and for the prompt.
constexpr std::ptrdiff_t most_answer_lines = 20;
constexpr std::size_t widest_entry = 120;
constexpr std::size_t most_rows = 60;

/// The text as lines, the first after `lead` and the others indented to match.
std::string paragraph(std::string_view text, const std::string &lead = "") {
    return lead +
           join(wrapped(text, line_width - lead.size()), "\n" + std::string(lead.size(), ' ')) +
           "\n";
}

std::string underlined(std::string_view title, char rule) {
    return one_line(title) + "\n" + std::string(std::min(width_of(title), line_width), rule) + "\n";
}

std::string render(const Table &table) {
    Strings lines(1 + std::min(table.rows.size(), most_rows));
    for (std::size_t column = 0; column < table.headings.size(); ++column) {
        Strings texts;
        std::size_t width = 0;
        for (std::size_t line = 0; line < lines.size(); ++line) {
            const std::string &text =
                line == 0 ? table.headings[column] : table.rows[line - 1][column].text;
            texts.push_back(shortened(one_line(text), widest_entry));
            width = std::max(width, width_of(texts.back()));
        }
        const bool right_aligned = table.numeric(column);
        for (std::size_t line = 0; line < lines.size(); ++line) {
            const std::string padding(width - width_of(texts[line]), ' ');
            lines[line] += "  " + (right_aligned ? padding + texts[line] : texts[line] + padding);
        }
    }
    std::string text = table.caption.empty() ? "" : paragraph(table.caption);
    for (const std::string &line : lines)
        text += line.substr(0, line.find_last_not_of(' ') + 1) + "\n";
    const std::string note = table.overflow_note(most_rows);
    return note.empty() ? text : text + paragraph(note, "  ");
}

} // namespace

std::string to_terminal(const Document &document, bool with_tables) {
    std::string text = underlined("Answer", '=');
    std::string said;
    for (const Statement &line : document.answer.lines)
        text += paragraph(line.text, "* "), said += line.text + " ";
    if (!document.answer.table.rows.empty()) text += "\n" + render(document.answer.table);
    for (std::size_t i = 0; i < document.warnings.size(); ++i) {
        const std::string warning = (i == 0 ? "\n" : "") + paragraph(document.warnings[i], "! ");
        if (!with_tables && ranges::count(text + warning, '\n') > most_answer_lines)
            return text + "! The report has " +
                   counted(document.warnings.size() - i, "more warning") + ".\n";
        text += warning;
    }
    if (!with_tables) return text;

    text += "\n" + underlined(document.title, '=') + paragraph(document.subtitle);
    for (const Section &section : document.sections) {
        if (!section.shows_at(Depth::brief)) continue;
        text += "\n" + underlined(section.title, '-');
        const char *gap = "";
        for (const Block &block : section.blocks) {
            const auto *prose = std::get_if<Paragraph>(&block.content);
            if (block.depth != Depth::brief || (prose && said.contains(prose->text))) continue;
            text += std::exchange(gap, "\n");
            text += prose ? paragraph(prose->text) : render(std::get<Table>(block.content));
        }
    }
    return text;
}

} // namespace forkwise::report
