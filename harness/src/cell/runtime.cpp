#include "cell/runtime.hpp"

namespace forkwise::cell {

std::string with_threads(Runtime &runtime, Trial &trial, const std::function<void()> &body) {
    Placement placement(Topology::of_this_process(), parse_pinning(trial.request.pin),
                        trial.threads, fw_usable_cpus());
    std::exception_ptr failure; // carried by hand: it cannot unwind through another runtime
    runtime.host(trial, placement, [&] {
        try {
            if (trial.workload.style == FW_FORK_JOIN)
                placement.take_seat(0);
            else
                placement.stay_outside();
            body();
        } catch (...) {
            failure = std::current_exception();
        }
    });
    if (failure) std::rethrow_exception(failure);
    return placement.read_back();
}

} // namespace forkwise::cell
