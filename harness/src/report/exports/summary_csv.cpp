#include "report/exports/exports.hpp"

#include "results/csv.hpp"

#include <cmath>
#include <format>

namespace forkwise::report {
namespace {

/// What is unknown stays empty, so that no spreadsheet takes it for zero.
std::string number(double value) {
    return std::isfinite(value) ? std::format("{:.10g}", value) : "";
}

Strings names_in(const std::vector<Analysis> &analyses, Strings (Run::*names_of)() const) {
    std::set<std::string> names;
    for (const Analysis &analysis : analyses) names.insert_range((analysis.run().*names_of)());
    return to_vector(names);
}

} // namespace

std::string summary_csv(const std::vector<Analysis> &analyses) {
    const Strings params = names_in(analyses, &Run::param_names);
    const Strings counters = names_in(analyses, &Run::counter_names);
    const bool several = analyses.size() > 1;

    const Strings figures = {"status",  "rounds",      "median_ns",    "low_ns",        "high_ns",
                             "speedup", "speedup_low", "speedup_high", "oversubscribed"};
    std::string csv =
        csv_row((several ? Strings{"run", "sweep"} : Strings{"sweep"}) + key_columns(params) +
                figures + counters + Strings{"unverified", "disturbed"});

    for (std::size_t run = 0; run < analyses.size(); ++run) {
        for (const Result &result : analyses[run].results()) {
            if (result.cell->samples.empty()) continue;
            const stats::Estimate &time = result.time;
            const stats::Estimate speedup = analyses[run].speedup(result);
            Strings row = several ? Strings{std::to_string(run + 1)} : Strings{};
            row.push_back(result.sweep->name);
            row.append_range(key_fields(result.key(), params));
            row.insert(row.end(), {to_string(result.status), std::to_string(time.count),
                                   number(time.value), number(time.low), number(time.high),
                                   number(speedup.value), number(speedup.low), number(speedup.high),
                                   result.oversubscribed ? "1" : "0"});
            for (const std::string &name : counters)
                row.push_back(number(stats::median(result.cell->counter(name))));
            row.insert(row.end(), {result.unverified ? "1" : "0", result.disturbed ? "1" : "0"});
            csv += csv_row(row);
        }
    }
    return csv;
}

} // namespace forkwise::report
