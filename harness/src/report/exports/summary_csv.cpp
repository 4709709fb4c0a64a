#include "report/exports/exports.hpp"

#include "results/csv.hpp"

#include <fmt/format.h>

#include <cmath>

namespace forkwise::report {
namespace {

using Fields = std::vector<std::string>;

void append(Fields &fields, const Fields &more) {
    fields.insert(fields.end(), more.begin(), more.end());
}

/// What is unknown stays empty, so that no spreadsheet takes it for zero.
std::string number(double value) {
    return std::isfinite(value) ? fmt::format("{:.10g}", value) : "";
}

Fields names_in(const std::vector<Analysis> &analyses, Fields (*names_of)(const Run &)) {
    std::set<std::string> names;
    for (const Analysis &analysis : analyses)
        for (std::string &name : names_of(analysis.run())) names.insert(std::move(name));
    return {names.begin(), names.end()};
}

} // namespace

std::string summary_csv(const std::vector<Analysis> &analyses) {
    const Fields params = names_in(analyses, [](const Run &run) { return run.param_names(); });
    const Fields counters = names_in(analyses, counter_names);
    const bool several = analyses.size() > 1;

    Fields header = several ? Fields{"run", "sweep"} : Fields{"sweep"};
    append(header, key_columns(params));
    append(header, {"status", "rounds", "median_ns", "low_ns", "high_ns", "speedup", "speedup_low",
                    "speedup_high", "oversubscribed"});
    append(header, counters);
    append(header, {"unverified", "disturbed"});
    std::string csv = csv_row(header);

    for (std::size_t run = 0; run < analyses.size(); ++run) {
        for (const Result &result : analyses[run].all()) {
            if (result.cell->samples.empty()) continue;
            const stats::Estimate &time = result.time;
            const stats::Estimate speedup = analyses[run].speedup(result);
            Fields row = several ? Fields{std::to_string(run + 1)} : Fields{};
            row.push_back(result.sweep->name);
            append(row, key_fields(result.key(), params));
            append(row,
                   {to_string(result.status), std::to_string(time.count), number(time.value),
                    number(time.low), number(time.high), number(speedup.value), number(speedup.low),
                    number(speedup.high), result.oversubscribed ? "1" : "0"});
            for (const std::string &name : counters)
                row.push_back(number(stats::median(result.cell->counter(name))));
            append(row, {result.unverified ? "1" : "0", result.disturbed ? "1" : "0"});
            csv += csv_row(row);
        }
    }
    return csv;
}

} // namespace forkwise::report
