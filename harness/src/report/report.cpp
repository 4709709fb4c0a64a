#include "report/report.hpp"

#include "report/document/text.hpp"
#include "report/exports/exports.hpp"
#include "report/sections/sections.hpp"
#include "report/verdict.hpp"
#include "support/error.hpp"
#include "support/process.hpp"
#include "support/text.hpp"

#include <format>

namespace forkwise::report {
namespace {

/// A comparison and a search have an answer of their own, which comes first with its evidence.
/// Returns that part alone, as it is printed and kept in a file.
Printout add_conclusion(Document &document, const Analysis &analysis, const Findings &findings) {
    const Run &run = analysis.run();
    Section &own = *document.sections.insert(document.sections.begin(),
                                             {run.kind == "tune" ? "Finalists" : "Verdict"});
    Printout printout;
    if (run.kind == "tune") {
        const Tuning tuning = judge_search(analysis);
        document.answer = advice_on(analysis, tuning, findings, own);
        printout = {to_terminal(document, true), "", tuning.outcome()};
    } else {
        const Comparison comparison = judge_comparison(run);
        document.answer = verdict_answer(run, comparison, own);
        printout = {verdict_text(run, comparison), "", comparison.outcome};
    }
    for (Statement &line : document.answer.lines)
        line.evidence = own.blocks.empty() ? "" : own.title;
    printout.with_tables = printout.answer;
    return printout;
}

/// `conclusion` is set for a comparison or a search.
Document document_of(const Analysis &analysis, std::optional<Printout> &conclusion) {
    const Run &run = analysis.run();
    const Findings findings = findings_of(analysis);
    Document document = document_for(analysis, run.title);
    if (run.kind == "compare" || run.kind == "tune")
        conclusion = add_conclusion(document, analysis, findings);
    std::vector<Section> &sections = document.sections;
    sections.push_back(departures(findings));
    for (const Topic &topic : findings.topics) sections.push_back(comparison(analysis, topic));
    sections.insert(
        sections.end(),
        {executor_tie(analysis, findings.executor), published_grid(analysis, findings.published),
         efficiency(analysis, findings.efficiency), starvation(analysis, findings.starvation),
         latency(analysis, findings.latency), excesses(analysis, findings.excesses)});
    if (!conclusion) document.answer = answer_of(analysis, findings, sections);
    sections.insert(sections.end(),
                    {fork_counts(analysis), every_cell(analysis), conditions(analysis)});
    return document;
}

/// Moves one run's document into the joint one, with the run's name on all that it says.
void adopt(Document &joint, Document own, const std::string &name) {
    const std::string prefix = name + ": ";
    joint.subtitle +=
        std::format("{}{}{}", joint.subtitle.empty() ? "" : " ", prefix, own.subtitle);
    for (const std::string &warning : own.warnings) joint.warnings.push_back(prefix + warning);
    Section &answer = *own.sections.insert(own.sections.begin(), {"Answer"});
    for (const Statement &line : own.answer.lines) answer.add(Depth::brief, line.text);
    answer.add(Depth::brief, own.answer.table);
    for (Section &section : own.sections) {
        section.title.insert(0, prefix);
        for (Block &block : section.blocks) {
            if (&section != &answer) block.depth = std::max(block.depth, Depth::full);
            if (auto *chart = std::get_if<Chart>(&block.content)) {
                chart->name.insert(0, slug(name) + "-");
                chart->title.insert(0, prefix);
            }
        }
        joint.sections.push_back(std::move(section));
    }
}

Document document_of(const std::vector<Analysis> &analyses) {
    const auto alone = [](const Analysis &analysis) {
        std::optional<Printout> conclusion;
        return document_of(analysis, conclusion);
    };
    if (analyses.size() == 1) return alone(analyses[0]);
    if (const std::optional<History> history = history_of(analyses))
        return history_document(analyses, *history);
    Document joint{analyses[0].run().title, ""};
    joint.sections = {side_by_side(analyses)};
    joint.answer.lines = {
        {std::format("These {} runs did not share rounds, so each has its own answer. They "
                     "are shown side by side, and never pooled or divided by each other.",
                     analyses.size()),
         joint.sections[0].title}};
    for (std::size_t run = 0; run < analyses.size(); ++run)
        adopt(joint, alone(analyses[run]), std::format("Run {}", run + 1));
    return joint;
}

/// The run's own command, but for the flags that tie it to its folder. Merged shards have none.
std::string rerun_command(const Run &run) {
    if (run.command.empty() || run.shards.size() > 1) return "";
    Strings words = {own_command()};
    for (std::size_t i = 0; i < run.command.size(); ++i) {
        const std::string &word = run.command[i];
        const bool folder_follows =
            word == "--resume" && i + 1 < run.command.size() && run.command[i + 1] == run.folder;
        if (word == "--out" || folder_follows)
            ++i;
        else if (word != "--resume" && !word.starts_with("--out="))
            words.push_back(word);
    }
    return shell_command(words);
}

const Analysis &only(const std::vector<Analysis> &analyses) {
    if (analyses.size() > 1)
        throw InputError(std::format("a JSON export describes one machine's run, and these are {} "
                                     "runs that cannot be merged; export them one at a time",
                                     analyses.size()));
    return analyses[0];
}

struct Export {
    const char *format;
    const char *file;
    std::string (*render)(const std::vector<Analysis> &);
};

constexpr Export exports[] = {
    {"google-benchmark", "google-benchmark.json",
     [](const std::vector<Analysis> &all) { return google_benchmark_json(only(all)); }},
    {"github-action-benchmark", "github-action-benchmark.json",
     [](const std::vector<Analysis> &all) { return action_benchmark_json(only(all)); }},
    {"job-summary", "job-summary.md",
     [](const std::vector<Analysis> &all) { return to_markdown(document_of(all), Depth::brief); }},
};

} // namespace

Printout write_report(const std::vector<Run> &runs, const fs::path &folder) {
    const std::vector<Analysis> analyses(runs.begin(), runs.end());
    make_folder(folder);
    write_file(folder / "summary.csv", summary_csv(analyses));
    std::optional<Printout> conclusion;
    Document document =
        runs.size() == 1 ? document_of(analyses[0], conclusion) : document_of(analyses);
    if (runs.size() == 1) document.command = rerun_command(runs[0]);
    publish(document, folder, "report");
    if (!conclusion) return {to_terminal(document, false), to_terminal(document, true)};
    write_file(folder / (runs[0].kind == "tune" ? "advice.txt" : "verdict.md"), conclusion->answer);
    return *conclusion;
}

std::string own_command() {
    const fs::path program = Installation::own().prefix / "bin/forkwise";
    for (const fs::path folder : folders_in("PATH"))
        if (std::error_code absent; fs::exists(folder / "forkwise", absent)) {
            if (fs::equivalent(folder / "forkwise", program, absent)) return "forkwise";
            break;
        }
    const fs::path relative = fs::proximate(program);
    return *relative.begin() == ".." ? program : relative;
}

Strings export_formats() {
    return {std::from_range, mapped(exports, &Export::format)};
}

fs::path write_export(const std::string &format, const std::vector<Run> &runs,
                      const fs::path &folder) {
    const Export &chosen = exports[choose("format", format, export_formats())];
    const std::vector<Analysis> analyses(runs.begin(), runs.end());
    const std::string content = chosen.render(analyses);
    make_folder(folder);
    write_file(folder / chosen.file, content);
    return folder / chosen.file;
}

} // namespace forkwise::report
