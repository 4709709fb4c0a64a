#include "plan/values.hpp"

#include "support/error.hpp"
#include "support/text.hpp"

#include <cctype>
#include <charconv>
#include <cmath>
#include <format>
#include <optional>
#include <set>
#include <utility>

namespace forkwise {
namespace {

/// Doubles hold every whole number up to here, which makes the arithmetic below exact.
constexpr double largest_integer = 1e15;
constexpr double longest_seconds = 1e8;
constexpr auto absent = std::string_view::npos;

struct Unit {
    std::string_view name;
    double factor;
};

/// A number that is not negative, times the unit that follows it.
std::optional<double> quantity(std::string_view text, std::initializer_list<Unit> units) {
    std::string plain = lower_case(trim(text));
    if (plain.empty() || plain[0] == '-' || plain[0] == '_') return std::nullopt;
    std::erase(plain, '_');
    double value = 0;
    auto [end, error] = std::from_chars(plain.data(), plain.data() + plain.size(), value);
    if (error != std::errc() || !std::isfinite(value)) return std::nullopt;
    const std::string_view suffix = trim(std::string_view(plain).substr(end - plain.data()));
    for (const Unit &unit : units)
        if (suffix == unit.name) return value * unit.factor;
    return std::nullopt;
}

/// Catches the pieces of 1,000,000 in a list, and 1.000 meant as a thousand.
bool has_thousands_separator(std::string_view text) {
    if (text.find_first_not_of("0123456789.") != absent) return false;
    const std::size_t point = text.find('.');
    return point == absent ? text.size() == 3 && text[0] == '0' : text.size() == point + 4;
}

std::optional<double> factor_value(const std::string &factor, Cpus cpus) {
    const std::string word = lower_case(factor);
    if (word == "cores") return cpus.usable;
    if (word == "log2cores") return std::floor(std::log2(cpus.usable));
    if (word == "physical") return cpus.physical;
    if (word == "socket") return cpus.socket;
    if (has_thousands_separator(factor))
        throw InputError(std::format("{} looks like a number with a thousands separator; write "
                                     "1000, 1_000 or 1e3",
                                     in_quotes(factor)));
    return quantity(factor, {{"", 1},
                             {"k", 1e3},
                             {"m", 1e6},
                             {"g", 1e9},
                             {"ki", 0x1p10},
                             {"mi", 0x1p20},
                             {"gi", 0x1p30}});
}

bool names_cpus(std::string_view text) {
    const std::string words = lower_case(text);
    return words.contains("cores") || words.contains("physical") || words.contains("socket");
}

/// Sums and products of numbers. The machine's counts may also be divided and subtracted from; that
/// rounds down, but not below 1, so that it suits a small machine too.
std::optional<double> evaluate(const std::string &text, Cpus cpus) {
    const std::string_view operators = names_cpus(text) ? "+*-/" : "+*";
    double sum = 0, term = 1;
    char operation = '*';
    bool rounds = false;
    for (std::size_t start = 0, end = 0; end <= text.size(); ++end) {
        const char next = end < text.size() ? text[end] : '+';
        const bool is_exponent =
            end > 0 && end < text.size() && (text[end - 1] == 'e' || text[end - 1] == 'E');
        if (is_exponent || !operators.contains(next)) continue;
        const auto value = factor_value(std::string(trim(text.substr(start, end - start))), cpus);
        if (!value || (operation == '/' && *value == 0)) return std::nullopt;
        term = operation == '/' ? term / *value : term * *value;
        if (next == '+' || next == '-') sum += std::exchange(term, next == '-' ? -1 : 1);
        rounds |= next == '-' || next == '/';
        operation = next;
        start = end + 1;
    }
    return rounds ? std::max(1.0, std::floor(sum)) : sum;
}

[[noreturn]] void throw_too_many() {
    throw InputError(
        std::format("the list has more than the limit of {} values", most_list_values));
}

std::vector<std::int64_t> parse_range(std::string_view text, Cpus cpus) {
    const std::size_t dots = text.find("..");
    const std::size_t colon = text.find(':', dots);
    const std::string_view end_text = text.substr(0, colon).substr(dots + 2);
    const std::int64_t first = parse_integer(text.substr(0, dots), cpus);
    const std::int64_t last = parse_integer(end_text, cpus);
    std::string_view step_text = colon == absent ? "1" : trim(text.substr(colon + 1));
    const bool multiplies = step_text.find_first_of("xX") == 0;
    const std::int64_t step = parse_integer(step_text.substr(multiplies ? 1 : 0), cpus);

    if (step < (multiplies ? 2 : 1) || (multiplies && first < 1))
        throw InputError(std::format("the range {} never advances", in_quotes(text)));
    // 2..cores is a fair thing to write, even for a machine with one.
    if (first > last && !names_cpus(end_text))
        throw InputError(std::format("the range {} runs backwards", in_quotes(text)));

    std::vector<std::int64_t> values;
    for (std::int64_t value = std::min(first, last); value <= last;) {
        if (values.size() == most_list_values) throw_too_many();
        values.push_back(value);
        if (!multiplies || value == last)
            value += step;
        else
            value = value > last / step ? last : value * step;
    }
    return values;
}

} // namespace

std::int64_t parse_integer(std::string_view text, Cpus cpus) {
    text = trim(text);
    const bool negative = text.starts_with('-');
    if (negative && (text.contains('+') || names_cpus(text)))
        throw InputError(std::format("{} is a sum that starts with a minus", in_quotes(text)));
    const auto value = evaluate(std::string(text.substr(negative ? 1 : 0)), cpus);
    if (value && !(*value <= largest_integer))
        throw InputError(std::format("{} is larger than the limit of 1e15", in_quotes(text)));
    // 1.1k is whole, though the product of the two doubles is off in its last bit.
    if (!value || std::abs(*value - std::round(*value)) > *value * 0x1p-52)
        throw InputError(std::format("{} is not a whole number such as 1000, 1e6, 1_000, 64k or "
                                     "cores, or a range such as 1..8",
                                     in_quotes(text)));
    return std::llround(negative ? -*value : *value);
}

std::vector<std::int64_t> parse_integers(std::string_view list, Cpus cpus) {
    std::vector<std::int64_t> values;
    std::set<std::int64_t> seen;
    std::size_t written = 0;
    for (const std::string &item : parse_names(list)) {
        const auto part =
            !item.contains("..") ? std::vector{parse_integer(item, cpus)} : parse_range(item, cpus);
        if ((written += part.size()) > most_list_values) throw_too_many();
        for (std::int64_t value : part)
            if (seen.insert(value).second) values.push_back(value);
    }
    return values;
}

Strings parse_names(std::string_view list) {
    Strings names;
    // No flag or name can hold the character 0.
    constexpr std::string_view kept_comma("\0", 1);
    for (const std::string &name : split(replaced(list, "\\,", kept_comma), ','))
        if (!name.empty()) names.push_back(replaced(name, kept_comma, ","));
    if (names.empty()) throw InputError("the list is empty");
    if (names.size() > most_list_values) throw_too_many();
    return names;
}

std::string as_list_item(std::string_view text) {
    return replaced(text, ",", "\\,");
}

double parse_positive(std::string_view text) {
    const std::optional<double> value = quantity(text, {{"", 1}});
    if (!value || *value <= 0)
        throw InputError(std::format("{} is not a number above 0", in_quotes(text)));
    return *value;
}

double parse_seconds(std::string_view text) {
    const std::optional<double> value =
        quantity(text, {{"", 1}, {"s", 1}, {"ms", 1e-3}, {"m", 60}, {"min", 60}, {"h", 3600}});
    if (!value || *value <= 0 || *value > longest_seconds)
        throw InputError(std::format("{} is not a time above 0 and within 1e8 seconds, such as 90, "
                                     "0.5, 5min or 2h",
                                     in_quotes(text)));
    return *value;
}

std::int64_t require_within(std::int64_t value, std::int64_t least, std::int64_t most) {
    if (value < least) throw InputError(std::format("{} is below the minimum of {}", value, least));
    if (value > most) throw InputError(std::format("{} is above the limit of {}", value, most));
    return value;
}

Shard parse_shard(std::string_view text) {
    const Strings parts = split(text, '/');
    if (parts.size() == 2) {
        const std::int64_t index = parse_integer(parts[0], {});
        const std::int64_t count = require_within(parse_integer(parts[1], {}), 1, most_list_values);
        if (index >= 1 && index <= count) return {int(index), int(count)};
    }
    throw InputError(std::format("{} is not I/N with I from 1 to N, such as 2/8", in_quotes(text)));
}

} // namespace forkwise
