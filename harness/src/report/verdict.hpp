#pragma once

#include "analysis/verdict.hpp"
#include "report/document/document.hpp"

namespace forkwise::report {

/// The verdict and a table, as Markdown that also reads well as plain text.
std::string verdict_text(const Run &run, const Comparison &comparison);

/// The same for the report, whose table goes into the section.
Answer verdict_answer(const Run &run, const Comparison &comparison, Section &section);

} // namespace forkwise::report
