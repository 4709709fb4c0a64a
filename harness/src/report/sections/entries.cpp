#include "report/sections/entries.hpp"

#include "stats/format.hpp"
#include "support/text.hpp"

#include <fmt/core.h>

namespace forkwise::report {

Entry count_entry(double count) {
    return {stats::format_count(count), count};
}

Entry time_entry(double nanoseconds) {
    return {stats::format_time(nanoseconds), nanoseconds};
}

Entry threads_entry(const Result &result) {
    const int threads = result.key().threads;
    return {fmt::format("{}{}", threads, result.oversubscribed ? "*" : ""),
            static_cast<double>(threads)};
}

Entry time_entry(const Result *result) {
    if (result == nullptr) return time_entry(stats::median({}));
    return result->time.known() ? time_entry(result->time.value) : Entry(outcome_of(*result));
}

Entry interval_entry(const stats::Estimate &time) {
    Entry entry = time_entry(time.value);
    if (time.bounded())
        entry.text +=
            fmt::format(" ({} to {})", stats::format_time(time.low), stats::format_time(time.high));
    return entry;
}

Entry ratio_entry(const stats::Estimate &ratio) {
    const bool bare = ratio.known() && !ratio.bounded();
    return {bare ? stats::format_number(ratio.value) + "x" : stats::format_ratio(ratio),
            ratio.value};
}

Entry verdict_entry(const Ratio &ratio) {
    Entry entry = ratio_entry(ratio);
    if (ratio.known()) entry.text += fmt::format(" {}", stats::to_string(ratio.verdict));
    return entry;
}

std::string outcome_of(const Result &result) {
    return result.cell->samples.empty() ? "not run" : to_string(result.status);
}

std::string listed(const std::vector<std::string> &items) {
    if (items.size() < 2) return join(items);
    return join({items.begin(), items.end() - 1}) + " and " + items.back();
}

std::string stated(const Ratio &ratio) {
    std::string text = stats::format_ratio(ratio);
    if (ratio.bounded() && !ratio.confirmed) text.insert(text.size() - 1, ", unconfirmed");
    return text;
}

} // namespace forkwise::report
