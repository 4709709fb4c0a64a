// Numbers and lists as people type them. Everything here throws InputError for bad text.
#pragma once

#include "results/machine.hpp"

#include <cstdint>
#include <string_view>

namespace forkwise {

inline constexpr std::size_t most_list_values = 10'000;

/// A whole number such as "1e6", "1_000", "64k", "2Mi" or "4*cores".
std::int64_t parse_integer(std::string_view text, Cpus cpus);

/// Numbers and ranges ("1..8", "0..100:10", "1..cores:x2") between commas, without repeats.
std::vector<std::int64_t> parse_integers(std::string_view list, Cpus cpus);

/// The words between commas. There is at least one. A comma after a backslash is part of its word.
Strings parse_names(std::string_view list);

/// The text as an item of such a list.
std::string as_list_item(std::string_view text);

/// A positive number, with or without a fraction.
double parse_positive(std::string_view text);

/// A positive time in seconds, or with one of the units ms, s, min and h.
double parse_seconds(std::string_view text);

/// Returns the value if it is within the bounds.
std::int64_t require_within(std::int64_t value, std::int64_t least, std::int64_t most);

struct Shard {
    int index = 1, count = 1;
};

/// "2/8".
Shard parse_shard(std::string_view text);

} // namespace forkwise
