// {name} in a command's text. {{name}} stands for {name} itself, and ${name} and any other braces
// are left alone.
#pragma once

#include "support/collections.hpp"

#include <functional>

namespace forkwise {

/// Appends to `filled` as it goes, so `value_of` can see what comes before.
void fill_placeholders(const std::string &text, std::string &filled,
                       const std::function<std::string(const std::string &)> &value_of);

Strings placeholders_in(const std::string &text);

} // namespace forkwise
