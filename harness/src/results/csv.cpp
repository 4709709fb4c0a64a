#include "results/csv.hpp"

#include "support/error.hpp"
#include "support/text.hpp"

#include <csv.h>

#include <exception>
#include <format>

namespace forkwise {
namespace {

bool needs_apostrophe(std::string_view text) {
    text.remove_prefix(std::min(text.find_first_not_of('\''), text.size()));
    return text.find_first_of("=+-@\t\r") == 0 && !parse_number<double>(text);
}

std::string csv_field(const std::string &field) {
    std::string text = needs_apostrophe(field) ? "'" + field : field;
    const bool plain = text.find_first_of(",;\"\r\n\t") == std::string::npos &&
                       !text.starts_with(' ') && !text.ends_with(' ');
    if (plain) return text;
    std::string quoted(csv_write(nullptr, 0, text.data(), text.size()), '\0');
    csv_write(quoted.data(), quoted.size(), text.data(), text.size());
    return quoted;
}

class Parser {
public:
    Parser(char separator, const CsvVisitor &visit, std::size_t first_line)
        : visit_(visit), line_(first_line - 1) {
        csv_init(&parser_, CSV_STRICT | CSV_STRICT_FINI);
        csv_set_delim(&parser_, separator);
    }
    Parser(const Parser &) = delete;
    ~Parser() { csv_free(&parser_); }

    void feed_line(std::string_view line) {
        ++line_;
        check(csv_parse(&parser_, line.data(), line.size(), on_field, on_row, this) == line.size());
    }

    void finish() { check(csv_fini(&parser_, on_field, on_row, this) == 0); }

private:
    static void on_field(void *data, std::size_t size, void *parser) {
        std::string_view text(static_cast<const char *>(data), size);
        if (text.starts_with('\'') && needs_apostrophe(text)) text.remove_prefix(1);
        static_cast<Parser *>(parser)->fields_.emplace_back(text);
    }

    static void on_row(int, void *parser) { static_cast<Parser *>(parser)->visit_row(); }

    void visit_row() {
        try {
            if (!ranges::all_of(fields_, &std::string::empty) && !failure_) visit_(fields_, line_);
        } catch (...) {
            failure_ = std::current_exception(); // It must not unwind through the C library.
        }
        fields_.clear();
    }

    void check(bool parsed) const {
        if (failure_) std::rethrow_exception(failure_);
        if (!parsed)
            throw InputError(std::format("line {}: a quote is misplaced or not closed", line_));
    }

    const CsvVisitor &visit_;
    std::size_t line_;
    csv_parser parser_ = {};
    Strings fields_;
    std::exception_ptr failure_;
};

} // namespace

std::string csv_row(const Strings &fields) {
    return join(mapped(fields, csv_field), ",") + '\n';
}

void read_csv(std::string_view text, char separator, const CsvVisitor &visit,
              std::size_t first_line) {
    Parser parser(separator, visit, first_line);
    while (!text.empty()) {
        std::size_t length = std::min(text.find('\n'), text.size() - 1) + 1;
        parser.feed_line(text.substr(0, length));
        text.remove_prefix(length);
    }
    parser.finish();
}

} // namespace forkwise
