#include "report/charts/chart.hpp"

#include "support/process.hpp"
#include "support/text.hpp"

#include <format>

namespace forkwise::report {

std::optional<std::string> draw(Chart &chart, const fs::path &scripts, const fs::path &folder) {
    const auto file = [&](const char *suffix) { return folder / (chart.name + suffix); };
    make_folder(folder);
    write_file(file(".csv"), chart.numbers);
    write_file(file(".tsv"), chart.wide.texts);
    write_file(file(".narrow.tsv"), chart.narrow.texts);
    // gnuplot runs in the folder so that it never sees that path, and skips the user's ~/.gnuplot.
    const Completion gnuplot =
        run_process({{"gnuplot", "--default-settings", "-c", fs::absolute(scripts / "all_forms.gp"),
                      fs::absolute(scripts / chart.script), chart.name},
                     folder,
                     60});

    const std::pair<const char *, std::string &> forms[] = {
        {".svg", chart.wide.light_svg},
        {".dark.svg", chart.wide.dark_svg},
        {".narrow.svg", chart.narrow.light_svg},
        {".narrow.dark.svg", chart.narrow.dark_svg}};
    bool is_drawn = gnuplot.succeeded();
    for (const auto &[suffix, svg] : forms) {
        if (is_drawn && fs::exists(file(suffix))) svg = read_file(file(suffix));
        is_drawn &= svg.contains("</svg>"); // gnuplot can exit 0 after a failed write.
    }
    for (const char *suffix : {".narrow.tsv", ".dark.svg", ".narrow.svg", ".narrow.dark.svg"})
        fs::remove(file(suffix));
    if (is_drawn) return std::nullopt;

    fs::remove(file(".svg"));
    chart.narrow.dark_svg.clear();
    if (gnuplot.end == Completion::End::not_started)
        return std::format("gnuplot {}. Install it (the Debian package is gnuplot-nox), then run "
                           "forkwise report on this folder",
                           gnuplot.ending());
    return std::format("gnuplot did not finish {}.svg ({}): {}", chart.name, gnuplot.ending(),
                       trim(gnuplot.output));
}

} // namespace forkwise::report
