#include "analysis/findings.hpp"
#include "plan/expand.hpp"
#include "procedures/measuring.hpp"
#include "procedures/search.hpp"
#include "results/schedulers.hpp"

#include <format>
#include <print>
#include <set>

namespace forkwise {
namespace {

/// The one job in the plan, as plain code.
CellKey job_of(const Sweep &sweep, const Workload &workload) {
    std::set<CellKey> jobs;
    for (const Cell &cell : sweep.cells) {
        CellKey job = serial_reference(cell.key);
        if (workload.info.threshold_is_duration()) job.threshold = cell.key.threshold;
        jobs.insert(job);
    }
    if (jobs.size() > 1)
        throw InputError(
            "tune takes one workload at one size, with one pin, one value for each parameter "
            "and, where the threshold is a task's length, one threshold");
    return *jobs.begin();
}

template <typename Value>
std::vector<Value> axis_of(const Sweep &sweep, Value CellKey::*axis) {
    std::set<Value> values;
    for (const Cell &cell : sweep.cells)
        if (!is_serial(cell.key.scheduler)) values.insert(cell.key.*axis);
    return to_vector(values);
}

SearchSpace space_of(const Sweep &sweep, const Workload &workload, const Catalog &catalog) {
    const CellKey job = job_of(sweep, workload);
    SearchSpace space = {job, axis_of(sweep, &CellKey::scheduler),
                         axis_of(sweep, &CellKey::threads), axis_of(sweep, &CellKey::threshold),
                         sizes_below(workload, job.size)};
    auto is_peer = [&](const std::string &name) {
        return !ranges::contains(catalog.own_schedulers, name);
    };
    if (space.schedulers.empty() || ranges::any_of(space.schedulers, is_peer))
        throw InputError("--schedulers: tune chooses among the library's parallel schedulers; "
                         "`forkwise run` measures the others");
    return space;
}

} // namespace

Exit tune(Settings settings) {
    Runners runners(Installation::own());
    add_users_code(settings, runners);
    const CellKey job = expand(settings, runners.catalog()).at(0).cells.at(0).key;
    const Workload workload = runners.catalog().workload(job.workload);
    SweepSettings &sweep = settings.sweeps.at(0);
    if (sweep.thresholds.values.empty() && workload.info.has_threshold())
        sweep.thresholds.values = parse_integers(thresholds_to_search(workload, job.size), {});
    if (sweep.schedulers.values.empty() && workload.only_forks)
        for (const LibraryScheduler &one : library_schedulers())
            if (one.name != ExecutorFinding::async_mode)
                sweep.schedulers.values.push_back(one.name);
    Run run = plan_run("tune", settings, runners);
    SearchSpace space = space_of(run.sweeps.at(0), workload, runners.catalog());
    const Strings &arms = runners.catalog().own_schedulers;
    const bool lacks_serial = !ranges::contains(arms, serial_scheduler);
    if (lacks_serial)
        run.notes.push_back(std::format(
            "No command is named serial, so the plain code is {} on one thread{}.", arms[0],
            workload.info.has_threshold() ? ", at the largest threshold" : ""));
    if (settings.programs.any()) space.smaller_sizes.clear(); // Only the user knows which it takes.
    prepare_search(run, space);

    auto sampler = [&](Request request) {
        if (lacks_serial && request.key.scheduler == serial_scheduler) {
            request.key.scheduler = arms[0];
            request.key.threshold = space.thresholds.back();
        }
        return runners.ask(request);
    };
    measure_run(settings, run, claim_folder(settings, run), sampler,
                [&](Session &session) { search(session, space); });
    const report::Printout printout = report_on(run);
    std::print("{}", printout.answer);
    return conclude(run) == Exit::done ? exit_status(printout.outcome) : Exit::failed;
}

} // namespace forkwise
