#include "driver/cell_runner.hpp"

#include "support/text.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace forkwise {
namespace {

struct KnownPeer {
    const char *scheduler, *executable, *needs;
};

constexpr KnownPeer known_peers[] = {
    {"tbb", "forkwise-cell-tbb", "oneTBB"},
    {"tbb-invoke", "forkwise-cell-tbb", "oneTBB"},
    {"libgomp", "forkwise-cell-libgomp", "libgomp"},
    {"libomp", "forkwise-cell-libomp", "LLVM's libomp"},
    {"gthreadpool", "forkwise-cell-gthreadpool", "GLib"},
    {"java-forkjoin", "forkwise-cell-java", "a JDK"},
    {"java-async", "forkwise-cell-java", "a JDK"},
    {"java-executor", "forkwise-cell-java", "a JDK"},
};

std::vector<std::string> selecting_arguments(const ModuleSource &source) {
    std::vector<std::string> words = {"--workload", source.file};
    for (const fs::path &file : source.options.sources)
        words.insert(words.end(), {"--source", file});
    if (!source.options.cflags.empty())
        words.insert(words.end(), {"--cflags", source.options.cflags});
    if (!source.options.libs.empty()) words.insert(words.end(), {"--libs", source.options.libs});
    return words;
}

Workload describe_module(const fs::path &executable, const Module &module, const fs::path &file) {
    try {
        const Description description = ask_description(executable, module);
        if (description.workloads.empty()) throw RunError("it has no FW_WORKLOAD");
        return description.workloads[0];
    } catch (const RunError &error) {
        throw InputError(fmt::format("cannot load {}: {}", file.string(), error.what()));
    }
}

} // namespace

CellRunner::CellRunner(Installation installation)
    : installation_(std::move(installation)),
      own_executable_(installation_.cells() / "forkwise-cell"),
      machine_(ask_machine(own_executable_)) {
    const Description own = ask_description(own_executable_);
    module_flags_ = own.module_flags;
    catalog_ = {machine_.usable_cpus, own.workloads, own.common_parameters, own.schedulers, {}};
    for (const std::string &name : own.schedulers)
        servers_[name] = {own_executable_, name, own.build, ""};
    for (const KnownPeer &peer : known_peers) catalog_.peer_schedulers.emplace_back(peer.scheduler);
}

std::string CellRunner::add_peer(const std::string &specification) {
    const std::size_t equals = specification.find('=');
    std::string name = lower_case(trim(specification.substr(0, equals)));
    if (equals == std::string::npos || name.empty() || name.find(',') != std::string::npos)
        throw InputError(in_quotes(specification) + " is not NAME=EXECUTABLE[:SCHEDULER]");
    if (servers_.count(name)) throw InputError("there already is a scheduler " + in_quotes(name));

    std::string path = specification.substr(equals + 1), wanted = name;
    const std::size_t colon = path.rfind(':');
    const bool names_scheduler = colon != std::string::npos && !fs::exists(path);
    if (names_scheduler) wanted = path.substr(colon + 1), path.resize(colon);
    if (!fs::is_regular_file(path)) throw InputError("there is no file " + in_quotes(path));

    const fs::path executable = fs::absolute(path);
    Description peer = ask_description(executable);
    if (!names_scheduler && peer.schedulers.size() == 1) wanted = peer.schedulers[0];
    wanted = peer.schedulers[choose("scheduler of that peer", wanted, peer.schedulers)];
    peer.build.peer = fmt::format("{}={}:{}", name, executable.string(), wanted);
    servers_[name] = {executable, wanted, peer.build, ""};
    std::vector<std::string> &peers = catalog_.peer_schedulers;
    if (std::count(peers.begin(), peers.end(), name) == 0) peers.push_back(name);
    return name;
}

std::string CellRunner::unused_name(const std::string &own, const fs::path &file) const {
    for (const std::string &name : {std::string(trim(own)), file.filename().string()}) {
        auto has_it = [&](const Workload &other) {
            return folded_name(other.name) == folded_name(name);
        };
        if (!name.empty() &&
            std::none_of(catalog_.workloads.begin(), catalog_.workloads.end(), has_it))
            return name;
    }
    return file;
}

const Workload &CellRunner::add_workload(const ModuleSource &source, const ModuleSource &version,
                                         const std::string &name) {
    if (!module_folder_) module_folder_.emplace();
    const Module module = compile_module(version, module_flags_, installation_.headers(),
                                         module_folder_->path() / std::to_string(modules_.size()));
    Workload workload = describe_module(own_executable_, module, version.file);
    workload.name = name.empty() ? unused_name(workload.name, source.file) : name;
    workload.file = source.file;
    workload.info.arguments = selecting_arguments(source);
    workload.info.digest = digest(read_file(module.at("module")));
    modules_[workload.name] = module;
    return catalog_.workloads.emplace_back(workload);
}

void CellRunner::find_peer(const std::string &scheduler) {
    Server &server = servers_[scheduler] = {{}, scheduler, {}, "this build does not have it"};
    for (const KnownPeer &peer : known_peers) {
        if (peer.scheduler != scheduler) continue;
        server.executable = installation_.cells() / peer.executable;
        server.why_missing = fmt::format("forkwise was built without {}", peer.needs);
    }
    if (!fs::exists(server.executable)) return;
    try {
        server.info = ask_description(server.executable).build;
        server.why_missing.clear();
    } catch (const RunError &error) {
        server.why_missing = error.what();
    }
}

const CellRunner::Server &CellRunner::server(const std::string &scheduler) {
    if (servers_.count(scheduler) == 0) find_peer(scheduler);
    return servers_.at(scheduler);
}

Reply CellRunner::ask(Request request) {
    const Server &chosen = server(request.key.scheduler);
    if (!chosen.why_missing.empty()) {
        Reply reply;
        reply.sample.status = Status::unsupported;
        reply.sample.message = chosen.why_missing;
        return reply;
    }
    request.key.scheduler = chosen.scheduler;
    auto module = modules_.find(request.key.workload);
    if (module == modules_.end()) return forkwise::ask(chosen.executable, request, {});
    // A peer that loads no modules must not take the name for one of its own workloads.
    request.key.workload = fmt::format("{} (a C file)", request.key.workload);
    return forkwise::ask(chosen.executable, request, module->second);
}

} // namespace forkwise
