#include "report/profile.hpp"
#include "procedures/measuring.hpp"
#include "support/text.hpp"

#include <format>
#include <map>
#include <print>

namespace forkwise {
namespace {

constexpr std::size_t most_profiles = 32;

/// Each cell at the most threads that the plan gives it.
std::vector<CellKey> cells_to_profile(const Sweep &sweep, const Catalog &catalog) {
    std::map<CellKey, CellKey> widest;
    for (const Cell &cell : sweep.cells) {
        if (is_serial(cell.key.scheduler)) continue;
        if (!ranges::contains(catalog.own_schedulers, cell.key.scheduler))
            throw InputError(std::format("--schedulers: {} is a peer, and only the library's own "
                                         "schedulers can be profiled",
                                         in_quotes(cell.key.scheduler)));
        widest[cell.key.with(&CellKey::threads, 0)] = cell.key; // Keys come in order.
    }
    if (widest.empty())
        throw InputError("--schedulers: profile needs one of the library's parallel schedulers");
    if (widest.size() > most_profiles)
        throw InputError(std::format("this would take {} profiles, and the limit is {}; give fewer "
                                     "sizes, thresholds or schedulers",
                                     widest.size(), most_profiles));
    return to_vector(views::values(widest));
}

std::vector<report::Profile> take_profiles(const Run &run, const std::vector<CellKey> &keys,
                                           Runners &runners) {
    std::vector<report::Profile> profiles;
    for (const CellKey &key : keys) {
        const std::string timeline = keys.size() == 1
                                         ? "timeline.json"
                                         : std::format("timeline-{}.json", profiles.size() + 1);
        const Reply reply = runners.ask({"profile", key, run.seed, run.sweeps[0].sample_ms,
                                         run.timeout_s, fs::absolute(run.folder / timeline)});
        profiles.push_back(
            {key, reply.json,
             std::format("{}: {}", to_string(reply.sample.status), reply.sample.message),
             timeline});
    }
    return profiles;
}

} // namespace

Exit profile(Settings settings) {
    settings.sweeps.at(0).schedulers.values.emplace_back(serial_scheduler);
    Runners runners(Installation::own());
    add_users_code(settings, runners);
    Run run = plan_run("profile", settings, runners);
    Sweep &sweep = run.sweeps.at(0);
    const std::vector<CellKey> keys = cells_to_profile(sweep, runners.catalog());

    std::vector<report::Profile> profiles;
    const auto sampler = [&](const Request &request) { return runners.ask(request); };
    measure_run(settings, run, claim_folder(settings, run), sampler, [&](Session &session) {
        session.measure({"timing", Phase::screen, {{&sweep, sweep.keys(), sweep.rounds}}});
        profiles = take_profiles(run, keys, runners);
    });
    std::print("{}", report::write_profile(run, profiles));

    const Exit status = conclude(run);
    const auto failed = [](const report::Profile &one) { return one.json.empty(); };
    return ranges::any_of(profiles, failed) ? Exit::failed : status;
}

} // namespace forkwise
