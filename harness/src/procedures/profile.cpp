#include "report/profile.hpp"
#include "procedures/measuring.hpp"
#include "procedures/planning.hpp"
#include "support/text.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>

namespace forkwise {
namespace {

constexpr std::size_t most_profiles = 32;

/// Each cell at the most threads that the plan gives it.
std::vector<CellKey> cells_to_profile(const Sweep &sweep, const Catalog &catalog) {
    const std::vector<std::string> &own = catalog.own_schedulers;
    std::map<CellKey, CellKey> widest;
    for (const Cell &cell : sweep.cells) {
        if (is_serial(cell.key.scheduler)) continue;
        if (std::find(own.begin(), own.end(), cell.key.scheduler) == own.end())
            throw InputError(fmt::format("--schedulers: {} is a peer, and only the library's own "
                                         "schedulers can be profiled",
                                         in_quotes(cell.key.scheduler)));
        CellKey any_threads = cell.key;
        any_threads.threads = 0;
        widest[any_threads] = cell.key; // Keys come in order.
    }
    if (widest.empty())
        throw InputError("--schedulers: profile needs one of the library's parallel schedulers");
    if (widest.size() > most_profiles)
        throw InputError(fmt::format("this would take {} profiles, and the limit is {}; give fewer "
                                     "sizes, thresholds or schedulers",
                                     widest.size(), most_profiles));
    std::vector<CellKey> keys;
    keys.reserve(widest.size());
    for (const auto &entry : widest) keys.push_back(entry.second);
    return keys;
}

std::vector<report::Profile> take_profiles(const Run &run, const std::vector<CellKey> &keys,
                                           CellRunner &runner) {
    std::vector<report::Profile> profiles;
    for (const CellKey &key : keys) {
        const std::string timeline = keys.size() == 1
                                         ? "timeline.json"
                                         : fmt::format("timeline-{}.json", profiles.size() + 1);
        const Reply reply = runner.ask({"profile", key, run.seed, run.sweeps[0].sample_ms,
                                        run.timeout_s, fs::absolute(run.folder / timeline)});
        profiles.push_back(
            {key, reply.json,
             fmt::format("{}: {}", to_string(reply.sample.status), reply.sample.message),
             timeline});
    }
    return profiles;
}

} // namespace

Exit profile(Settings settings) {
    settings.sweeps.at(0).schedulers.values.emplace_back(serial_scheduler);
    CellRunner runner(Installation::own());
    add_users_code(settings, runner);
    Run run = plan_run("profile", settings, runner);
    Sweep &sweep = run.sweeps.at(0);
    const std::vector<CellKey> keys = cells_to_profile(sweep, runner.catalog());

    std::vector<report::Profile> profiles;
    const auto sampler = [&](const Request &request) { return runner.ask(request); };
    measure_run(settings, run, claim_folder(settings, run), sampler, [&](Session &session) {
        session.measure({"timing", Phase::screen, {{&sweep, keys_of(sweep), sweep.rounds}}});
        profiles = take_profiles(run, keys, runner);
    });
    fmt::print("{}", report::write_profile(run, profiles));

    const Exit status = conclude(run);
    const auto failed = [](const report::Profile &one) { return one.json.empty(); };
    return std::any_of(profiles.begin(), profiles.end(), failed) ? Exit::failed : status;
}

} // namespace forkwise
