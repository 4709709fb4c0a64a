#include "support/text.hpp"

#include "support/error.hpp"

#include <nettle/sha2.h>

#include <array>
#include <cctype>
#include <cmath>
#include <cstring>
#include <format>
#include <numeric>
#include <utility>

namespace forkwise {
namespace {

constexpr std::size_t longest_quoted = 80;

std::size_t edit_distance(std::string_view from, std::string_view to) {
    std::vector<std::size_t> row(to.size() + 1);
    ranges::iota(row, 0);
    for (char letter : from) {
        std::size_t diagonal = row[0]++;
        for (std::size_t i = 1; i < row.size(); ++i) {
            const std::size_t changed = diagonal + (letter != to[i - 1]);
            diagonal = row[i];
            row[i] = std::min({changed, row[i] + 1, row[i - 1] + 1});
        }
    }
    return row.back();
}

std::string suggestion(const std::string &name, const Strings &choices) {
    std::size_t to_beat = std::max<std::size_t>(3, name.size() / 3 + 1);
    std::string nearest;
    for (const std::string &choice : choices) {
        std::size_t distance = edit_distance(name.substr(0, longest_quoted), folded_name(choice));
        if (distance < to_beat && distance < choice.size()) {
            to_beat = distance;
            nearest = choice;
        }
    }
    return nearest.empty() ? "" : std::format(" (did you mean '{}'?)", nearest);
}

std::string shell_word(const std::string &word) {
    auto plain = [](unsigned char letter) {
        return std::isalnum(letter) || std::string_view("_-+=.,/:@").contains(char(letter));
    };
    if (!word.empty() && ranges::all_of(word, plain)) return word;
    return "'" + replaced(word, "'", R"('\'')") + "'";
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
    return replaced(replaced(lower_case(trim(name)), "_", "-"), " ", "-");
}

Strings split(std::string_view text, char separator) {
    if (text.empty()) return {""};
    return mapped(text | views::split(separator),
                  [](auto piece) { return std::string(trim(std::string_view(piece))); });
}

std::string join(const Strings &pieces, std::string_view separator) {
    return pieces | views::join_with(separator) | ranges::to<std::string>();
}

std::string replaced(std::string_view text, std::string_view old, std::string_view replacement) {
    return text | views::split(old) | views::join_with(replacement) | ranges::to<std::string>();
}

std::string in_quotes(std::string_view text) {
    std::string shown = "'";
    for (unsigned char letter : text.substr(0, longest_quoted))
        shown +=
            std::iscntrl(letter) ? std::format("\\x{:02x}", letter) : std::string(1, char(letter));
    return shown + (text.size() > longest_quoted ? "...'" : "'");
}

std::string shell_command(const Strings &words) {
    return join(mapped(words, shell_word), " ");
}

Strings split_words(std::string_view text) {
    Strings words;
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
    if (quote) throw InputError(std::format("a quote is not closed in {}", in_quotes(text)));
    return words;
}

// In brackets, a character is itself in every dialect.
std::string exact_pattern(std::string_view text) {
    std::string pattern = "^";
    for (char letter : text) {
        if (letter == '^' || letter == '\\')
            pattern += {'\\', letter};
        else if (std::string_view(".[{}()*+?|$").contains(letter))
            pattern += {'[', letter, ']'};
        else
            pattern += letter;
    }
    return pattern + "$";
}

std::size_t choose(std::string_view kind, std::string_view name, const Strings &choices) {
    auto exact = ranges::find(choices, name);
    if (exact != choices.end()) return exact - choices.begin();
    const std::string folded = folded_name(name);
    Strings shown;
    for (std::size_t i = 0; i < choices.size(); ++i) {
        if (folded_name(choices[i]) == folded) return i;
        if (!choices[i].empty()) shown.push_back(choices[i]);
    }
    throw InputError(std::format("unknown {} {}{}; {}", kind, in_quotes(name),
                                 suggestion(folded, choices),
                                 shown.empty() ? "there are none" : "choose from " + join(shown)));
}

Strings choose_each(const Strings &names, std::string_view kind, const Strings &choices) {
    Strings chosen;
    for (const std::string &name : names) add_once(chosen, choices[choose(kind, name, choices)]);
    return chosen;
}

std::string digest(std::string_view content) {
    sha256_ctx context;
    sha256_init(&context);
    sha256_update(&context, content.size(), reinterpret_cast<const uint8_t *>(content.data()));
    std::array<uint8_t, SHA256_DIGEST_SIZE> hash{};
    sha256_digest(&context, hash.size(), hash.data());
    return join(mapped(hash | views::take(8), [](int byte) { return std::format("{:02x}", byte); }),
                "");
}

std::string format_seconds(double seconds) {
    const long whole = std::lround(seconds);
    if (whole < 60) return std::format("{} s", whole);
    if (whole < 3600) return std::format("{} min {} s", whole / 60, whole % 60);
    return std::format("{} h {} min", whole / 3600, whole % 3600 / 60);
}

} // namespace forkwise
