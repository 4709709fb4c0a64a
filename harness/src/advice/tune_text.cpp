#include "advice/tune.hpp"
#include "stats/format.hpp"
#include "support/text.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cctype>

namespace forkwise::advice {
namespace {

std::string count_text(std::int64_t value) {
    return stats::format_count(double(value));
}

std::string setting_text(const CellKey &key, const Workload &workload) {
    std::string text =
        fmt::format("{} on {} thread{}", key.scheduler, key.threads, key.threads == 1 ? "" : "s");
    if (workload.has_threshold() && !workload.threshold_is_work)
        text += " with threshold " + count_text(key.threshold);
    return text;
}

std::string pool_options(const CellKey &key) {
    std::string constant = key.scheduler;
    std::transform(constant.begin(), constant.end(), constant.begin(),
                   [](unsigned char letter) { return char(std::toupper(letter)); });
    return fmt::format("    fw_pool_options options = {{.scheduler = FW_{}, .threads = {}}};\n",
                       constant, key.threads);
}

std::string ties_text(const Tuning &tuning, const Workload &workload) {
    std::vector<std::string> ties;
    for (const Finalist &one : tuning.finalists)
        if (one.ties) ties.push_back(setting_text(one.key, workload));
    std::string text = ties.empty()
                           ? "No other finalist is shown to tie with it.\n"
                           : fmt::format("These tie with it, within {}: {}.\n",
                                         stats::format_percent(tuning.margin), join(ties, "; "));
    const CellKey &fewest = tuning.finalists[tuning.fewest_threads.value_or(0)].key;
    text += fmt::format("The fewest threads that tie with the best: {}", fewest.threads);
    return text + (tuning.fewest_threads ? " (" + setting_text(fewest, workload) + ").\n" : ".\n");
}

std::string sizes_text(const Tuning &tuning) {
    const CellKey &best = tuning.finalists[0].key;
    const CellKey win = tuning.smallest_win.value_or(best);
    const std::string how =
        win.threshold == best.threshold ? "" : " with threshold " + count_text(win.threshold);
    if (tuning.unclear_size)
        return fmt::format("It gains{} at size {}. At {} the machine was too noisy to tell, so the "
                           "size below which to stay serial is not known.\n",
                           how, count_text(win.size), count_text(*tuning.unclear_size));
    if (tuning.largest_loss)
        return fmt::format(
            "Stay serial below size {}: it gains there{}, but showed no gain at {}.\n",
            count_text(win.size), how, count_text(*tuning.largest_loss));
    if (tuning.smallest_win)
        return fmt::format("It still gains{} at size {}, the smallest tried.\n", how,
                           count_text(win.size));
    return "Smaller sizes were not measured, so the size below which to stay serial is not "
           "known.\n";
}

std::string advice_text(const Tuning &tuning, const Workload &workload) {
    const Finalist &best = tuning.finalists[0];
    const std::string job = fmt::format("{} at size {}", workload.name, count_text(best.key.size));
    if (tuning.stay_serial)
        return fmt::format("Stay serial for {}. No setting is shown to beat the plain code's "
                           "{}:\nthe best, {}, has a speed-up of {}.\n",
                           job, stats::format_time(tuning.serial_time.value),
                           setting_text(best.key, workload), stats::format_ratio(best.speedup));
    std::string text =
        fmt::format("For {}, use {}.\nIt takes {}", job, setting_text(best.key, workload),
                    stats::format_time(best.time.value));
    if (tuning.serial_time.known())
        text += fmt::format(", a speed-up of {} over the plain code's {}.\n{}",
                            stats::format_ratio(best.speedup),
                            stats::format_time(tuning.serial_time.value), sizes_text(tuning));
    else
        text += ". The plain code gave no time, so there is no speed-up to state.\n";
    return text + ties_text(tuning, workload) + "\n" + pool_options(best.key);
}

std::string finalists_text(const Tuning &tuning, const Workload &workload) {
    std::string text =
        fmt::format("Finalists of {} settings tried, with 95% intervals (fresh rounds: {}):\n",
                    tuning.cells_tried, tuning.finalists[0].time.count);
    for (const Finalist &one : tuning.finalists) {
        const char *standing = one.ties ? "ties" : one.loses ? "slower" : "undecided";
        text += fmt::format("  {:<46} {:>9}  speed-up {:<24} {}\n", setting_text(one.key, workload),
                            stats::format_time(one.time.value), stats::format_ratio(one.speedup),
                            &one == tuning.finalists.data() ? "best" : standing);
    }
    return text;
}

} // namespace

std::string describe(const Tuning &tuning, const Workload &workload) {
    if (tuning.finalists.empty())
        return "No setting ran correctly, so there is nothing to advise.\n";
    std::string text = advice_text(tuning, workload) + "\n" + finalists_text(tuning, workload);
    if (!tuning.confirmed)
        text += "\nThis is a first guess: the budget left too few rounds to confirm it. Give a "
                "larger --budget.\n";
    return text;
}

} // namespace forkwise::advice
