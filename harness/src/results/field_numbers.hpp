#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

namespace forkwise {

/// Reads the numbers of one CSV file, which a spreadsheet may have saved with decimal commas or
/// thousands separators. Where a mark could be either, it throws InputError instead of guessing.
class FieldNumbers {
public:
    explicit FieldNumbers(char separator) : separator_(separator) {}

    /// Nothing if the text is no finite number.
    std::optional<double> decimal(std::string_view text);
    std::optional<std::int64_t> integer(std::string_view text);

private:
    std::optional<double> ungrouped(std::string_view text);
    void note_decimal_mark(char mark, std::string_view text);

    char separator_;
    char decimal_mark_ = 0;
};

} // namespace forkwise
