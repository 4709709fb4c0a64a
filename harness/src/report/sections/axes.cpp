#include "report/sections/axes.hpp"

#include "analysis/select.hpp"
#include "report/document/text.hpp"
#include "report/sections/entries.hpp"
#include "support/text.hpp"

#include <format>

namespace forkwise::report {
namespace {

using Axis = Axes::Axis;

Axis name_axis(const char *heading, const std::function<std::string(const Result &)> &name) {
    return {heading, name, name};
}

/// Every table, chart and sentence names its workload, so this labels the cell everywhere.
std::string workload_name(const Result &result) {
    return result.key().workload + (result.unverified ? " (unverified)" : "");
}

Axis size_axis(const Analysis &analysis) {
    const auto entry = [](const Result &result) { return count_entry(double(result.key().size)); };
    return {"Size", entry, [&analysis, entry](const Result &result) {
                const std::string unit = analysis.info(result).size_unit;
                const bool has_no_size = unit == "run" || (unit.empty() && result.key().size == 0);
                if (has_no_size) return std::string();
                return is_countable(unit) && result.key().size != 1
                           ? entry(result).text + " " + unit
                           : "size " + entry(result).text;
            }};
}

Axis threshold_axis(const Analysis &analysis) {
    const auto entry = [&analysis](const Result &result) {
        const auto threshold = double(result.key().threshold);
        return analysis.info(result).threshold_is_duration() ? time_entry(threshold)
                                                             : count_entry(threshold);
    };
    return {"Threshold", entry, [&analysis, entry](const Result &result) -> std::string {
                if (analysis.info(result).threshold_is_duration())
                    return entry(result).text + " each";
                return result.key().threshold == 0 ? "" : "threshold " + entry(result).text;
            }};
}

Axis threads_axis() {
    return {"Threads", threads_entry, [](const Result &result) {
                return counted(result.key().threads, "thread") + (result.oversubscribed ? "*" : "");
            }};
}

Axis pin_axis() {
    return {"Pin", [](const Result &result) { return result.key().pin; },
            [](const Result &result) { return "pin " + result.key().pin; }};
}

Axis param_axis(const std::string &name) {
    const auto value = [name](const Result &result) { return value_or(result.key().params, name); };
    return {name, value, [name, value](const Result &result) {
                return value(result).empty() ? "" : name + "=" + value(result);
            }};
}

std::vector<Axis> axes_of(const Analysis &analysis, const Results &results, unsigned hidden) {
    std::set<std::string> params;
    bool default_pin = true;
    for (const Result *result : results) {
        params.insert_range(views::keys(result->key().params));
        default_pin = default_pin && result->key().pin == CellKey{}.pin;
    }
    std::vector<Axis> axes;
    if (!(hidden & axis::workload)) axes.push_back(name_axis("Workload", workload_name));
    if (!(hidden & axis::size)) axes.push_back(size_axis(analysis));
    if (!(hidden & axis::threshold)) axes.push_back(threshold_axis(analysis));
    for (const std::string &name : params) axes.push_back(param_axis(name));
    if (!(hidden & axis::threads)) axes.push_back(threads_axis());
    if (!default_pin) axes.push_back(pin_axis());
    if (!(hidden & axis::scheduler))
        axes.push_back(name_axis(arm_heading(analysis, *results[0]),
                                 [](const Result &one) { return one.key().scheduler; }));
    axes.push_back(name_axis("Arm", [](const Result &one) { return to_string(one.key().arm); }));
    return axes;
}

std::string phrase(const std::vector<Axis> &axes, const Result &result) {
    Strings parts;
    for (const Axis &axis : axes)
        if (std::string part = axis.phrase(result); !part.empty()) parts.push_back(std::move(part));
    return join(parts);
}

} // namespace

Axes::Axes(const Analysis &analysis, const Results &results, unsigned hidden) {
    if (results.empty()) return;
    std::vector<Axis> fixed;
    for (Axis &axis : axes_of(analysis, results, hidden)) {
        const std::string first = axis.entry(*results.front()).text;
        const bool varies = ranges::any_of(
            results, [&](const Result *result) { return axis.entry(*result).text != first; });
        (varies ? varying_ : fixed).push_back(std::move(axis));
    }
    shared_ = phrase(fixed, *results.front());
}

Strings Axes::headings(const Strings &more) const {
    return mapped(varying_, &Axis::heading) + more;
}

Row Axes::row(const Result &result, const Row &more) const {
    return mapped(varying_, [&](const Axis &axis) { return axis.entry(result); }) + more;
}

std::string Axes::label(const Result &result) const {
    return phrase(varying_, result);
}

std::string Axes::caption(const std::string &lead) const {
    return shared_.empty() ? lead + "." : std::format("{} ({}).", lead, shared_);
}

const char *arm_heading(const Analysis &analysis, const Result &result) {
    return analysis.info(result).is_program() ? "Program" : "Scheduler";
}

Table table_by_threads(const Analysis &analysis, const Results &cells, const std::string &lead,
                       const std::function<Entry(const Result *)> &entry_of) {
    const auto columns = by(&CellKey::threads, cells);
    const Axes axes(analysis, cells, axis::threads);
    Table table{axes.caption(lead), axes.headings({})};
    for (const Results &column : views::values(columns))
        table.headings.push_back(threads_words(analysis.run(), *column[0]));
    return table.add_each(groups(cells, axis::threads), [&](const Results &line) {
        Row row = axes.row(*line[0], {});
        for (const int threads : views::keys(columns))
            row.push_back(entry_of(
                analysis.find(*line[0]->sweep, line[0]->key().with(&CellKey::threads, threads))));
        return row;
    });
}

std::string describe(const Analysis &analysis, const Result &result, unsigned hidden) {
    return phrase(axes_of(analysis, {&result}, hidden), result);
}

} // namespace forkwise::report
