#include "runner/machine.hpp"

#include "support/files.hpp"
#include "support/text.hpp"

#include <forkwise.h>
#include <hwloc.h>
#include <nlohmann/json.hpp>
#include <sys/utsname.h>

#include <cstdlib>
#include <format>

namespace forkwise::runner {
namespace {

using nlohmann::json;

double number_after(const std::string &path, const std::string &key) {
    return std::strtod(line_after(path, key).c_str(), nullptr);
}

/// Whether a CPU quota has ever paused this control group (version 2, then version 1).
bool throttled() {
    for (const std::string &group : {line_after("/proc/self/cgroup", "0::"), std::string("/cpu")})
        if (number_after("/sys/fs/cgroup" + group + "/cpu.stat", "nr_throttled ") > 0) return true;
    return false;
}

/// What hwloc knows under that name about a CPU or what it is part of; empty if nothing.
std::string info_about(hwloc_obj_t cpu, const char *name) {
    for (hwloc_obj_t object = cpu; object != nullptr; object = object->parent)
        if (const char *value = hwloc_obj_get_info_by_name(object, name)) return value;
    return "";
}

/// The numbers by which a processor's maker tells designs apart, on x86 and then on Arm.
std::string cpu_id(hwloc_obj_t cpu) {
    Strings parts;
    for (const char *name : {"CPUVendor", "CPUFamilyNumber", "CPUModelNumber", "CPUImplementer",
                             "CPUPart", "CPUVariant"})
        if (std::string value = info_about(cpu, name); !value.empty()) parts.push_back(value);
    return join(parts, " ");
}

/// Most Arm processors have numbers and no name.
std::string cpu_model(hwloc_obj_t cpu) {
    if (std::string name = info_about(cpu, "CPUModel"); !name.empty()) return name;
    const std::string maker = info_about(cpu, "CPUImplementer"), part = info_about(cpu, "CPUPart");
    return part.empty() ? "unknown" : std::format("Arm implementer {} part {}", maker, part);
}

/// A package keeps its place for its memory, though the process has none of its CPUs.
int packages_with_cpus(hwloc_topology_t topology) {
    int count = 0;
    for (hwloc_obj_t package = nullptr;
         (package = hwloc_get_next_obj_by_type(topology, HWLOC_OBJ_PACKAGE, package)) != nullptr;)
        count += hwloc_bitmap_iszero(package->cpuset) == 0;
    return std::max(1, count);
}

std::string caches(hwloc_topology_t topology) {
    Strings levels;
    for (hwloc_obj_type_t type : {HWLOC_OBJ_L1CACHE, HWLOC_OBJ_L2CACHE, HWLOC_OBJ_L3CACHE})
        if (hwloc_obj_t cache = hwloc_get_obj_by_type(topology, type, 0))
            levels.push_back(std::format("L{} {} x {} KiB", cache->attr->cache.depth,
                                         hwloc_get_nbobjs_by_type(topology, type),
                                         cache->attr->cache.size / 1024));
    return join(levels);
}

Strings warnings_about(const json &facts) {
    Strings warnings;
    if (!facts["quota"].is_null())
        warnings.push_back(std::format("A CPU quota allows {} of the {} CPUs.",
                                       facts["quota"].get<unsigned>(), facts["cpus"].size()));
    if (facts["throttled"])
        warnings.emplace_back("A CPU quota has throttled this control group, which adds pauses.");
    if (auto governor = facts["governor"].get<std::string>();
        governor != "performance" && governor != "unknown")
        warnings.push_back(
            std::format("The frequency governor is '{}', so the clock rate varies.", governor));
    if (facts["core_kinds"] > 1)
        warnings.emplace_back("The cores differ in speed; the fast ones are used first.");
    if (facts["virtual"])
        warnings.emplace_back(
            "This is a virtual machine, whose speed may drift with its host's load.");
    return warnings;
}

} // namespace

json machine_facts(const Topology &topology) {
    hwloc_topology_t raw = topology.get();
    std::vector<unsigned> cpus = topology.cpus(Pinning::compact);
    ranges::sort(cpus);
    unsigned usable = fw_usable_cpus();
    int cores = hwloc_get_nbobjs_by_type(raw, HWLOC_OBJ_CORE);
    std::string governor = line_after(
        std::format("/sys/devices/system/cpu/cpu{}/cpufreq/scaling_governor", cpus.front()), "");
    hwloc_obj_t first_cpu = hwloc_get_obj_by_type(raw, HWLOC_OBJ_PU, 0);
    utsname system{};
    uname(&system);

    json facts = {
        {"cpu_model", cpu_model(first_cpu)},
        {"cpu_id", cpu_id(first_cpu)},
        {"packages", packages_with_cpus(raw)},
        {"cores", cores > 0 ? size_t(cores) : cpus.size()},
        {"core_kinds", std::max(1, hwloc_cpukinds_get_nr(raw, 0))},
        {"cpus", cpus},
        {"usable_cpus", usable},
        {"quota", usable < cpus.size() ? json(usable) : json()},
        {"throttled", throttled()},
        {"governor", governor.empty() ? "unknown" : governor},
        {"virtual", line_after("/proc/cpuinfo", "flags").find(" hypervisor") != std::string::npos},
        {"caches", caches(raw)},
        {"memory_mb", hwloc_get_root_obj(raw)->total_memory >> 20},
        {"kernel", std::format("{} {} {}", system.sysname, system.release, system.machine)},
    };
    facts["warnings"] = warnings_about(facts);
    return facts;
}

// getrusage would include the memory of the process that started this one.
double peak_rss_kb() {
    return number_after("/proc/self/status", "VmHWM:");
}

} // namespace forkwise::runner
