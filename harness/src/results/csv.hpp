#pragma once

#include "support/collections.hpp"

#include <cstddef>
#include <functional>
#include <string_view>

namespace forkwise {

/// One line of CSV, with its newline. Text that a spreadsheet would take for a formula gets a
/// leading apostrophe, which read_csv removes.
std::string csv_row(const Strings &fields);

using CsvVisitor = std::function<void(const Strings &fields, std::size_t line)>;

/// Visits each row that is not blank. Throws InputError, starting "line N: ", on broken quoting.
void read_csv(std::string_view text, char separator, const CsvVisitor &visit,
              std::size_t first_line = 1);

} // namespace forkwise
