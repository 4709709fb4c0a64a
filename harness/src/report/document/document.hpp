// A report before it has a format. Every string is plain text, which each renderer escapes.
#pragma once

#include "report/charts/chart.hpp"

#include <variant>

namespace forkwise::report {

/// How deep a reader has to go to see a block. Each level includes those before it.
enum class Depth {
    brief, ///< The terminal and a CI job summary.
    full,  ///< The Markdown file.
    page,  ///< The HTML page, whose tables can be filtered.
};

struct Entry {
    Entry(std::string words = "", double value = NAN) : text(std::move(words)), number(value) {}
    Entry(const char *words) : Entry(std::string(words)) {}

    std::string text;
    double number; ///< What it sorts by, if it is not NaN.
    bool is_command = false;
};
using Row = std::vector<Entry>;

struct Table {
    /// No format shows more, so there is no point in computing more.
    static constexpr std::size_t most_rows = 2000;

    std::string caption;
    Strings headings;
    std::vector<Row> rows = {};
    std::size_t omitted = 0; ///< Rows that were not computed.

    /// Calls `make_row` for a row, or only counts it if the table is full.
    void add(auto make_row) {
        if (rows.size() < most_rows)
            rows.push_back(make_row());
        else
            ++omitted;
    }
    /// The same for each of the items, which `make_row` is given.
    Table &add_each(const auto &items, auto make_row) {
        for (const auto &item : items) add([&] { return make_row(item); });
        return *this;
    }
    bool numeric(std::size_t column) const;
    /// Drops each column that says nothing.
    void drop_blank_columns();
    /// What to say under the table when no more than `limit` rows are shown; may be empty.
    std::string overflow_note(std::size_t limit) const;
};

struct Paragraph {
    std::string text;
};

struct Block {
    Depth depth;
    std::variant<Paragraph, Table, Chart> content;
};

struct Section {
    std::string title;
    std::vector<Block> blocks = {};

    void add(Depth depth, std::string text);
    /// A table without rows is dropped, and so is a column that says nothing.
    void add(Depth depth, Table table);
    void add(std::optional<Chart> chart);
    bool shows_at(Depth depth) const;
};

/// A line of the answer.
struct Statement {
    std::string text;
    std::string evidence = {}; ///< The title of the section that bears it out, if one does.
};

/// What the reader came for. It opens every format.
struct Answer {
    std::vector<Statement> lines = {};
    Table table = {};
};

struct Document {
    std::string title;
    std::string subtitle;
    Answer answer = {};
    Strings warnings = {}; ///< The weightiest first.
    std::vector<Section> sections = {};
    std::string command = {}; ///< What measures it all again, if that is known.
};

/// The answer and the warnings on one screen, or all of them and the tables too.
std::string to_terminal(const Document &document, bool with_tables);
/// Charts are links into charts/, and are left out at Depth::brief.
std::string to_markdown(const Document &document, Depth depth);
/// One self-contained page. `assets` holds its style and scripts.
std::string to_html(const Document &document, const fs::path &assets);

/// Draws the charts, and writes STEM.md and STEM.html.
void publish(Document &document, const fs::path &folder, const std::string &stem);

} // namespace forkwise::report
