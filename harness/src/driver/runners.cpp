#include "driver/runners.hpp"

#include "driver/neighbours.hpp"
#include "support/text.hpp"

#include <format>
#include <print>
#include <set>

namespace forkwise {
namespace {

struct KnownPeer {
    const char *suffix; ///< Of its executable.
    const char *needs;
    Strings schedulers;
};

const KnownPeer known_peers[] = {
    {"tbb", "oneTBB", {"tbb", "tbb-invoke", "tbb-static", "tbb-affinity"}},
    {"libgomp", "libgomp", {"libgomp", "libgomp-dynamic", "libgomp-guided"}},
    {"libomp", "LLVM's libomp", {"libomp", "libomp-dynamic", "libomp-guided"}},
    {"pthreadpool", "pthreadpool", {"pthreadpool", "pthreadpool-dynamic"}},
    {"gthreadpool", "GLib", {"gthreadpool"}},
    {"java", "a JDK", {"java-forkjoin", "java-async", "java-executor"}},
};

Description describe_module(const fs::path &executable, const fs::path &module,
                            const fs::path &file) {
    try {
        Description description = ask_description(executable, {{"module", module}});
        if (description.workloads.empty()) throw RunError("it has no FW_WORKLOAD");
        return description;
    } catch (const RunError &error) {
        throw InputError(std::format("cannot load {}: {}", file.string(), error.what()));
    }
}

Strings flags_of(const ModuleFlags &flags, const std::string &field) {
    return value_or(flags, "common") + flags.at(field);
}

/// A compile takes longer than many samples, so a module is only built once a request needs it.
bool needs(const Request &request, const std::string &field) {
    if (field == "common") return false;
    return field == "module" || request.operation != "run" ||
           (field == "calls_module" && is_serial(request.key.scheduler));
}

std::string digest_of_files(const Strings &files) {
    constexpr std::size_t largest_mb = 4096;
    std::string digests;
    for (const std::string &file : files) digests += digest(read_file(file, largest_mb));
    return digest(digests);
}

/// Whether a placement such as "0;0-1;-" has fewer CPUs than threads. Any other text has not.
bool is_crowded(const std::string &placement) {
    constexpr unsigned most_cpus = 16384;
    std::set<unsigned> cpus;
    std::size_t threads = 0;
    for (const std::string &seat : split(placement, ';')) {
        if (seat == "-") continue;
        ++threads;
        for (const std::string &range : split(seat, ',')) {
            const Strings ends = split(range, '-');
            const auto first = parse_number<unsigned>(ends.front()),
                       last = parse_number<unsigned>(ends.back());
            if (!first || !last || *first > *last || *last > most_cpus) return false;
            for (unsigned cpu = *first; cpu <= *last; ++cpu) cpus.insert(cpu);
        }
    }
    return cpus.size() < threads;
}

} // namespace

Runners::Runners(const Installation &installation)
    : own_executable_(installation.runners() / "forkwise-cell"),
      machine_(ask_machine(own_executable_, topology_)), own_(ask_description(own_executable_)),
      compiler_(installation.headers(), scratch_.path()) {
    catalog_ = {own_.workloads, own_.common_parameters, own_.schedulers, {}};
    catalog_.common_parameters.push_back(busy_neighbours_parameter());
    for (const std::string &name : own_.schedulers)
        servers_[name] = {own_executable_, name, own_.build, "", own_.module_flags};
    for (const KnownPeer &peer : known_peers)
        catalog_.peer_schedulers.append_range(peer.schedulers);
}

std::string Runners::add_peer(const std::string &specification) {
    const std::size_t equals = specification.find('=');
    std::string name = lower_case(trim(specification.substr(0, equals)));
    if (equals == std::string::npos || name.empty() || name.contains(','))
        throw InputError(in_quotes(specification) + " is not NAME=EXECUTABLE[:SCHEDULER]");
    if (servers_.contains(name))
        throw InputError("there already is a scheduler " + in_quotes(name));

    std::string path = specification.substr(equals + 1), wanted = name;
    const std::size_t colon = path.rfind(':');
    const bool names_scheduler = colon != std::string::npos && !fs::exists(path);
    if (names_scheduler) wanted = path.substr(colon + 1), path.resize(colon);
    if (!fs::is_regular_file(path)) throw InputError("there is no file " + in_quotes(path));

    const fs::path executable = fs::absolute(path);
    Description peer = ask_description(executable);
    if (!names_scheduler && peer.schedulers.size() == 1) wanted = peer.schedulers[0];
    wanted = peer.schedulers[choose("scheduler of that peer", wanted, peer.schedulers)];
    peer.build.peer = std::format("{}={}:{}", name, executable.string(), wanted);
    servers_[name] = {executable, wanted, peer.build, "", peer.module_flags};
    add_once(catalog_.peer_schedulers, name);
    return name;
}

std::string Runners::unused_name(const std::string &own, const fs::path &file) const {
    const Strings taken = mapped(mapped(catalog_.workloads, &Workload::name), folded_name);
    for (const std::string &name : {std::string(trim(own)), file.filename().string()})
        if (!name.empty() && !ranges::contains(taken, folded_name(name))) return name;
    return file;
}

const Workload &Runners::add_workload(const ModuleSource &source, const std::string &name,
                                      const std::optional<ModuleSource> &version) {
    const ModuleSource compiled = version.value_or(source);
    const fs::path module = compiler_.compile(compiled, own_.module_flags, "module");
    const Description description = describe_module(own_executable_, module, compiled.file);
    UsersWorkload added = {compiled, {}, {{flags_of(own_.module_flags, "module"), module}}};
    for (const std::string &library : description.libraries)
        if (!ranges::contains(own_.libraries, library) && library != module)
            added.libraries.push_back(library);
    Workload workload = description.workloads[0];
    workload.name = name.empty() ? unused_name(workload.name, source.file) : name;
    workload.file = source.file;
    workload.info.arguments = Strings{"--workload", source.file} + source.options.as_flags();
    workload.info.digest = digest_of_files(added.libraries + Strings{module});
    ModuleCompiler::describe(source, own_.module_flags, workload.info);
    users_workloads_[workload.name] = std::move(added);
    return catalog_.workloads.emplace_back(workload);
}

void Runners::use_programs(const Settings &settings, const Site &site) {
    std::set<std::string> axes;
    for (const SweepSettings &sweep : settings.sweeps) {
        if (!sweep.sizes.values.empty()) axes.insert("size");
        if (!sweep.thresholds.values.empty()) axes.insert("threshold");
        for (const auto &param : sweep.params)
            if (param.first != folded_name(busy_neighbours_parameter().name))
                axes.insert(param.first);
    }
    const auto make = settings.programs.benchmarks.empty() ? make_commands : make_google_benchmarks;
    programs_ = make(settings.programs, {axes.begin(), axes.end()}, site);
    catalog_ = programs_->catalog();
    catalog_.common_parameters = {busy_neighbours_parameter()};
    servers_.clear();
    for (const std::string &name : catalog_.own_schedulers) servers_[name] = {{}, name, {}};
    for (Workload &workload : catalog_.workloads)
        workload.info.arguments = settings.programs.as_flags();
}

void Runners::choose_programs(Settings &settings) const {
    for (SweepSettings &sweep : settings.sweeps) {
        sweep.workloads.clear();
        for (const Workload &workload : catalog_.workloads)
            sweep.workloads.push_back({workload.name, ""});
        if (sweep.schedulers.values.empty()) sweep.schedulers.values = catalog_.own_schedulers;
        if (sweep.threads.values.empty() && !programs_->takes_threads())
            sweep.threads.values = {machine_.usable_cpus};
    }
}

std::vector<fs::path> Runners::inputs_of(const std::string &workload) {
    const UsersWorkload &added = users_workloads_.at(workload);
    std::vector<fs::path> inputs = compiler_.inputs_of(added.source, own_.module_flags);
    inputs.append_range(added.libraries);
    return inputs;
}

std::string Runners::digest() const {
    if (programs_) return "";
    std::string digests = digest_of_files({own_executable_});
    for (const Workload &workload : catalog_.workloads) digests += workload.info.digest;
    return forkwise::digest(digests);
}

void Runners::find_peer(const std::string &scheduler) {
    Server &server = servers_[scheduler] = {{}, scheduler, {}, "this build does not have it"};
    for (const KnownPeer &peer : known_peers) {
        if (!ranges::contains(peer.schedulers, scheduler)) continue;
        server.executable = std::format("{}-{}", own_executable_.string(), peer.suffix);
        server.why_missing = std::format("forkwise was built without {}", peer.needs);
    }
    if (!fs::exists(server.executable)) return;
    try {
        const Description description = ask_description(server.executable, topology_);
        server.info = description.build;
        server.module_flags = description.module_flags;
        server.why_missing.clear();
    } catch (const RunError &error) {
        server.why_missing = error.what();
    }
}

const Runners::Server &Runners::server(const std::string &scheduler) {
    if (!servers_.contains(scheduler)) find_peer(scheduler);
    return servers_.at(scheduler);
}

/// None for a built-in workload or a program; or why the request cannot be served.
std::expected<Files, std::string> Runners::modules_for(const Request &request) {
    const std::string &scheduler = request.key.scheduler;
    const Server &chosen = server(scheduler);
    if (!chosen.why_missing.empty()) return std::unexpected(chosen.why_missing);
    Files files;
    if (!users_workloads_.contains(request.key.workload)) return files;
    if (chosen.module_flags.empty())
        return std::unexpected(scheduler + " runs only the built-in workloads");
    UsersWorkload &workload = users_workloads_.at(request.key.workload);
    for (const std::string &field : views::keys(chosen.module_flags)) {
        if (!needs(request, field)) continue;
        const auto [built, is_new] =
            workload.modules.try_emplace(flags_of(chosen.module_flags, field));
        try {
            if (is_new)
                built->second = compiler_.compile(workload.source, chosen.module_flags, field);
        } catch (const InputError &error) {
            std::println(stderr, "For {}, {}", scheduler, error.what());
        }
        if (!built->second) return std::unexpected("it does not compile for " + scheduler);
        files[field] = *built->second;
    }
    return files;
}

Reply Runners::ask_runner(Request request, Files files) {
    const Server &chosen = server(request.key.scheduler);
    request.key.scheduler = chosen.scheduler;
    // A peer from elsewhere may have an hwloc that cannot read ours.
    if (chosen.info.peer.empty()) files.insert_range(topology_);
    Reply reply = forkwise::ask(chosen.executable, request, files);
    // A runner cannot tell that it was started with fewer CPUs than the run has.
    if (const std::string placement = reply.sample.placement;
        reply.sample.status == Status::ok && request.key.threads <= machine_.usable_cpus &&
        is_crowded(placement))
        reply = failed(Status::misplaced, "its threads had to share CPUs: " + placement);
    return reply;
}

Reply Runners::ask_program(const Request &request) {
    const CellKey &key = request.key;
    if (request.operation != "run")
        return failed(Status::unsupported, "a program can only be timed");
    std::vector<unsigned> cpus;
    if (key.pin != "none" && key.threads <= machine_.usable_cpus) {
        if (!cpu_orders_.contains(key.pin))
            cpu_orders_[key.pin] = ask_cpus(own_executable_, topology_, key.pin);
        cpus = cpu_orders_[key.pin];
        cpus.resize(std::min<std::size_t>(cpus.size(), key.threads));
    }
    return programs_->ask(request, cpus);
}

Reply Runners::ask(Request request) {
    const auto modules = modules_for(request); // Building is no part of a sample's time.
    if (!modules) return failed(Status::unsupported, modules.error());
    const BusyNeighbours neighbours(request.key);
    const Stopwatch stopwatch;
    Reply reply = programs_ ? ask_program(request) : ask_runner(request, *modules);
    reply.sample.elapsed_s = stopwatch.seconds();
    if (neighbours.any()) reply.sample.disturbed = false;
    return reply;
}

} // namespace forkwise
