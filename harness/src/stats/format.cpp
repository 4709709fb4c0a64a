#include "stats/format.hpp"

#include <cmath>
#include <format>

namespace forkwise::stats {
namespace {

constexpr const char *dash = "–";

/// The place of the first digit once the value is rounded to three: 0 for 1.23, 2 for 99.99.
int magnitude(double value) {
    return value == 0 ? 0 : int(std::floor(std::log10(std::abs(value) / 0.9995)));
}

} // namespace

std::string format_number(double value) {
    if (!std::isfinite(value) || value == 0) return format_count(value);
    const int decimals = 2 - magnitude(value);
    if (decimals > 0) return std::format("{:.{}f}", value, decimals);
    const double step = std::pow(10, -decimals);
    return format_count(std::round(value / step) * step);
}

std::string format_count(double value) {
    if (!std::isfinite(value)) return dash;
    std::string digits = std::format("{:.0f}", std::abs(value));
    for (std::size_t end = digits.size(); end > 3; end -= 3) digits.insert(end - 3, ",");
    return value < 0 ? "-" + digits : digits;
}

std::string format_time(double nanoseconds) {
    if (!std::isfinite(nanoseconds)) return dash;
    double value = nanoseconds;
    for (const char *unit : {" ns", " µs", " ms"}) {
        if (magnitude(value) < 3) return format_number(value) + unit;
        value /= 1000;
    }
    return format_number(value) + " s";
}

std::string format_percent(double fraction) {
    return std::isfinite(fraction) ? format_count(100 * fraction) + "%" : dash;
}

std::string format_interval(const Estimate &estimate, std::string (*format)(double)) {
    return estimate.bounded()
               ? std::format(" ({} to {})", format(estimate.low), format(estimate.high))
               : "";
}

std::string format_ratio(const Estimate &ratio) {
    if (!ratio.known()) return dash;
    return format_number(ratio.value) + "x" +
           (ratio.bounded() ? format_interval(ratio) : " (too few rounds)");
}

} // namespace forkwise::stats
