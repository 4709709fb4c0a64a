// Measurements as people read them: three significant digits and a unit.
#pragma once

#include "stats/stats.hpp"

#include <string>

namespace forkwise::stats {

/// "0.0123", "1.20", "45.6", "1,230"; a dash for NaN, as in all the functions here.
std::string format_number(double value);

/// "1,000,000".
std::string format_count(double value);

/// "215 ns", "1.40 µs", "13.5 ms", "2.00 s".
std::string format_time(double nanoseconds);

/// "7%", from 0.07.
std::string format_percent(double fraction);

inline std::string format_minimum_margin() {
    return format_percent(minimum_margin);
}

/// " (1.79 to 1.92)", with the ends as `format` gives them; empty if there is no interval.
std::string format_interval(const Estimate &estimate,
                            std::string (*format)(double) = format_number);

/// "1.85x (1.79 to 1.92)", or "1.85x (too few rounds)".
std::string format_ratio(const Estimate &ratio);

} // namespace forkwise::stats
