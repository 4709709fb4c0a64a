#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace forkwise {

std::string_view trim(std::string_view text);

std::string lower_case(std::string_view text);

/// The form in which names are compared: trimmed, in lower case, with '-' for '_' and ' '.
std::string folded_name(std::string_view name);

/// The trimmed pieces between separators, empty ones included.
std::vector<std::string> split(std::string_view text, char separator);

std::string join(const std::vector<std::string> &pieces, std::string_view separator = ", ");

/// Someone's text, made fit for a one-line message: quoted, shortened, control bytes escaped.
std::string in_quotes(std::string_view text);

/// The words as a command line that a POSIX shell reads back as the same words.
std::string shell_command(const std::vector<std::string> &words);

/// The reverse: splits at blanks, and honours quotes and backslashes as a POSIX shell does, but
/// expands nothing. Throws InputError if a quote is not closed.
std::vector<std::string> split_words(std::string_view text);

/// A regular expression that matches this text and no other.
std::string exact_pattern(std::string_view text);

/// The position of `name` among `choices`, compared as folded names. If it is not there,
/// throws an InputError that calls it a `kind`, suggests the nearest and lists all.
std::size_t choose(std::string_view kind, std::string_view name,
                   const std::vector<std::string> &choices);

/// The first 16 hex digits of the SHA-256, to notice that something has changed.
std::string digest(std::string_view content);

/// "45 s", "3 min 20 s", "2 h 5 min".
std::string format_seconds(double seconds);

} // namespace forkwise
