#pragma once

#include "driver/programs/programs.hpp"
#include "driver/protocol.hpp"

#include <expected>
#include <map>
#include <optional>

namespace forkwise {

/// The runners of one build, with the peers and users' workloads added to them.
class Runners {
public:
    /// Throws RunError if the build has no working forkwise-cell.
    explicit Runners(const Installation &installation);

    const Machine &machine() const { return machine_; }
    const Catalog &catalog() const { return catalog_; }

    /// Adds a scheduler from NAME=EXECUTABLE[:SCHEDULER], and returns its name.
    std::string add_peer(const std::string &specification);

    /// Lists a user's workload in the catalog, under its own name unless it is given one. What is
    /// compiled is `version`, if the source has another here.
    const Workload &add_workload(const ModuleSource &source, const std::string &name = "",
                                 const std::optional<ModuleSource> &version = {});

    /// Puts existing programs in place of the catalog's workloads and schedulers.
    void use_programs(const Settings &settings, const Site &site = {});

    /// Gives each sweep the programs' workloads, and unless it has its own, their arms and threads.
    void choose_programs(Settings &settings) const;

    const Strings &words_of_programs() const { return programs_->words(); }

    /// The files that an added workload was built from, and the libraries that it loads.
    std::vector<fs::path> inputs_of(const std::string &workload);

    /// Of all the code that this build's own schedulers run, the added workloads included.
    /// Empty for programs, which may run anything.
    std::string digest() const;

    struct Server {
        fs::path executable;
        std::string scheduler; ///< What the executable calls it.
        SchedulerInfo info;
        std::string why_missing = {};  ///< Empty if it can run.
        ModuleFlags module_flags = {}; ///< Empty if it runs no users' workloads.
    };

    /// What serves the scheduler. A peer is only looked at when it is first asked for.
    const Server &server(const std::string &scheduler);

    /// Takes one sample in a fresh process.
    Reply ask(Request request);

private:
    struct UsersWorkload {
        ModuleSource source;
        Strings libraries; ///< Those that the runner does not load anyway.
        /// Its modules so far, by their compiler flags; nothing for one that does not compile.
        std::map<Strings, std::optional<fs::path>> modules;
    };

    Reply ask_runner(Request request, Files files);
    Reply ask_program(const Request &request);
    std::expected<Files, std::string> modules_for(const Request &request);
    std::string unused_name(const std::string &own, const fs::path &file) const;
    void find_peer(const std::string &scheduler);

    fs::path own_executable_;
    ScratchFolder scratch_;
    const Files topology_ = {{"topology", scratch_.path() / "topology.xml"}};
    Machine machine_;
    Catalog catalog_;
    std::map<std::string, Server> servers_;
    Description own_;
    ModuleCompiler compiler_;
    std::unique_ptr<Programs> programs_;
    std::map<std::string, std::vector<unsigned>> cpu_orders_; ///< By pin.
    std::map<std::string, UsersWorkload> users_workloads_;
};

} // namespace forkwise
