#pragma once

#include "analysis/verdict.hpp"

namespace forkwise::report {

/// The verdict and a table, as Markdown that also reads well as plain text.
std::string verdict_text(const Comparison &comparison, const std::string &base,
                         const std::string &head);

} // namespace forkwise::report
