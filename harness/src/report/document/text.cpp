#include "report/document/text.hpp"

#include "stats/format.hpp"

#include <cctype>
#include <format>

namespace forkwise::report {
namespace {

bool starts_character(char byte) {
    return (static_cast<unsigned char>(byte) & 0xc0) != 0x80;
}

} // namespace

std::string escaped(std::string_view text, Escapes escapes) {
    std::string result;
    for (const char c : text) {
        const auto *escape = ranges::find(escapes, c, &Escapes::value_type::first);
        result += escape == escapes.end() ? std::string_view(&c, 1) : escape->second;
    }
    return result;
}

std::string one_line(std::string_view text) {
    std::string line(text);
    ranges::replace_if(line, [](unsigned char c) { return std::iscntrl(c); }, ' ');
    return line;
}

std::size_t width_of(std::string_view text) {
    return ranges::count_if(text, starts_character);
}

std::string shortened(std::string_view text, std::size_t width) {
    if (width_of(text) <= width) return std::string(text);
    std::size_t end = 0;
    for (std::size_t seen = 0; !starts_character(text[end]) || ++seen < width;) ++end;
    return std::string(text.substr(0, end)) + "…";
}

Strings wrapped(std::string_view text, std::size_t width, std::size_t most_lines) {
    Strings lines;
    for (const std::string &word : split(one_line(text), ' ')) {
        if (!lines.empty() &&
            (lines.size() == most_lines || width_of(lines.back()) + 1 + width_of(word) <= width))
            lines.back() += " " + word;
        else if (!word.empty())
            lines.push_back(word);
    }
    return lines;
}

std::string slug(std::string_view text) {
    constexpr std::size_t longest = 80;
    std::string result;
    bool gap = false;
    for (const unsigned char c : text) {
        if (result.size() >= longest) break;
        if (std::isalnum(c)) {
            if (gap && !result.empty()) result += '-';
            result += char(std::tolower(c));
        }
        gap = !std::isalnum(c);
    }
    return result;
}

std::string anchor(std::string_view title) {
    std::string id;
    for (const unsigned char c : one_line(title))
        if (c == ' ' || c == '-' || c == '_' || !std::ispunct(c))
            id += c == ' ' ? '-' : char(std::tolower(c));
    return id;
}

bool is_countable(std::string_view unit) {
    return unit.size() > 1 && unit.back() == 's';
}

std::string counted(std::size_t count, std::string_view noun) {
    return std::format("{} {}{}", stats::format_count(double(count)), noun, count == 1 ? "" : "s");
}

} // namespace forkwise::report
