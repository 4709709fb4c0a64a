#include "support/text.hpp"

#include "support/error.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <nettle/sha2.h>

#include <algorithm>
#include <array>
#include <cctype>
#include <cmath>
#include <cstring>
#include <numeric>
#include <utility>

namespace forkwise {
namespace {

constexpr std::size_t longest_quoted = 80;

std::size_t edit_distance(std::string_view from, std::string_view to) {
    std::vector<std::size_t> row(to.size() + 1);
    std::iota(row.begin(), row.end(), 0);
    for (char letter : from) {
        std::size_t diagonal = row[0]++;
        for (std::size_t i = 1; i < row.size(); ++i) {
            std::size_t replaced = diagonal + (letter != to[i - 1]);
            diagonal = row[i];
            row[i] = std::min({replaced, row[i] + 1, row[i - 1] + 1});
        }
    }
    return row.back();
}

std::string suggestion(const std::string &name, const std::vector<std::string> &choices) {
    std::size_t to_beat = std::max<std::size_t>(3, name.size() / 3 + 1);
    std::string nearest;
    for (const std::string &choice : choices) {
        std::size_t distance = edit_distance(name.substr(0, longest_quoted), folded_name(choice));
        if (distance < to_beat && distance < choice.size()) {
            to_beat = distance;
            nearest = choice;
        }
    }
    return nearest.empty() ? "" : fmt::format(" (did you mean '{}'?)", nearest);
}

std::string shell_word(const std::string &word) {
    auto plain = [](unsigned char letter) {
        return std::isalnum(letter) ||
               std::string_view("_-+=.,/:@").find(char(letter)) != std::string_view::npos;
    };
    if (!word.empty() && std::all_of(word.begin(), word.end(), plain)) return word;
    std::string quoted = "'";
    for (char letter : word) quoted += letter == '\'' ? "'\\''" : std::string(1, letter);
    return quoted + "'";
}

} // namespace

std::string_view trim(std::string_view text) {
    auto blank = [](unsigned char letter) { return std::isspace(letter) != 0; };
    while (!text.empty() && blank(text.front())) text.remove_prefix(1);
    while (!text.empty() && blank(text.back())) text.remove_suffix(1);
    return text;
}

std::string lower_case(std::string_view text) {
    std::string lowered(text);
    for (char &letter : lowered) letter = char(std::tolower(static_cast<unsigned char>(letter)));
    return lowered;
}

std::string folded_name(std::string_view name) {
    std::string folded = lower_case(trim(name));
    for (char &letter : folded)
        if (letter == '_' || letter == ' ') letter = '-';
    return folded;
}

std::vector<std::string> split(std::string_view text, char separator) {
    std::vector<std::string> pieces;
    for (;;) {
        std::size_t end = text.find(separator);
        pieces.emplace_back(trim(text.substr(0, end)));
        if (end == std::string_view::npos) return pieces;
        text.remove_prefix(end + 1);
    }
}

std::string join(const std::vector<std::string> &pieces, std::string_view separator) {
    return fmt::format("{}", fmt::join(pieces, separator));
}

std::string in_quotes(std::string_view text) {
    std::string shown = "'";
    for (unsigned char letter : text.substr(0, longest_quoted))
        shown +=
            std::iscntrl(letter) ? fmt::format("\\x{:02x}", letter) : std::string(1, char(letter));
    return shown + (text.size() > longest_quoted ? "...'" : "'");
}

std::string shell_command(const std::vector<std::string> &words) {
    std::vector<std::string> quoted(words.size());
    std::transform(words.begin(), words.end(), quoted.begin(), shell_word);
    return join(quoted, " ");
}

std::vector<std::string> split_words(std::string_view text) {
    std::vector<std::string> words;
    bool in_word = false;
    char quote = 0;
    for (std::size_t i = 0; i < text.size(); ++i) {
        const char letter = text[i], next = i + 1 < text.size() ? text[i + 1] : '\0';
        if (!quote && std::isspace(static_cast<unsigned char>(letter))) {
            in_word = false;
            continue;
        }
        if (!std::exchange(in_word, true)) words.emplace_back();
        const bool escapes = letter == '\\' && next != 0 && quote != '\'' &&
                             (!quote || std::strchr("\"\\$`", next) != nullptr);
        if (escapes)
            words.back() += text[++i];
        else if (quote ? letter == quote : letter == '"' || letter == '\'')
            quote = quote ? '\0' : letter;
        else
            words.back() += letter;
    }
    if (quote) throw InputError(fmt::format("a quote is not closed in {}", in_quotes(text)));
    return words;
}

// In brackets, a character is itself in every dialect.
std::string exact_pattern(std::string_view text) {
    std::string pattern = "^";
    for (char letter : text) {
        if (letter == '^' || letter == '\\')
            pattern += {'\\', letter};
        else if (std::string_view(".[{}()*+?|$").find(letter) != std::string_view::npos)
            pattern += {'[', letter, ']'};
        else
            pattern += letter;
    }
    return pattern + "$";
}

std::size_t choose(std::string_view kind, std::string_view name,
                   const std::vector<std::string> &choices) {
    auto exact = std::find(choices.begin(), choices.end(), name);
    if (exact != choices.end()) return exact - choices.begin();
    const std::string folded = folded_name(name);
    std::vector<std::string> shown;
    for (std::size_t i = 0; i < choices.size(); ++i) {
        if (folded_name(choices[i]) == folded) return i;
        if (!choices[i].empty()) shown.push_back(choices[i]);
    }
    throw InputError(fmt::format("unknown {} {}{}; {}", kind, in_quotes(name),
                                 suggestion(folded, choices),
                                 shown.empty() ? "there are none" : "choose from " + join(shown)));
}

std::string digest(std::string_view content) {
    sha256_ctx context;
    sha256_init(&context);
    sha256_update(&context, content.size(), reinterpret_cast<const uint8_t *>(content.data()));
    std::array<uint8_t, SHA256_DIGEST_SIZE> hash{};
    sha256_digest(&context, hash.size(), hash.data());
    return fmt::format("{:02x}", fmt::join(hash.begin(), hash.begin() + 8, ""));
}

std::string format_seconds(double seconds) {
    const long whole = std::lround(seconds);
    if (whole < 60) return fmt::format("{} s", whole);
    if (whole < 3600) return fmt::format("{} min {} s", whole / 60, whole % 60);
    return fmt::format("{} h {} min", whole / 3600, whole % 3600 / 60);
}

} // namespace forkwise
