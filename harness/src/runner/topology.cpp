#include "runner/topology.hpp"

#include "runner/request.hpp"

#include <hwloc.h>
#include <hwloc/linux.h>

#include <utility>

namespace forkwise::runner {
namespace {

using Bitmap = std::unique_ptr<hwloc_bitmap_s, decltype(&hwloc_bitmap_free)>;

/// The CPUs under `object`: one child's after another's (compact), or dealt in turn (spread).
std::vector<hwloc_obj_t> cpus_under(hwloc_obj_t object, Pinning pinning) {
    if (object->type == HWLOC_OBJ_PU) return {object};
    std::vector<std::pair<size_t, hwloc_obj_t>> turns;
    for (hwloc_obj_t child = object->first_child; child != nullptr; child = child->next_sibling) {
        size_t turn = 0;
        for (hwloc_obj_t cpu : cpus_under(child, pinning))
            turns.emplace_back(pinning == Pinning::spread ? turn++ : 0, cpu);
    }
    ranges::stable_sort(turns, {}, [](const auto &turn) { return turn.first; });
    return to_vector(views::values(turns));
}

unsigned place_in_core(hwloc_obj_t cpu) {
    return cpu->parent->type == HWLOC_OBJ_CORE ? cpu->sibling_rank : 0;
}

/// hwloc ranks the kinds of core from frugal to fast; -1 where it does not know.
int speed_rank(hwloc_topology_t topology, hwloc_obj_t cpu) {
    int rank = -1;
    if (int kind = hwloc_cpukinds_get_by_cpuset(topology, cpu->cpuset, 0); kind >= 0)
        hwloc_cpukinds_get_info(topology, kind, nullptr, &rank, nullptr, nullptr, 0);
    return rank;
}

} // namespace

Topology::Topology(hwloc_topology *loaded) : topology_(loaded, hwloc_topology_destroy) {}

Topology Topology::of_this_process(const std::string &saved) {
    hwloc_topology_t raw = nullptr;
    if (hwloc_topology_init(&raw) != 0) throw unsupported("hwloc cannot start");
    Topology topology(raw);
    if (!saved.empty() && hwloc_topology_set_xml(raw, saved.c_str()) != 0)
        throw unsupported("hwloc cannot read " + saved);
    hwloc_topology_set_flags(raw, HWLOC_TOPOLOGY_FLAG_IS_THISSYSTEM);
    // hwloc ignores taskset, and its flag to heed it is newer than version 2.4.
    const Bitmap given(hwloc_bitmap_alloc(), hwloc_bitmap_free);
    if (hwloc_topology_load(raw) != 0 ||
        hwloc_get_cpubind(raw, given.get(), HWLOC_CPUBIND_PROCESS) != 0 ||
        hwloc_topology_restrict(raw, given.get(), 0) != 0)
        throw unsupported("hwloc cannot read this machine");
    return topology;
}

void Topology::save(const std::string &path) const {
    if (hwloc_topology_export_xml(get(), path.c_str(), 0) != 0)
        throw unsupported("hwloc cannot write " + path);
}

std::vector<unsigned> Topology::cpus(Pinning pinning) const {
    std::vector<hwloc_obj_t> order = cpus_under(hwloc_get_root_obj(get()), pinning);
    auto preference = [this](hwloc_obj_t cpu) {
        return std::pair(place_in_core(cpu), -speed_rank(get(), cpu));
    };
    ranges::stable_sort(order, {}, preference);
    return mapped(order, &hwloc_obj::os_index);
}

unsigned Topology::distance(unsigned cpu, unsigned other) const {
    hwloc_obj_t first = hwloc_get_pu_obj_by_os_index(get(), cpu);
    hwloc_obj_t second = hwloc_get_pu_obj_by_os_index(get(), other);
    return first->depth - hwloc_get_common_ancestor_obj(get(), first, second)->depth;
}

void Topology::bind(const std::vector<unsigned> &allowed, pid_t thread) const {
    const Bitmap set(hwloc_bitmap_alloc(), hwloc_bitmap_free);
    for (unsigned cpu : allowed) hwloc_bitmap_set(set.get(), cpu);
    hwloc_linux_set_tid_cpubind(get(), thread, set.get());
}

} // namespace forkwise::runner
