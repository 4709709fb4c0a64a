// Built once for each OpenMP library; PEER_NAME and PEER_VERSION say which.
#include "common/peer.hpp"

#include <omp.h>

#include <cstdlib>

namespace forkwise::runner {
namespace {

class OpenMp : public Runtime {
public:
    std::string version() const override { return PEER_VERSION; }
    Strings schedulers() const override {
        return {PEER_NAME, PEER_NAME "-dynamic", PEER_NAME "-guided"};
    }

    // Both libraries have gcc's entry points, and those of the one in this executable are found
    // first.
    Builds builds() const override {
        const char *mark =
            std::string(PEER_NAME) == "libgomp" ? "-DFW_ON_LIBGOMP" : "-DFW_ON_LIBOMP";
        return {{"module", {"-fopenmp", mark, "-include", "forkwise/stand_in/openmp.h"}}};
    }

    // The library keeps its team between parallel regions, so the threads stay where they are put.
    void host(Trial &trial, Placement &placement, const std::function<void()> &body) override {
        refuse_executor_parameters(trial);
        choose_schedule(trial);
        omp_set_dynamic(0);
        omp_set_num_threads(int(trial.threads));
        unsigned team = 0;
#pragma omp parallel reduction(+ : team)
        {
            placement.take_seat(omp_get_thread_num());
            team++;
        }
        if (team != trial.threads) throw unsupported("OpenMP started fewer threads than asked for");
        body();
    }
};

} // namespace
} // namespace forkwise::runner

int main(int argc, char **argv) {
    // libomp reads this at its first call; libgomp takes the threads' default.
    setenv("OMP_STACKSIZE", (std::to_string(forkwise::runner::peer_stack_bytes) + "B").c_str(), 1);
    forkwise::runner::OpenMp runtime;
    return serve_peer(argc, argv, runtime);
}
