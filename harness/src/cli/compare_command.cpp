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
    return {"compare", "Find out whether one version (the head) is slower than another (the base)",
            planning_options({
                {"base", "BASE", "A git ref, a folder or a source file", Option::Count::required},
                {"head", "HEAD", "The same; by default this build, and your files as they are"},
                {"--experiment", "NAME|FILE.toml",
                 "What to measure (compare, unless other flags name it)"},
                {"--build", "COMMAND",
                 "A shell command that builds your project, run in a checkout of each ref"},
                {"--rounds", "N", "Samples of each cell before the suspects are confirmed (16)"},
                {"--sample-ms", "MS", "The least time that a sample measures (20)"},
                {"--budget", "SECONDS", "The time for measuring, builds aside (60)"},
            }),
            call_compare};
}

} // namespace forkwise
