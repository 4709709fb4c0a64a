#pragma once

#include "support/collections.hpp"

#include <charconv>
#include <cmath>
#include <optional>
#include <string_view>

namespace forkwise {

std::string_view trim(std::string_view text);

std::string lower_case(std::string_view text);

/// The form in which names are compared: trimmed, in lower case, with '-' for '_' and ' '.
std::string folded_name(std::string_view name);

/// The trimmed pieces between separators, empty ones included.
Strings split(std::string_view text, char separator);

std::string join(const Strings &pieces, std::string_view separator = ", ");

/// The text with each `old` replaced.
std::string replaced(std::string_view text, std::string_view old, std::string_view replacement);

/// Nothing unless the whole text is a finite number.
template <typename Number>
std::optional<Number> parse_number(std::string_view text) {
    Number value = 0;
    const auto [end, error] = std::from_chars(text.begin(), text.end(), value);
    if (error != std::errc() || end != text.end() || !std::isfinite(value)) return std::nullopt;
    return value;
}

/// Someone's text, made fit for a one-line message: quoted, shortened, control bytes escaped.
std::string in_quotes(std::string_view text);

/// The words as a command line that a POSIX shell reads back as the same words.
std::string shell_command(const Strings &words);

/// The reverse: splits at blanks, and honours quotes and backslashes as a POSIX shell does, but
/// expands nothing. Throws InputError if a quote is not closed.
Strings split_words(std::string_view text);

/// A regular expression that matches this text and no other.
std::string exact_pattern(std::string_view text);

/// The position of `name` among `choices`, compared as folded names. If it is not there,
/// throws an InputError that calls it a `kind`, suggests the nearest and lists all.
std::size_t choose(std::string_view kind, std::string_view name, const Strings &choices);

/// The same for several names: the choices that they stand for, each once.
Strings choose_each(const Strings &names, std::string_view kind, const Strings &choices);

/// The first 16 hex digits of the SHA-256, to notice that something has changed.
std::string digest(std::string_view content);

/// "45 s", "3 min 20 s", "2 h 5 min".
std::string format_seconds(double seconds);

} // namespace forkwise
