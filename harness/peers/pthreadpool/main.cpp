#include "common/peer.hpp"

#include <forkwise/stand_in/pthreadpool.h>
#include <pthreadpool.h>

#include <latch>
#include <utility>

namespace forkwise::runner {
namespace {

pthreadpool_t pool = nullptr;
size_t usual_pieces = 1;
/// A loop inside another would wait for the pool for ever.
thread_local bool is_in_loop = false;

struct Loop {
    size_t begin;
    fw_range_function *body;
    void *context;
};

void run_tile(void *argument, size_t offset, size_t length) {
    const Loop &loop = *static_cast<const Loop *>(argument);
    is_in_loop = true;
    loop.body(loop.context, loop.begin + offset, loop.begin + offset + length);
    is_in_loop = false;
}

/// Each thread starts on the item of its own number, and holds it until all have theirs.
void seat_threads(unsigned threads, Placement &placement) {
    struct Seating {
        Placement &placement;
        std::latch all;
    } seating = {placement, std::latch(threads)};
    const auto take_seat = [](void *argument, size_t seat) {
        static_cast<Seating *>(argument)->placement.take_seat(unsigned(seat));
        static_cast<Seating *>(argument)->all.arrive_and_wait();
    };
    pthreadpool_parallelize_1d(pool, take_seat, &seating, threads, 0);
}

class Pthreadpool : public Runtime {
public:
    std::string version() const override { return "pthreadpool"; }
    Strings schedulers() const override { return {"pthreadpool", "pthreadpool-dynamic"}; }
    Builds builds() const override {
        return {{"module", {"-include", "forkwise/stand_in/pthreadpool.h"}}};
    }

    void host(Trial &trial, Placement &placement, const std::function<void()> &body) override {
        refuse_executor_parameters(trial);
        choose_schedule(trial);
        usual_pieces = trial.threads * (peer_schedule() == PEER_DYNAMIC ? PEER_PIECES_A_THREAD : 1);
        pool = pthreadpool_create(trial.threads);
        if (pool == nullptr) throw unsupported("pthreadpool could not start its threads");
        seat_threads(trial.threads, placement);
        body();
        pthreadpool_destroy(std::exchange(pool, nullptr));
    }
};

} // namespace
} // namespace forkwise::runner

fw_status peer_for(fw_pool *, size_t begin, size_t end, size_t grain, fw_range_function *body,
                   void *context) {
    using namespace forkwise::runner;
    if (end <= begin) return end < begin ? FW_BAD_RANGE : FW_OK;
    if (is_in_loop) return peer_plain_for(begin, end, grain, body, context);
    Loop loop = {begin, body, context};
    if (grain == FW_AUTO_GRAIN) grain = peer_grain(begin, end, usual_pieces);
    pthreadpool_parallelize_1d_tile_1d(pool, run_tile, &loop, end - begin, grain, 0);
    return FW_OK;
}

int main(int argc, char **argv) {
    forkwise::runner::Pthreadpool runtime;
    return serve_peer(argc, argv, runtime);
}
