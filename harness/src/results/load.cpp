#include "results/run.hpp"
#include "results/run_json.hpp"
#include "results/samples_reader.hpp"
#include "support/error.hpp"

#include <algorithm>
#include <format>

namespace forkwise {
namespace {

bool are_sibling_shards(const Run &left, const Run &right) {
    const bool overlap = ranges::find_first_of(left.shards, right.shards) != left.shards.end();
    return !overlap && left.plan_id == right.plan_id && left.shard_count == right.shard_count &&
           left.commit == right.commit && left.user_commit == right.user_commit &&
           left.machine.same_kind_as(right.machine);
}

/// Shards share no cell, so no samples are pooled.
void absorb(Run &run, Run shard) {
    run.shards.append_range(shard.shards);
    ranges::sort(run.shards);
    run.schedulers.merge(shard.schedulers);
    run.workloads.merge(shard.workloads);
    run.missing.merge(shard.missing);
    if (shard.seed != run.seed)
        shard.machine.warnings.emplace_back("The shards have different seeds, so their inputs "
                                            "differ; give them all one --seed.");
    for (const std::string &warning : shard.machine.warnings)
        add_once(run.machine.warnings, warning);

    for (Sweep &part : shard.sweeps) {
        auto whole = ranges::find(run.sweeps, part.name, &Sweep::name);
        if (whole == run.sweeps.end()) {
            run.sweeps.push_back(std::move(part));
            continue;
        }
        whole->cells.append_range(part.cells | views::as_rvalue);
        whole->sort();
    }
}

} // namespace

Run load_run(const fs::path &folder) {
    const fs::path plan_path = folder / run_file_name, samples_path = folder / samples_file_name;
    const std::string plan = read_file(plan_path);
    Run run = at_place(plan_path, [&] { return parse_run_json(plan); });
    run.folder = folder;
    const std::string samples = read_file(samples_path);
    at_place(samples_path, [&] { read_samples(samples, run); });
    return run;
}

std::vector<Run> load_runs(const std::vector<fs::path> &folders) {
    std::vector<Run> runs;
    for (auto folder = folders.begin(); folder != folders.end(); ++folder) {
        Run run = load_run(*folder);
        if (std::any_of(folders.begin(), folder,
                        [&](const fs::path &other) { return fs::equivalent(other, *folder); }))
            throw InputError(std::format("the folder {} is given twice", folder->string()));
        auto sibling =
            ranges::find_if(runs, [&](const Run &other) { return are_sibling_shards(other, run); });
        if (sibling == runs.end())
            runs.push_back(std::move(run));
        else
            absorb(*sibling, std::move(run));
    }
    return runs;
}

} // namespace forkwise
