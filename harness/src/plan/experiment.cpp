#include "plan/experiment.hpp"

#include "plan/values.hpp"
#include "support/text.hpp"

#include <algorithm>
#include <functional>
#include <set>

namespace forkwise {
namespace {

bool names(const std::vector<WorkloadChoice> &workloads, const WorkloadChoice &wanted) {
    return std::any_of(workloads.begin(), workloads.end(), [&](const WorkloadChoice &workload) {
        return folded_name(workload.name) == folded_name(wanted.name);
    });
}

template <typename Item, typename Predicate>
void keep_if(std::vector<Item> &items, Predicate keep) {
    items.erase(std::remove_if(items.begin(), items.end(), std::not_fn(keep)), items.end());
}

} // namespace

std::vector<WorkloadChoice> parse_workloads(const Setting &list, const fs::path &folder) {
    std::error_code not_a_path;
    const bool is_one_file = fs::is_regular_file(folder / list.text, not_a_path);
    std::vector<WorkloadChoice> workloads;
    for (const std::string &name : is_one_file ? std::vector{list.text} : list.parse(parse_names)) {
        WorkloadChoice workload = {name, list.place};
        if (workload.is_file()) workload.name = fs::absolute(folder / name).lexically_normal();
        workloads.push_back(workload);
    }
    return workloads;
}

void SweepSettings::override_with(const SweepSettings &other) {
    if (!other.workloads.empty()) workloads = other.workloads;
    for (const auto &[name, setting] : other.values) values[name] = setting;
    for (const auto &[name, setting] : other.params) params[name] = setting;
}

void Experiment::override_with(SweepSettings flags) {
    auto already_there = [&](const WorkloadChoice &workload) {
        return std::any_of(sweeps.begin(), sweeps.end(), [&](const SweepSettings &sweep) {
            return names(sweep.workloads, workload);
        });
    };
    const std::vector<WorkloadChoice> wanted = flags.workloads;
    if (!wanted.empty() && std::all_of(wanted.begin(), wanted.end(), already_there)) {
        for (SweepSettings &sweep : sweeps)
            keep_if(sweep.workloads, [&](const WorkloadChoice &one) { return names(wanted, one); });
        keep_if(sweeps, [](const SweepSettings &sweep) { return !sweep.workloads.empty(); });
        flags.workloads.clear();
    }
    for (SweepSettings &sweep : sweeps) sweep.override_with(flags);
}

void Experiment::select_sweeps(const Setting &list) {
    std::vector<std::string> all;
    all.reserve(sweeps.size());
    for (const SweepSettings &sweep : sweeps) all.push_back(sweep.values.at("name").text);
    std::set<std::string> chosen;
    list.parse([&](const std::string &text) {
        for (const std::string &one : parse_names(text))
            chosen.insert(all[choose("sweep", one, all)]);
    });
    keep_if(sweeps,
            [&](const SweepSettings &sweep) { return chosen.count(sweep.values.at("name").text); });
}

std::vector<fs::path> Experiment::workload_files() const {
    std::set<fs::path> files;
    for (const SweepSettings &sweep : sweeps)
        for (const WorkloadChoice &workload : sweep.workloads)
            if (workload.is_file()) files.insert(workload.name);
    return {files.begin(), files.end()};
}

} // namespace forkwise
