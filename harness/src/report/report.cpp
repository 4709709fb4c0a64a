#include "report/report.hpp"

#include "plan/settings.hpp"
#include "report/document/text.hpp"
#include "report/exports/exports.hpp"
#include "report/sections/sections.hpp"
#include "support/error.hpp"
#include "support/text.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace forkwise::report {
namespace {

struct Finding {
    const char *name;
    Section (*section)(Analysis &, const Results &);
};

/// In the order of the report.
constexpr Finding findings[] = {{"executor", executor_tie},
                                {"published", published_grid},
                                {"efficiency", efficiency},
                                {"starvation", starvation},
                                {"latency", latency}};

/// The sections that analyse sweeps, and so choose the headlines.
std::vector<Section> sweep_sections(Analysis &analysis) {
    std::map<std::string, Results> by_finding;
    std::map<std::string, Results> by_topic;
    std::vector<std::string> topics;
    const std::vector<std::string> &known = finding_names();
    for (const Sweep &sweep : analysis.run().sweeps) {
        const Results results = analysis.results(sweep);
        if (results.empty()) continue;
        const bool special = std::count(known.begin(), known.end(), sweep.finding) != 0;
        Results &pile = special ? by_finding[sweep.finding] : by_topic[results[0]->topic()];
        if (!special && pile.empty()) topics.push_back(results[0]->topic());
        pile.insert(pile.end(), results.begin(), results.end());
    }

    std::vector<Section> sections;
    for (const Finding &finding : findings)
        if (const Results &results = by_finding[finding.name]; !results.empty())
            sections.push_back(finding.section(analysis, results));
    for (const std::string &topic : topics)
        sections.push_back(comparison(analysis, by_topic[topic]));
    return sections;
}

Document document_of(Analysis &analysis) {
    const Run &run = analysis.run();
    Document document{run.title, origin_of(run), warnings(analysis), {failures(analysis)}};
    for (Section &section : sweep_sections(analysis))
        document.sections.push_back(std::move(section));
    document.sections.push_back(fork_counts(analysis));
    document.sections.push_back(every_cell(analysis));
    document.sections.push_back(conditions(analysis));
    if (run.kind == "tune")
        document.sections[0].findings.emplace_back(
            "These are the samples of a search. What it recommends is in advice.txt.");
    if (document.findings().empty())
        document.sections[0].findings.emplace_back("The cells that ran support no finding.");
    return document;
}

/// Moves one run's document into the joint one, with the run's name on all that it says.
void adopt(Document &joint, Document own, const std::string &name) {
    const std::string prefix = name + ": ";
    joint.subtitle +=
        fmt::format("{}{}{}", joint.subtitle.empty() ? "" : " ", prefix, own.subtitle);
    for (const std::string &warning : own.warnings) joint.warnings.push_back(prefix + warning);
    for (Section &section : own.sections) {
        section.title.insert(0, prefix);
        for (std::string &finding : section.findings) finding.insert(0, prefix);
        for (Block &block : section.blocks) {
            block.depth = std::max(block.depth, Depth::full);
            if (auto *chart = std::get_if<Chart>(&block.content)) {
                chart->name.insert(0, slug(name) + "-");
                chart->title.insert(0, prefix);
            }
        }
        joint.sections.push_back(std::move(section));
    }
}

Document document_of(std::vector<Analysis> &analyses) {
    if (analyses.size() == 1) return document_of(analyses[0]);
    Document joint{analyses[0].run().title, "", {}, {side_by_side(analyses)}};
    for (std::size_t run = 0; run < analyses.size(); ++run)
        adopt(joint, document_of(analyses[run]), fmt::format("Run {}", run + 1));
    return joint;
}

std::vector<Analysis> analyse(const std::vector<Run> &runs) {
    return {runs.begin(), runs.end()};
}

const Analysis &only(const std::vector<Analysis> &analyses) {
    if (analyses.size() > 1)
        throw InputError(fmt::format("a JSON export describes one machine's run, and these are {} "
                                     "runs that cannot be merged; export them one at a time",
                                     analyses.size()));
    return analyses[0];
}

struct Export {
    const char *format;
    const char *file;
    std::string (*render)(std::vector<Analysis> &);
};

constexpr Export exports[] = {
    {"google-benchmark", "google-benchmark.json",
     [](std::vector<Analysis> &all) { return google_benchmark_json(only(all)); }},
    {"github-action-benchmark", "github-action-benchmark.json",
     [](std::vector<Analysis> &all) { return action_benchmark_json(only(all)); }},
    {"job-summary", "job-summary.md",
     [](std::vector<Analysis> &all) { return to_markdown(document_of(all), Depth::brief); }},
};

} // namespace

std::string write_report(const std::vector<Run> &runs, const fs::path &folder) {
    std::vector<Analysis> analyses = analyse(runs);
    make_folder(folder);
    write_file(folder / "summary.csv", summary_csv(analyses));
    return publish(document_of(analyses), folder, "report");
}

std::vector<CellKey> headline_cells(const Run &run, const Sweep &sweep) {
    Analysis analysis(run);
    sweep_sections(analysis);
    std::vector<CellKey> keys;
    for (const Result *result : analysis.headline_cells())
        if (result->sweep->name == sweep.name) keys.push_back(result->key());
    return keys;
}

std::vector<std::string> export_formats() {
    std::vector<std::string> formats;
    for (const Export &one : exports) formats.emplace_back(one.format);
    return formats;
}

fs::path write_export(const std::string &format, const std::vector<Run> &runs,
                      const fs::path &folder) {
    const Export &chosen = exports[choose("format", format, export_formats())];
    std::vector<Analysis> analyses = analyse(runs);
    const std::string content = chosen.render(analyses);
    make_folder(folder);
    write_file(folder / chosen.file, content);
    return folder / chosen.file;
}

} // namespace forkwise::report
