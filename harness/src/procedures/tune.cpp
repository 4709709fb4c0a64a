#include "analysis/findings.hpp"
#include "analysis/tuning.hpp"
#include "plan/expand.hpp"
#include "procedures/measuring.hpp"
#include "procedures/planning.hpp"
#include "procedures/search.hpp"
#include "results/schedulers.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>

namespace forkwise {
namespace {

/// The one job in the plan, as plain code.
CellKey job_of(const Sweep &sweep, const Workload &workload) {
    std::set<CellKey> jobs;
    for (const Cell &cell : sweep.cells) {
        CellKey job = serial_reference(cell.key);
        if (workload.threshold_is_work) job.threshold = cell.key.threshold;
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
    return {values.begin(), values.end()};
}

SearchSpace space_of(const Sweep &sweep, const Workload &workload, const Catalog &catalog) {
    const CellKey job = job_of(sweep, workload);
    SearchSpace space = {job, axis_of(sweep, &CellKey::scheduler),
                         axis_of(sweep, &CellKey::threads), axis_of(sweep, &CellKey::threshold),
                         sizes_below(workload, job.size)};
    auto is_peer = [&](const std::string &name) {
        return std::count(catalog.own_schedulers.begin(), catalog.own_schedulers.end(), name) == 0;
    };
    if (space.schedulers.empty() ||
        std::any_of(space.schedulers.begin(), space.schedulers.end(), is_peer))
        throw InputError("--schedulers: tune chooses among the library's parallel schedulers; "
                         "`forkwise run` measures the others");
    return space;
}

} // namespace

Exit tune(Settings settings) {
    CellRunner runner(Installation::own());
    add_users_code(settings, runner);
    const CellKey job = expand(settings, runner.catalog()).at(0).cells.at(0).key;
    const Workload workload = runner.catalog().workload(job.workload);
    SweepSettings &sweep = settings.sweeps.at(0);
    if (sweep.thresholds.values.empty() && workload.has_threshold())
        sweep.thresholds.values = parse_integers(thresholds_to_search(workload, job.size), {});
    if (sweep.schedulers.values.empty() && workload.only_forks)
        for (const LibraryScheduler &one : library_schedulers())
            if (one.name != ExecutorFinding::async_mode)
                sweep.schedulers.values.push_back(one.name);
    Run run = plan_run("tune", settings, runner);
    SearchSpace space = space_of(run.sweeps.at(0), workload, runner.catalog());
    const std::vector<std::string> &arms = runner.catalog().own_schedulers;
    const bool lacks_serial = std::count(arms.begin(), arms.end(), serial_scheduler) == 0;
    if (lacks_serial)
        run.notes.push_back(
            fmt::format("No command is named serial, so the plain code is {} on one thread{}.",
                        arms[0], workload.has_threshold() ? ", at the largest threshold" : ""));
    if (settings.programs.any()) space.smaller_sizes.clear(); // Only the user knows which it takes.
    prepare_search(run, space);

    auto sampler = [&](Request request) {
        if (lacks_serial && request.key.scheduler == serial_scheduler) {
            request.key.scheduler = arms[0];
            request.key.threshold = space.thresholds.back();
        }
        return runner.ask(request);
    };
    measure_run(settings, run, claim_folder(settings, run), sampler,
                [&](Session &session) { search(session, space); });
    fmt::print("{}", report_on(run).answer);
    const Exit status = conclude(run);
    const Analysis analysis(run);
    const Tuning tuning = judge_search(analysis);
    if (status != Exit::done || tuning.advises()) return status;
    return tuning.choice.doubt == Doubt::busy ? Exit::too_noisy : Exit::failed;
}

} // namespace forkwise
