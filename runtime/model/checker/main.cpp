// The model checker's command. docs/model-checking.md says how to use it.
#include "checker/explore.hpp"
#include "checker/weakening.hpp"

#include <algorithm>
#include <cinttypes>
#include <cstdio>
#include <cstdlib>
#include <fnmatch.h>
#include <vector>

extern "C" const model_scenario __start_model_scenarios[], __stop_model_scenarios[];

namespace {

using namespace model;
using Scenarios = std::vector<const model_scenario *>;

enum Exit { as_hoped, failed, bad_usage };

const char usage[] =
    "usage: model scenarios | weakenings\n"
    "       model check EFFORT [SCENARIOS]         they must pass\n"
    "       model weaken EFFORT TEXT [SCENARIOS]   one must fail with this weakening\n"
    "EFFORT is a percentage of the usual number of executions; SCENARIOS is a shell pattern.\n";

Scenarios matching(const char *pattern) {
    Scenarios found;
    for (auto *scenario = __start_model_scenarios; scenario != __stop_model_scenarios; scenario++)
        if (fnmatch(pattern, scenario->name, 0) == 0) found.push_back(scenario);
    return found;
}

Exploration explore_with(const model_scenario &scenario, uint64_t effort) {
    return explore(scenario, std::max<uint64_t>(1, scenario.executions * effort / 100));
}

Exit check(const Scenarios &scenarios, uint64_t effort) {
    for (const model_scenario *scenario : scenarios) {
        Exploration result = explore_with(*scenario, effort);
        if (!result.violation.empty()) {
            std::printf("%s\n%s: %s in execution %" PRIu64 "\n", result.history.c_str(),
                        scenario->name, result.violation.c_str(), result.executions);
            return failed;
        }
        std::printf("%-32s passed %8" PRIu64 " executions, %s\n", scenario->name, result.executions,
                    scenario->executions ? "drawn at random" : "all within its bound");
        std::fflush(stdout);
    }
    return as_hoped;
}

// Most weakenings fail early, so the effort grows; scenarios that never meet this one drop out.
Exit catch_weakening(Scenarios scenarios, const char *name, uint64_t most_effort) {
    for (uint64_t effort = 1;; effort = std::min(8 * effort, most_effort)) {
        Scenarios reaching;
        for (const model_scenario *scenario : scenarios) {
            if (!scenario->executions) continue;
            Exploration result = explore_with(*scenario, effort);
            if (take_weakening_reached()) reaching.push_back(scenario);
            if (result.violation.empty()) continue;
            std::printf("caught    %s: %s in %s\n", name, result.violation.c_str(), scenario->name);
            return as_hoped;
        }
        scenarios = reaching;
        if (effort == most_effort) break;
    }
    std::printf("%s %s\n", scenarios.empty() ? "unreached" : "survived ", name);
    return failed;
}

Exit refuse(const char *why) {
    std::fputs(why, stderr);
    return bad_usage;
}

} // namespace

int main(int argc, char **argv) {
    std::string command = argc > 1 ? argv[1] : "";
    int effort = argc > 2 ? std::atoi(argv[2]) : 0;
    int pattern_at = command == "weaken" ? 4 : 3;
    Scenarios scenarios = matching(argc > pattern_at ? argv[pattern_at] : "*");
    if (scenarios.empty()) return refuse("no scenario matches; `model scenarios` lists them\n");
    if (command == "scenarios") {
        for (const model_scenario *scenario : scenarios) std::puts(scenario->name);
    } else if (command == "weakenings") {
        for (const std::string &name : weakenings()) std::puts(name.c_str());
    } else if (command == "check" && effort > 0) {
        return check(scenarios, effort);
    } else if (command == "weaken" && effort > 0 && argc > 3) {
        if (weaken(argv[3])) return catch_weakening(scenarios, argv[3], effort);
        std::fprintf(stderr, "'%s' must be part of exactly one name; ", argv[3]);
        return refuse("`model weakenings` lists them\n");
    } else {
        return refuse(usage);
    }
    return as_hoped;
}
