#include "results/run_json.hpp"

#include "support/error.hpp"

#include <fmt/core.h>
#include <nlohmann/json.hpp>

namespace forkwise {

constexpr int format_version = 1;

static void to_json(nlohmann::json &json, const Arm &arm) {
    json = to_string(arm);
}

static void from_json(const nlohmann::json &json, Arm &arm) {
    arm = parse_arm(json.get<std::string>());
}

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(CellKey, workload, size, threshold, scheduler, threads, pin, arm,
                                   params)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Cell, key, may_starve)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Sweep, name, finding, rounds, confirm_rounds, count_forks,
                                   sample_ms, cells)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Machine, cpu_model, usable_cpus, facts, warnings)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(SchedulerInfo, version, compiler, flags, peer)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(WorkloadInfo, summary, size_unit, threshold_unit, arguments,
                                   digest)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Run, kind, experiment, title, command, directory, started,
                                   version, commit, seed, budget_s, timeout_s, plan_id, shard_count,
                                   shards, machine, schedulers, missing, workloads, sweeps)

std::string format_run_json(const Run &run) {
    nlohmann::json json = run;
    json["format"] = format_version;
    return json.dump(1, ' ', false, nlohmann::json::error_handler_t::replace) + '\n';
}

Run parse_run_json(std::string_view text) {
    try {
        const auto json = nlohmann::json::parse(text);
        if (const int format = json.at("format"); format != format_version)
            throw InputError(fmt::format("it has format {}, and this forkwise reads format {}",
                                         format, format_version));
        Run run = json;
        for (Sweep &sweep : run.sweeps) sweep.sort();
        return run;
    } catch (const nlohmann::json::exception &error) {
        const std::string_view message = error.what(); // "[json.exception.KIND] cause"
        throw InputError(std::string(message.substr(message.find(' ') + 1)));
    }
}

} // namespace forkwise
