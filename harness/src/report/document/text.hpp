// Making any text fit for a cell, a label or a file name.
#pragma once

#include "support/text.hpp"

#include <cstdint>

namespace forkwise::report {

using Escapes = std::initializer_list<std::pair<char, std::string_view>>;

/// The text with each listed character replaced.
std::string escaped(std::string_view text, Escapes escapes);

/// The text with a space for each control character.
std::string one_line(std::string_view text);

/// The number of UTF-8 characters.
std::size_t width_of(std::string_view text);

/// At most `width` characters, ending in an ellipsis if any were cut.
std::string shortened(std::string_view text, std::size_t width);

/// The words in lines of at most `width` characters, but for a longer word and the last line.
Strings wrapped(std::string_view text, std::size_t width, std::size_t most_lines = SIZE_MAX);

/// Lower-case ASCII letters and digits, with a dash for each stretch of anything else.
std::string slug(std::string_view text);

/// The id that Markdown renderers give a heading with this text.
std::string anchor(std::string_view title);

/// Whether the unit is a plural, which can follow a number.
bool is_countable(std::string_view unit);

/// "1 thread", "2 threads".
std::string counted(std::size_t count, std::string_view noun);

} // namespace forkwise::report
