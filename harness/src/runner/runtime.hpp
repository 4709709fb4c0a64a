#pragma once

#include "runner/placement.hpp"
#include "runner/registry.hpp"
#include "runner/trial.hpp"

#include <nlohmann/json_fwd.hpp>

#include <functional>

namespace forkwise::runner {

/// What differs between runners: ours and each peer's implement this and call serve().
class Runtime {
public:
    virtual ~Runtime() = default;

    virtual std::string version() const = 0;
    virtual Strings schedulers() const = 0;

    /// Starts trial.threads threads, each of which takes its seat; calls `body` on the thread that
    /// is to start the runs; stops the threads. `body` does not throw.
    virtual void host(Trial &trial, Placement &placement, const std::function<void()> &body) = 0;

    virtual std::vector<const fw_workload *> offered() const {
        return workloads(FW_BUILD_PARALLEL);
    }
    /// The code to run for a request, which this may adjust. Throws an unsupported Failure.
    virtual fw_workload select(Request &request) {
        return find_workload(request.workload, FW_BUILD_PARALLEL);
    }
    /// The shared objects that a user's workload needs here, by the request's field, each with its
    /// own compiler flags. None if it can run no such workload.
    using Builds = std::map<std::string, Strings>;
    virtual Builds builds() const { return {}; }
    /// Running counts, such as steals; called inside `body`.
    virtual Counters totals() { return {}; }
    /// The least warm-up, for a runtime that compiles as it goes.
    virtual double warm_up_ms() const { return 0; }

    using Operation = std::function<nlohmann::json(const Request &, const nlohmann::json &fields)>;
    /// Operations beyond describe, machine and run.
    std::map<std::string, Operation> operations;
};

/// The whole of a runner's main(): reads the request in argv[1] and replies on file descriptor 3.
int serve(int argc, char **argv, Runtime &runtime);

/// Comes before the calls below.
void note_given_cpus(const Topology &topology);

/// Keeps the caller, until with_threads, to the CPUs that the workers will have. A library that is
/// loaded or set up meanwhile sizes its own threads for those, and starts them there.
void confine_to_workers_cpus(unsigned threads, const std::string &pin);

/// Places the threads and calls `body` inside runtime.host(), passing on what it throws. Returns
/// where the threads ran, and throws a misplaced Failure if that is not where they were put.
std::string with_threads(Runtime &runtime, Trial &trial,
                         const std::function<void(Placement &)> &body);

/// A run that is no part of any measurement, since much code sets itself up on first use. If it
/// starts threads of its own, the seats stay shared. Returns how long it took, in ns.
double first_run(Trial &trial, Placement &placement);

} // namespace forkwise::runner
