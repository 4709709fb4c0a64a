#include "report/charts/chart.hpp"

#include "support/process.hpp"
#include "support/text.hpp"

#include <fmt/format.h>

namespace forkwise::report {

std::optional<std::string> draw(Chart &chart, const fs::path &scripts, const fs::path &folder) {
    const fs::path picture = folder / (chart.name + ".svg");
    make_folder(folder);
    write_file(folder / (chart.name + ".csv"), chart.numbers);
    write_file(folder / (chart.name + ".tsv"), chart.texts);

    // gnuplot runs in the folder so that it never sees that path, and skips the user's ~/.gnuplot.
    const std::string script = fs::absolute(scripts / chart.script).string();
    const Completion gnuplot =
        run_process({{"gnuplot", "--default-settings", "-c", script, chart.name}, folder, 60});
    if (gnuplot.succeeded()) {
        chart.svg = read_file(picture);
        // gnuplot can exit 0 after a failed write.
        if (chart.svg.find("</svg>") != std::string::npos) return std::nullopt;
    }

    chart.svg.clear();
    std::error_code ignored;
    fs::remove(picture, ignored);
    if (gnuplot.end == Completion::End::not_started)
        return fmt::format("gnuplot {}. Install it (the Debian package is gnuplot-nox), then run "
                           "forkwise report on this folder",
                           gnuplot.ending());
    return fmt::format("gnuplot did not finish {} ({}): {}", picture.filename().string(),
                       gnuplot.ending(), trim(gnuplot.output));
}

} // namespace forkwise::report
