#include "cell/placement.hpp"

#include "cell/request.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <hwloc.h>
#include <hwloc/glibc-sched.h>

namespace forkwise::cell {
namespace {

/// Asks the kernel itself: hwloc reports success for bindings that it only pretends to make.
std::string affinity_of_this_thread(hwloc_topology_t topology) {
    std::vector<cpu_set_t> mask(16); // 16,384 CPUs, more than Linux allows
    size_t bytes = mask.size() * sizeof(cpu_set_t);
    if (sched_getaffinity(0, bytes, mask.data()) != 0) return "?";
    hwloc_bitmap_t set = hwloc_bitmap_alloc();
    hwloc_cpuset_from_glibc_sched_affinity(topology, set, mask.data(), bytes);
    std::string text(hwloc_bitmap_list_snprintf(nullptr, 0, set), ' ');
    hwloc_bitmap_list_snprintf(text.data(), text.size() + 1, set);
    hwloc_bitmap_free(set);
    return text;
}

} // namespace

Pinning parse_pinning(const std::string &word) {
    if (word == "compact") return Pinning::compact;
    if (word == "spread") return Pinning::spread;
    if (word == "none") return Pinning::none;
    throw unsupported(fmt::format("pin cannot be '{}'; choose from: compact, spread, none", word));
}

Placement::Placement(Topology topology, Pinning pinning, unsigned threads, unsigned usable_cpus)
    : topology_(std::move(topology)), cpus_(topology_.cpus(pinning)), seen_(threads, "-") {
    bool fits = threads <= usable_cpus && threads <= cpus_.size();
    pinned_seats_ = pinning != Pinning::none && fits ? threads : 0;
}

std::vector<unsigned> Placement::cpus_of_seat(unsigned seat) const {
    return seat < pinned_seats_ ? std::vector{cpus_[seat]} : cpus_;
}

std::vector<unsigned> Placement::cpus_outside() const {
    if (pinned_seats_ == cpus_.size()) return cpus_;
    return {cpus_.begin() + pinned_seats_, cpus_.end()};
}

std::vector<unsigned> Placement::distances() const {
    std::vector<unsigned> matrix;
    for (unsigned from = 0; from < pinned_seats_; from++)
        for (unsigned to = 0; to < pinned_seats_; to++)
            matrix.push_back(topology_.distance(cpus_[from], cpus_[to]));
    return matrix;
}

void Placement::take_seat(unsigned seat) {
    topology_.bind_this_thread(cpus_of_seat(seat));
    std::string affinity = affinity_of_this_thread(topology_.get());
    std::lock_guard lock(mutex_);
    if (seat < seen_.size()) seen_[seat] = affinity;
}

void Placement::stay_outside() const {
    topology_.bind_this_thread(cpus_outside());
}

std::string Placement::read_back() const {
    std::lock_guard lock(mutex_);
    return fmt::format("{}", fmt::join(seen_, ";"));
}

} // namespace forkwise::cell
