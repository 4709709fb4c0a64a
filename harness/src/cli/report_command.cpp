#include "cli/command.hpp"
#include "procedures/measuring.hpp"
#include "report/report.hpp"
#include "support/error.hpp"
#include "support/text.hpp"

#include <format>
#include <print>

namespace forkwise {
namespace {

/// A run's folder only ever holds the report of that run alone.
fs::path output_folder(const Arguments &arguments, const std::vector<fs::path> &inputs) {
    const std::optional<std::string> out = arguments.one("--out");
    if (!out && inputs.size() == 1) return inputs[0];
    if (!out) return unused_folder("combined");
    if (out->empty()) throw InputError("--out: the folder's name is empty");
    if (fs::exists(fs::path(*out) / "run.json") &&
        !(inputs.size() == 1 && fs::equivalent(*out, inputs[0])))
        throw InputError(std::format("--out {} holds a run, whose own report would be overwritten; "
                                     "choose another folder",
                                     in_quotes(*out)));
    return *out;
}

Exit make_report(const Arguments &arguments) {
    const Strings asked =
        arguments.has("--export") ? split(join(arguments.all("--export")), ',') : Strings();
    const Strings formats = choose_each(asked, "format", report::export_formats());
    const std::vector<fs::path> inputs(std::from_range, arguments.all("folder"));
    const std::vector<Run> runs = load_runs(inputs);
    const fs::path folder = output_folder(arguments, inputs);

    std::println("{}\nReport: {}", report::write_report(runs, folder).with_tables,
                 (folder / "report.html").string());
    for (const std::string &format : formats)
        std::println("Export: {}", report::write_export(format, runs, folder).string());
    return Exit::done;
}

} // namespace

Command report_command() {
    return {"report",
            "Report on stored runs: one, its shards, or a trend",
            {{"folder", "DIR", "Folders that hold run.json and samples.csv",
              Option::Count::at_least_one},
             {"--out", "DIR", "Where to write (the run's folder, or a new one)"},
             {"--export", "FORMAT", "Also write: " + join(report::export_formats()),
              Option::Count::any}},
            make_report};
}

} // namespace forkwise
