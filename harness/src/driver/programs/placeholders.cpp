#include "driver/programs/placeholders.hpp"

#include <cctype>

namespace forkwise {
namespace {

/// The length of the placeholder that starts there, with its braces; 0 if none does.
std::size_t placeholder_at(const std::string &text, std::size_t start) {
    auto letter = [&](std::size_t at) { return static_cast<unsigned char>(text[at]); };
    if (text[start] != '{' || !(std::isalpha(letter(start + 1)) || letter(start + 1) == '_'))
        return 0;
    std::size_t end = start + 1;
    while (std::isalnum(letter(end)) || text[end] == '_' || text[end] == '-') ++end;
    return text[end] == '}' ? end + 1 - start : 0;
}

} // namespace

void fill_placeholders(const std::string &text, std::string &filled,
                       const std::function<std::string(const std::string &)> &value_of) {
    for (std::size_t at = 0; at < text.size();) {
        const std::size_t length = placeholder_at(text, at);
        const std::size_t inner = text[at] == '{' ? placeholder_at(text, at + 1) : 0;
        if (inner > 0 && text[at + 1 + inner] == '}') {
            filled += text.substr(at + 1, inner);
            at += inner + 2;
        } else if (length > 0 && (at == 0 || text[at - 1] != '$')) {
            filled += value_of(text.substr(at + 1, length - 2));
            at += length;
        } else {
            filled += text[at++];
        }
    }
}

Strings placeholders_in(const std::string &text) {
    Strings names;
    std::string unused;
    fill_placeholders(text, unused,
                      [&](const std::string &name) { return names.emplace_back(name); });
    return names;
}

} // namespace forkwise
