#include "procedures/measuring.hpp"

#include "driver/cpu_lock.hpp"
#include "support/process.hpp"
#include "support/text.hpp"

#include <fmt/chrono.h>

#include <algorithm>
#include <cctype>

namespace forkwise {
namespace {

std::string folder_name(const Run &run) {
    std::string name = run.kind == "run" || run.kind == run.experiment
                           ? run.experiment
                           : run.kind + "-" + run.experiment;
    std::replace_if(
        name.begin(), name.end(), [](unsigned char letter) { return !std::isalnum(letter); }, '-');
    if (run.shard_count > 1) name += fmt::format("-shard{}", run.shards[0]);
    return name;
}

void say_what_is_kept(const Run &run) {
    std::size_t samples = 0;
    for (const Sweep &sweep : run.sweeps)
        for (const Cell &cell : sweep.cells) samples += cell.samples.size();
    fmt::print(stderr, "Stopped. The {} samples so far are kept in {}.\n", samples,
               run.folder.string());
    if (run.kind == "run")
        fmt::print(stderr, "To continue: {}\n",
                   shell_command({report::own_command(), "run", "--resume", run.folder}));
}

} // namespace

fs::path unused_folder(const std::string &name) {
    const std::time_t now = std::time(nullptr);
    std::tm local{};
    localtime_r(&now, &local);
    const std::string stem = fmt::format("results/{:%Y%m%d-%H%M%S}-{}", local, name);
    make_folder("results");
    fs::path folder = stem;
    std::error_code error; // Claiming the folder reports it.
    for (int attempt = 2; !fs::create_directory(folder, error) && !error; ++attempt)
        folder = fmt::format("{}-{}", stem, attempt);
    return folder;
}

FolderLock claim_folder(const Settings &settings, const Run &run) {
    return FolderLock::for_new_run(settings.out ? *settings.out : unused_folder(folder_name(run)));
}

void measure_run(const Settings &settings, Run &run, FolderLock lock, Sampler sampler,
                 const std::function<void(Session &)> &measure) {
    const Descriptor cpus = settings.lock_cpus ? lock_cpus() : Descriptor();
    for (const std::string &warning : run.machine.warnings)
        fmt::print(stderr, "Warning: {}\n", warning);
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
    for (const Sweep &sweep : run.sweeps)
        for (const Cell &cell : sweep.cells) {
            ++cells;
            if (cell.failure()) ++failed;
            const auto other =
                std::find_if(cell.samples.begin(), cell.samples.end(),
                             [](const Sample &sample) { return sample.status != Status::ok; });
            if (other != cell.samples.end())
                untimed = &*other;
            else if (!cell.samples.empty())
                ++timed;
        }
    const fs::path page = run.folder / "report.html";
    fmt::print("\nThe rest is in {}\n", (fs::exists(page) ? page : run.folder).string());
    std::fflush(stdout);
    if (failed == 0 && timed == 0 && untimed)
        throw RunError(fmt::format("no cell could run: {} ({})", untimed->message,
                                   to_string(untimed->status)));
    if (failed == 0) return Exit::done;
    fmt::print(stderr, "forkwise: {} of {} cells failed; the report lists them\n", failed, cells);
    return Exit::failed;
}

} // namespace forkwise
