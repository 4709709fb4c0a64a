// The driver's side of the runner's protocol, which docs/workloads.md describes: a JSON request as
// the only argument, and a JSON reply on file descriptor 3.
#pragma once

#include "driver/modules.hpp"
#include "plan/catalog.hpp"
#include "results/run.hpp"
#include "support/process.hpp"

namespace forkwise {

/// Files that a request names, by their field: a workload's modules, and the saved topology.
using Files = std::map<std::string, fs::path>;

struct Description {
    Strings schedulers;
    SchedulerInfo build;
    std::vector<Workload> workloads;
    std::vector<Parameter> common_parameters;
    ModuleFlags module_flags;
    Strings libraries; ///< The shared objects that it has loaded.
};

/// Throws RunError if the executable gives no answer.
Description ask_description(const fs::path &executable, const Files &files = {});
Machine ask_machine(const fs::path &executable, const Files &files = {});

/// Every CPU, in the order in which a cell's threads get them.
std::vector<unsigned> ask_cpus(const fs::path &executable, const Files &files,
                               const std::string &pin);

struct Request {
    std::string operation = "run"; ///< run, count or profile.
    CellKey key;
    std::uint64_t seed = 0;
    double sample_ms = 20;
    double timeout_s = 60;
    fs::path trace = {}; ///< Where a profile writes its timeline.
};

struct Reply {
    Sample sample; ///< Without its phase and round.
    Counters counters;
    std::string json; ///< The whole reply, if the status is ok.
};

/// A reply whose message is the cause, and the end of what the child printed.
Reply failed(Status status, const std::string &cause, const Completion &child = {});

/// A crash, a hang or an answer that makes no sense becomes the reply's status. The caller
/// measures the sample's elapsed_s.
Reply ask(const fs::path &executable, const Request &request, const Files &files);

} // namespace forkwise
