#include "runner/placement.hpp"

#include "runner/request.hpp"
#include "support/text.hpp"

#include <hwloc.h>
#include <unistd.h>

#include <format>

namespace forkwise::runner {
namespace {

/// "0-3,8"
std::string as_list(const std::set<unsigned> &cpus) {
    hwloc_bitmap_t set = hwloc_bitmap_alloc();
    for (unsigned cpu : cpus) hwloc_bitmap_set(set, cpu);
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
    throw unsupported(std::format("pin cannot be '{}'; choose from: compact, spread, none", word));
}

Placement::Placement(Topology topology, Pinning pinning, unsigned threads, unsigned usable_cpus)
    : topology_(std::move(topology)), cpus_(topology_.cpus(pinning)), seen_(threads, "-") {
    bool fits = threads <= usable_cpus && threads <= cpus_.size();
    pinned_seats_ = pinning != Pinning::none && fits ? threads : 0;
}

std::vector<unsigned> Placement::cpus_of_seat(unsigned seat) const {
    if (seat >= pinned_seats_) return cpus_;
    return shared_ ? cpus_inside() : std::vector{cpus_[seat]};
}

std::vector<unsigned> Placement::cpus_inside() const {
    if (pinned_seats_ == 0) return cpus_;
    return {cpus_.begin(), cpus_.begin() + pinned_seats_};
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

void Placement::seat_thread(pid_t thread, unsigned seat) {
    seats_[thread] = seat;
    topology_.bind(cpus_of_seat(seat), thread);
    const std::set<unsigned> affinity = affinity_of(thread);
    if (seat < seen_.size() && !affinity.empty()) seen_[seat] = as_list(affinity);
}

void Placement::take_seat(unsigned seat) {
    std::lock_guard lock(mutex_);
    seat_thread(gettid(), seat);
}

void Placement::stay_outside() const {
    topology_.bind(cpus_outside());
}

void Placement::share_seats(bool shared) {
    std::lock_guard lock(mutex_);
    if (pinned_seats_ == 0) return;
    shared_ = shared;
    const std::set<unsigned> inside(std::from_range, cpus_inside());
    for (const auto &[id, thread] : all_threads()) {
        const bool inherited_a_pin =
            thread.cpus.size() == 1 && inside.contains(*thread.cpus.begin());
        if (seats_.contains(id))
            seat_thread(id, seats_[id]);
        else if (shared && inherited_a_pin)
            topology_.bind(cpus_inside(), id);
    }
}

bool Placement::has_strangers(const Activity &activity) const {
    std::lock_guard lock(mutex_);
    auto is_stranger = [&](const auto &thread) {
        return thread.first != gettid() && !seats_.contains(thread.first) &&
               thread.second.ran_ns > 0;
    };
    return activity.departed_ns > 0 || ranges::any_of(activity.threads, is_stranger);
}

void Placement::verify() const {
    std::lock_guard lock(mutex_);
    for (const auto &[id, thread] : all_threads()) {
        const auto seat = seats_.find(id);
        if (seat == seats_.end() || seat->second >= pinned_seats_) continue;
        if (const std::set<unsigned> asked(std::from_range, cpus_of_seat(seat->second));
            thread.cpus != asked)
            throw Failure("misplaced",
                          std::format("worker {} was put on CPU {}, but is on {}; if the code or "
                                      "the system places threads itself, use --pin none",
                                      seat->second, as_list(asked), as_list(thread.cpus)));
    }
}

std::string Placement::read_back() const {
    std::lock_guard lock(mutex_);
    return join(seen_, ";");
}

} // namespace forkwise::runner
