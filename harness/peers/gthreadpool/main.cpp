#include "common/peer.hpp"

#include <forkwise/stand_in/executing_hooks.h>
#include <glib.h>

#include <atomic>
#include <format>

namespace forkwise::runner {
namespace {

GThreadPool *pool = nullptr;

/// A GThreadPool runs one function for all its items, and so does each built-in workload. Keeping
/// the function here spares an allocation per task, as it would in a program written for GLib.
std::atomic<fw_function *> task_function{nullptr};

/// An item may not be NULL, so it is the complement of the argument.
void *complement(void *pointer) {
    // NOLINTNEXTLINE(performance-no-int-to-ptr): it is restored before it is used
    return reinterpret_cast<void *>(~reinterpret_cast<uintptr_t>(pointer));
}

void run_item(void *item, void *) {
    task_function.load(std::memory_order_relaxed)(complement(item));
}

void run_closure(void *closure) {
    std::unique_ptr<std::function<void()>> owned(static_cast<std::function<void()> *>(closure));
    (*owned)();
}

/// A user's workload may have many functions.
struct Item {
    fw_function *function;
    void *argument;
};
bool items_have_functions = false;

void run_own_function(void *item, void *) {
    const std::unique_ptr<Item> owned(static_cast<Item *>(item));
    owned->function(owned->argument);
}

class GThreads : public Runtime {
public:
    std::string version() const override {
        return std::format("GLib {}.{}.{}", glib_major_version, glib_minor_version,
                           glib_micro_version);
    }
    Strings schedulers() const override { return {"gthreadpool"}; }
    Builds builds() const override {
        return {{"module", {"-include", "forkwise/stand_in/executing.h"}}};
    }

    void host(Trial &trial, Placement &placement, const std::function<void()> &body) override {
        refuse_executor_parameters(trial);
        items_have_functions = trial.request.is_users_code;
        pool = g_thread_pool_new(items_have_functions ? run_own_function : run_item, nullptr,
                                 int(trial.threads), TRUE, nullptr);
        on_every_thread(
            trial.threads,
            [](const auto &task) { peer_execute(run_closure, new std::function(task)); },
            [&](unsigned seat) { placement.take_seat(seat); });
        body();
        g_thread_pool_free(pool, FALSE, TRUE);
    }
};

} // namespace
} // namespace forkwise::runner

void peer_execute(fw_function *function, void *argument) {
    using namespace forkwise::runner;
    if (items_have_functions)
        return (void)g_thread_pool_push(pool, new Item{function, argument}, nullptr);
    if (task_function.load(std::memory_order_relaxed) != function) task_function = function;
    g_thread_pool_push(pool, complement(argument), nullptr);
}

int main(int argc, char **argv) {
    forkwise::runner::GThreads runtime;
    return serve_peer(argc, argv, runtime);
}
