#include "report/sections/axes.hpp"
#include "report/sections/entries.hpp"
#include "report/sections/sections.hpp"

#include <format>

namespace forkwise::report {

Section side_by_side(const std::vector<Analysis> &analyses) {
    // For each sweep's name and key, the result of each run.
    std::map<std::pair<std::string, CellKey>, Results> lines;
    Table table{"Each run's times, and its speed-ups over its own serial code.", {"Sweep", "Cell"}};
    for (std::size_t run = 0; run < analyses.size(); ++run) {
        table.headings.push_back(std::format("Run {} time", run + 1));
        table.headings.push_back(std::format("Run {} speed-up", run + 1));
        for (const Sweep &sweep : analyses[run].run().sweeps) {
            for (const Result *result : analyses[run].results(sweep)) {
                Results &line = lines[{sweep.name, result->key()}];
                line.resize(analyses.size());
                line[run] = result;
            }
        }
    }

    table.add_each(lines, [&](const auto &line) {
        Row row = {line.first.first, ""};
        for (std::size_t run = 0; run < analyses.size(); ++run) {
            const Result *result = line.second[run];
            row.push_back(time_entry(result));
            row.push_back(result == nullptr ? Entry()
                                            : ratio_entry(analyses[run].speedup(*result)));
            if (result == nullptr) continue;
            Result unmarked = *result;
            unmarked.oversubscribed = false;
            row[1] = describe(analyses[run], unmarked);
            if (result->oversubscribed) row[row.size() - 2].text += "*";
        }
        return row;
    });

    Section section{"Side by side"};
    section.add(Depth::brief, std::move(table));
    return section;
}

} // namespace forkwise::report
