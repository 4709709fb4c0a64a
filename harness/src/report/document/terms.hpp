// The words of a report that a newcomer would have to look up.
#pragma once

#include <optional>
#include <set>
#include <string>

namespace forkwise::report {

struct Term {
    std::string_view name; ///< In lower case. It also matches with a capital or a plural s.
    std::string meaning;
};

struct TermUse {
    const Term *term;
    std::size_t start, length;
};

/// The first whole word of the text that is a term, other than the known ones.
std::optional<TermUse> first_term_in(std::string_view text, const std::set<const Term *> &known);

} // namespace forkwise::report
