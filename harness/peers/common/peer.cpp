#include "common/peer.hpp"

#include "cell/parameters.hpp"

#include <fmt/format.h>
#include <pthread.h>

#include <algorithm>
#include <atomic>
#include <thread>

namespace forkwise::cell {
namespace {

void refuse_parameters(const Trial &trial, std::initializer_list<std::string_view> names) {
    for (const fw_parameter &each : common_parameters())
        if (std::count(names.begin(), names.end(), each.name) != 0 &&
            trial.text(each.name) != default_text(each))
            throw unsupported(fmt::format("{} has nothing like {}={}", trial.request.scheduler,
                                          each.name, trial.text(each.name)));
}

} // namespace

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
    refuse_parameters(trial, {"queue", "capacity", "policy", "waiting"});
    refuse_policies(trial);
}

void refuse_policies(const Trial &trial) {
    refuse_parameters(trial, {"victims", "steal_batch", "spin_us", "wake_fanout", "join_helps"});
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
