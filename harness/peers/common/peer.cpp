#include "common/peer.hpp"

#include <fmt/format.h>
#include <pthread.h>

#include <atomic>
#include <thread>

namespace forkwise::cell {

int serve_peer(int argc, char **argv, Runtime &runtime) {
    pthread_attr_t defaults;
    pthread_attr_init(&defaults);
    pthread_attr_setstacksize(&defaults, peer_stack_bytes);
    pthread_setattr_default_np(&defaults);
    pthread_attr_destroy(&defaults);
    int status = 0;
    std::thread([&] { status = serve(argc, argv, runtime); }).join();
    return status;
}

void refuse_executor_parameters(const Trial &trial) {
    for (const char *name : {"queue", "capacity", "policy", "waiting"})
        if (trial.number(name) != 0)
            throw unsupported(fmt::format("{} has nothing like {}={}", trial.request.scheduler,
                                          name, trial.text(name)));
}

void on_every_thread(unsigned threads, const std::function<void(std::function<void()>)> &submit,
                     const std::function<void(unsigned)> &act) {
    auto nap = [] { std::this_thread::sleep_for(std::chrono::microseconds(100)); };
    std::atomic<unsigned> arrived{0}, left{0};
    for (unsigned i = 0; i < threads; i++)
        submit([&, threads, nap] {
            act(arrived++);
            while (arrived < threads) nap();
            left++;
        });
    while (left < threads) nap();
}

} // namespace forkwise::cell
