#pragma once

#include "driver/protocol.hpp"

#include <map>
#include <optional>

namespace forkwise {

/// The cell executables of one build, with the peers and users' workloads added to them.
class CellRunner {
public:
    /// Throws RunError if the build has no working forkwise-cell.
    explicit CellRunner(Installation installation);

    const Machine &machine() const { return machine_; }
    const Catalog &catalog() const { return catalog_; }

    /// Adds a scheduler from NAME=EXECUTABLE[:SCHEDULER], and returns its name.
    std::string add_peer(const std::string &specification);

    /// Lists a user's workload in the catalog, under its own name unless it is given one.
    const Workload &add_workload(const ModuleSource &source, const std::string &name = "") {
        return add_workload(source, source, name);
    }
    /// The same, but compiles another version of the source.
    const Workload &add_workload(const ModuleSource &source, const ModuleSource &version,
                                 const std::string &name = "");

    /// The files that an added workload was built from, and the libraries that it loads.
    std::vector<fs::path> inputs_of(const std::string &workload);

    /// Of all the code that this build's own schedulers run, the added workloads included.
    std::string digest() const;

    struct Server {
        fs::path executable;
        std::string scheduler; ///< What the executable calls it.
        SchedulerInfo info;
        std::string why_missing; ///< Empty if it can run.
    };

    /// What serves the scheduler. A peer is only looked at when it is first asked for.
    const Server &server(const std::string &scheduler);

    /// Takes one sample in a fresh process.
    Reply ask(Request request);

private:
    struct UsersWorkload {
        ModuleSource source;
        Module module;
        std::vector<std::string> libraries; ///< Those that the cell does not load anyway.
    };

    std::string unused_name(const std::string &own, const fs::path &file) const;
    void find_peer(const std::string &scheduler);

    Installation installation_;
    fs::path own_executable_;
    ScratchFolder scratch_;
    const Files topology_ = {{"topology", scratch_.path() / "topology.xml"}};
    Machine machine_;
    Catalog catalog_;
    std::map<std::string, Server> servers_;
    Description own_;
    std::optional<ModuleCompiler> compiler_;
    std::map<std::string, UsersWorkload> users_workloads_;
};

} // namespace forkwise
