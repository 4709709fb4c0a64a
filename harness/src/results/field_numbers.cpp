#include "results/field_numbers.hpp"

#include "support/error.hpp"
#include "support/text.hpp"

#include <cmath>

namespace forkwise {
namespace {

constexpr auto absent = std::string_view::npos;
constexpr std::string_view digits = "0123456789";

/// A number read as if its first mark separated thousands.
struct Grouping {
    char decimal_mark; ///< The one that this separator implies, or 0.
    std::string plain; ///< Without the separators.
    bool is_certain;   ///< Not so for 12,345, which could also be a fraction.
};

std::optional<Grouping> grouping_of(std::string_view text) {
    const std::size_t lead = text.find_first_not_of(digits);
    if (lead < 1 || lead > 3 || text[0] == '0') return std::nullopt;
    // Besides the two marks: an apostrophe, and a plain, no-break or narrow space.
    for (std::string_view separator : {",", ".", "'", " ", "\u00A0", "\u202F"}) {
        std::string plain(text.substr(0, lead));
        std::string_view rest = text.substr(lead);
        while (rest.starts_with(separator) &&
               std::min(rest.find_first_not_of(digits, separator.size()), rest.size()) ==
                   separator.size() + 3) {
            plain += rest.substr(separator.size(), 3);
            rest.remove_prefix(separator.size() + 3);
        }
        if (plain.size() == lead) continue;
        if (!rest.empty() && (rest[0] == separator[0] || (rest[0] != '.' && rest[0] != ','))) break;
        const char mark = separator == "," ? '.' : separator == "." ? ',' : '\0';
        return Grouping{mark, plain + std::string(rest),
                        !mark || !rest.empty() || plain.size() > lead + 3};
    }
    return std::nullopt;
}

[[noreturn]] void throw_ambiguous(std::string_view text) {
    throw InputError(in_quotes(text) + " is ambiguous; save the numbers with one kind of decimal "
                                       "mark and without thousands separators");
}

} // namespace

void FieldNumbers::note_decimal_mark(char mark, std::string_view text) {
    if (decimal_mark_ != 0 && decimal_mark_ != mark) throw_ambiguous(text);
    decimal_mark_ = mark;
}

std::optional<double> FieldNumbers::ungrouped(std::string_view text) {
    const std::size_t mark = text.find_first_of(".,");
    const std::optional<double> value = parse_number<double>(replaced(text, ",", "."));
    if (value && mark != absent) note_decimal_mark(text[mark], text);
    return value;
}

std::optional<double> FieldNumbers::decimal(std::string_view text) {
    const std::optional<Grouping> grouping = grouping_of(text);
    if (!grouping) return ungrouped(text);
    if (grouping->is_certain) {
        if (grouping->decimal_mark) note_decimal_mark(grouping->decimal_mark, text);
        return ungrouped(grouping->plain);
    }
    // We write 1.234 ourselves, and a spreadsheet that uses semicolons writes 1,234 for it.
    if (grouping->decimal_mark == '.' && separator_ != ';') throw_ambiguous(text);
    return ungrouped(text);
}

std::optional<std::int64_t> FieldNumbers::integer(std::string_view text) {
    if (auto plain = parse_number<std::int64_t>(text)) return plain;
    if (auto grouping = grouping_of(text); grouping && !grouping->is_certain) {
        if (decimal_mark_ != grouping->decimal_mark) throw_ambiguous(text);
        return parse_number<std::int64_t>(grouping->plain);
    }
    const std::optional<double> value = decimal(text);
    if (!value || *value != std::floor(*value) || std::abs(*value) > 0x1p53) return std::nullopt;
    return std::int64_t(*value);
}

} // namespace forkwise
