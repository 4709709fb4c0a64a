#include "cli/command.hpp"
#include "procedures/compare.hpp"
#include "support/process.hpp"

namespace forkwise {
namespace {

Exit call_compare(Arguments arguments) {
    catch_stop_signals();
    if (arguments.one("base") == "") throw InputError("the base's name is empty");
    const std::string build = arguments.one("--build").value_or("");
    const Revision base(*arguments.one("base"), build),
        head(arguments.one("head").value_or(""), build);
    if (const auto &file = head.workload_file() ? head.workload_file() : base.workload_file()) {
        if (!base.workload_file() || !head.workload_file() || arguments.has("--workload"))
            throw InputError("to compare two source files, give both and no --workload");
        arguments.given["--workload"] = {*file};
    }
    if (arguments.has("--experiment"))
        arguments.given["experiment"] = arguments.all("--experiment");

    Settings defaults;
    defaults.budget_s = 60;
    defaults.sweeps[0].rounds = 16;
    return compare(settings_from(arguments, defaults, "compare"), base, head);
}

} // namespace

Command compare_command() {
    return {
        "compare",
        "Decide whether a change made things slower",
        planning_options({
            {"base", "BASE", "The old version: a git ref, folder or source file",
             Option::Count::required},
            {"head", "HEAD", "The new version (your files as they are)"},
            {"--experiment", "NAME|FILE.toml", "The cells to compare, if no flag below names them"},
            {"--build", "COMMAND", "Builds your project, in a checkout of each ref"},
            {"--rounds", "N", "Samples of every cell; suspects get more (16)"},
            {"--sample-ms", "MS", "The least time that a sample measures (20)"},
            {"--budget", "SECONDS", "The time for measuring, builds aside (60)"},
        }),
        call_compare,
        {"main --workload bench/blur.c --source src/image.c",
         "main --build make --google-benchmark ./my_bench", "before.c after.c"}};
}

} // namespace forkwise
