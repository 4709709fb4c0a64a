#include "results/field_numbers.hpp"

#include "support/error.hpp"
#include "support/text.hpp"

#include <charconv>
#include <cmath>

namespace forkwise {
namespace {

constexpr auto absent = std::string_view::npos;

template <typename Number>
std::optional<Number> parse_all(std::string_view text) {
    Number value = 0;
    auto [end, error] = std::from_chars(text.begin(), text.end(), value);
    return error == std::errc() && end == text.end() ? std::optional(value) : std::nullopt;
}

/// Whether the mark at `position` could be the only thousands separator, as in 12,345.
bool could_group(std::string_view text, std::size_t position) {
    return position >= 1 && position <= 3 && text.size() == position + 4 && text[0] != '0' &&
           parse_all<unsigned>(text.substr(position + 1));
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

std::optional<double> FieldNumbers::decimal(std::string_view text) {
    std::optional<double> value = parse_all<double>(text);
    if (value && text.find('.') != absent) note_decimal_mark('.', text);
    if (std::size_t comma = value ? absent : text.find(','); comma != absent) {
        if (separator_ != ';' && could_group(text, comma)) throw_ambiguous(text);
        value = parse_all<double>(std::string(text).replace(comma, 1, "."));
        if (value) note_decimal_mark(',', text);
    }
    return value && std::isfinite(*value) ? value : std::nullopt;
}

std::optional<std::int64_t> FieldNumbers::integer(std::string_view text) {
    if (auto plain = parse_all<std::int64_t>(text)) return plain;
    if (could_group(text, text.find_first_of(".,"))) throw_ambiguous(text);
    const std::optional<double> value = decimal(text);
    if (!value || *value != std::floor(*value) || std::abs(*value) > 0x1p53) return std::nullopt;
    return static_cast<std::int64_t>(*value);
}

} // namespace forkwise
