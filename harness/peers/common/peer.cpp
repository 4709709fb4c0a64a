#include "common/peer.hpp"

#include "runner/parameters.hpp"

#include <pthread.h>

#include <atomic>
#include <format>
#include <thread>

namespace forkwise::runner {
namespace {

peer_schedule_kind schedule = PEER_USUAL;

[[noreturn]] void refuse(const Trial &trial, const char *name) {
    throw unsupported(
        std::format("{} has nothing like {}={}", trial.request.scheduler, name, trial.text(name)));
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
    const Strings names = {"queue", "capacity", "policy", "waiting"};
    for (const fw_parameter &each : common_parameters())
        if (ranges::contains(names, each.name) && trial.text(each.name) != default_text(each))
            refuse(trial, each.name);
    refuse_policies(trial);
}

void refuse_policies(const Trial &trial) {
    for (const fw_parameter &each : common_parameters())
        if (is_policy(each) && trial.is_given(each.name)) refuse(trial, each.name);
}

void choose_schedule(const Trial &trial) {
    const std::map<std::string, peer_schedule_kind> by_suffix = {{"static", PEER_STATIC},
                                                                 {"dynamic", PEER_DYNAMIC},
                                                                 {"guided", PEER_GUIDED},
                                                                 {"affinity", PEER_AFFINITY}};
    schedule = value_or(by_suffix, split(trial.request.scheduler, '-').back(), PEER_USUAL);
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

} // namespace forkwise::runner

peer_schedule_kind peer_schedule() {
    return forkwise::runner::schedule;
}
