#include "runner/runtime.hpp"

#include "runner/timing.hpp"

namespace forkwise::runner {
namespace {

/// The CPUs of the process, from before any of its threads was bound.
struct Given {
    Topology topology;
    unsigned usable_cpus;
};
std::optional<Given> given;

Placement placement_for(unsigned threads, const std::string &pin) {
    return {given->topology, parse_pinning(pin), threads, given->usable_cpus};
}

} // namespace

void note_given_cpus(const Topology &topology) {
    given = {topology, unsigned(fw_usable_cpus())};
}

void confine_to_workers_cpus(unsigned threads, const std::string &pin) {
    given->topology.bind(placement_for(threads, pin).cpus_inside());
}

std::string with_threads(Runtime &runtime, Trial &trial,
                         const std::function<void(Placement &)> &body) {
    Placement placement = placement_for(trial.threads, trial.request.pin);
    given->topology.bind(given->topology.cpus(Pinning::compact));
    std::exception_ptr failure; // carried by hand: it cannot unwind through another runtime
    runtime.host(trial, placement, [&] {
        try {
            if (trial.workload.style == FW_FORK_JOIN)
                placement.take_seat(0);
            else
                placement.stay_outside();
            body(placement);
            placement.verify();
        } catch (...) {
            failure = std::current_exception();
        }
    });
    if (failure) std::rethrow_exception(failure);
    return placement.read_back();
}

double first_run(Trial &trial, Placement &placement) {
    if (!trial.request.is_users_code) return double(run_once(trial).length());
    placement.share_seats(true);
    const ActivityWatch watch;
    const Interval when = run_once(trial);
    placement.share_seats(placement.has_strangers(watch.so_far()));
    return double(when.length());
}

} // namespace forkwise::runner
