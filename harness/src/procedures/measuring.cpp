#include "procedures/measuring.hpp"

#include "driver/cpu_lock.hpp"
#include "support/process.hpp"
#include "support/text.hpp"

#include <cctype>
#include <format>
#include <print>

namespace forkwise {
namespace {

std::string folder_name(const Run &run) {
    std::string name = run.kind == "run" || run.kind == run.experiment
                           ? run.experiment
                           : run.kind + "-" + run.experiment;
    ranges::replace_if(name, [](unsigned char letter) { return !std::isalnum(letter); }, '-');
    if (run.shard_count > 1) name += std::format("-shard{}", run.shards[0]);
    return name;
}

void say_what_is_kept(const Run &run) {
    std::size_t samples = 0;
    for (const Cell &cell : run.cells()) samples += cell.samples.size();
    std::println(stderr, "Stopped. The {} samples so far are kept in {}.", samples,
                 run.folder.string());
    if (run.kind == "run")
        std::println(stderr, "To continue: {}",
                     shell_command({report::own_command(), "run", "--resume", run.folder}));
}

} // namespace

fs::path unused_folder(const std::string &name) {
    const std::time_t now = std::time(nullptr);
    char local[sizeof "YYYYMMDD-HHMMSS"] = "";
    std::strftime(local, sizeof local, "%Y%m%d-%H%M%S", std::localtime(&now));
    const std::string stem = std::format("results/{}-{}", local, name);
    make_folder("results");
    fs::path folder = stem;
    std::error_code error; // Claiming the folder reports it.
    for (int attempt = 2; !fs::create_directory(folder, error) && !error; ++attempt)
        folder = std::format("{}-{}", stem, attempt);
    return folder;
}

FolderLock claim_folder(const Settings &settings, const Run &run) {
    return FolderLock::for_new_run(settings.out ? *settings.out : unused_folder(folder_name(run)));
}

void measure_run(const Settings &settings, Run &run, FolderLock lock, Sampler sampler,
                 const std::function<void(Session &)> &measure) {
    const Descriptor cpus = settings.lock_cpus ? lock_cpus() : Descriptor();
    for (const std::string &warning : run.machine.warnings)
        std::println(stderr, "Warning: {}", warning);
    Session session(run, std::move(lock), std::move(sampler));
    try {
        measure(session);
    } catch (...) {
        say_what_is_kept(run);
        throw;
    }
}

report::Printout report_on(const Run &run) {
    return report::write_report({load_run(run.folder)}, run.folder);
}

Exit conclude(const Run &run) {
    std::size_t cells = 0, failed = 0, timed = 0;
    const Sample *untimed = nullptr;
    for (const Cell &cell : run.cells()) {
        ++cells;
        failed += cell.failure() != nullptr;
        timed += !cell.samples.empty() && !cell.first_trouble();
        if (cell.first_trouble()) untimed = cell.first_trouble();
    }
    const fs::path page = run.folder / (run.kind == "profile" ? "profile.html" : "report.html");
    std::println("\nThe rest is in {}", (fs::exists(page) ? page : run.folder).string());
    std::fflush(stdout);
    if (failed == 0 && timed == 0 && untimed)
        throw RunError(std::format("no cell could run: {} ({})", untimed->message,
                                   to_string(untimed->status)));
    if (failed == 0) return Exit::done;
    std::println(stderr, "forkwise: {} of {} cells failed; the report lists them", failed, cells);
    return Exit::failed;
}

Exit exit_status(Outcome outcome) {
    if (outcome == Outcome::passed) return Exit::done;
    if (outcome == Outcome::regression) return Exit::regression;
    return outcome == Outcome::too_noisy ? Exit::too_noisy : Exit::failed;
}

} // namespace forkwise
