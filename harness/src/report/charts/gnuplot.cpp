#include "report/charts/chart.hpp"

#include "support/process.hpp"
#include "support/text.hpp"

#include <format>

namespace forkwise::report {
namespace {

/// Returns why it failed, or nothing.
std::optional<std::string> run_script(const fs::path &script, const fs::path &stem,
                                      const char *theme, std::string &svg) {
    const fs::path picture = stem.string() + ".svg";
    // gnuplot runs in the folder so that it never sees that path, and skips the user's ~/.gnuplot.
    const Completion gnuplot = run_process(
        {{"gnuplot", "--default-settings", "-c", fs::absolute(script), stem.filename(), theme},
         stem.parent_path(),
         60});
    if (gnuplot.succeeded()) {
        svg = read_file(picture);
        // gnuplot can exit 0 after a failed write.
        if (svg.contains("</svg>")) return std::nullopt;
    }

    std::error_code ignored;
    fs::remove(picture, ignored);
    if (gnuplot.end == Completion::End::not_started)
        return std::format("gnuplot {}. Install it (the Debian package is gnuplot-nox), then run "
                           "forkwise report on this folder",
                           gnuplot.ending());
    return std::format("gnuplot did not finish {} ({}): {}", picture.filename().string(),
                       gnuplot.ending(), trim(gnuplot.output));
}

} // namespace

std::optional<std::string> draw(Chart &chart, const fs::path &scripts, const fs::path &folder) {
    make_folder(folder);
    write_file(folder / (chart.name + ".csv"), chart.numbers);
    for (Drawing *drawing : {&chart.narrow, &chart.wide}) {
        write_file(folder / (chart.name + ".tsv"), drawing->texts);
        for (const auto &[theme, svg] :
             {std::pair("dark", &drawing->dark_svg), std::pair("light", &drawing->light_svg)})
            if (auto problem =
                    run_script(scripts / chart.script, folder / chart.name, theme, *svg)) {
                chart.narrow.dark_svg.clear();
                return problem;
            }
    }
    return std::nullopt;
}

} // namespace forkwise::report
