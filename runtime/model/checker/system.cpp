// Stands in for the files of base/ that call the system: a simulated clock, futexes, the heavy
// barrier, and threads that are Relacy's fibers.
#include "checker/execution.hpp"
#include "seam/implement.hpp"

extern "C" {
#include "base/stack.h"
#include "base/system.h"
}

#include <forkwise/status.h>

namespace model {

model_site heavy_barrier_site __attribute__((section("model_sites"), aligned(8))) = {
    "src/base/system.c", "fw_heavy_barrier", "",   0, MODEL_HEAVY_BARRIER,
    MODEL_SEQ_CST,       MODEL_SEQ_CST,      false};

namespace {

struct Thread {
    const void *sleeps_on;
    rl::win_waitable_object *handle;
    std::array<std::pair<const ThreadLocal *, void *>, 16> locals;
};

struct Start {
    void *(*routine)(void *);
    void *arg;
    rl::win_waitable_object *handle;
};

std::array<Thread, most_threads> threads;
std::array<Start, most_threads - 1> starts;
size_t start_count, end_count;
fw_instant now;

void *run_thread(void *its_start) {
    Start &start = *static_cast<Start *>(its_start);
    threads[rl::thread_index()].handle = start.handle;
    start.routine(start.arg);
    end_thread();
    return nullptr;
}

} // namespace

void begin_system() {
    threads.fill({});
    start_count = end_count = 0;
    now = FW_SECOND;
}

void end_thread() {
    end_count++;
    for (auto [variable, storage] : threads[rl::thread_index()].locals) release(storage, nullptr);
}

} // namespace model

using namespace model;

// After Relacy's yield a thread reads nothing stale that it has read before, which would hide a
// sleeper's missed look. Random executions end without that help.
static void give_way() {
    if (execution.is_exhaustive)
        rl::yield(1, RL_INFO);
    else
        rl::ctx().sched();
}

// A spin lasts anything from one round to a dozen.
static void wait_a_little() {
    constexpr std::array microseconds = {60, 20, 3, 3, 1};
    now += microseconds[execution.is_exhaustive ? 0 : model_choose(microseconds.size())] *
           FW_MICROSECOND;
    give_way();
}

extern "C" {

int64_t fw_now(void) {
    return now += 10;
}

fw_instant fw_deadline(fw_duration timeout) {
    return timeout <= 0 ? 0 : timeout > FW_FOREVER - now ? FW_FOREVER : now + timeout;
}

bool fw_deadline_passed(fw_instant deadline) {
    return now >= deadline;
}

void fw_yield(void) {
    wait_a_little();
}

void fw_pause(unsigned) {
    wait_a_little();
}

// Sleeping and waking order no memory here, which is less than the kernel gives.
void fw_futex_wait(uint32_t *word, uint32_t expected, fw_instant deadline) {
    offer_switch();
    bool is_spurious = !execution.is_exhaustive && model_choose(16) == 0;
    if (*word != expected || is_spurious) return give_way();
    Thread &self = threads[rl::thread_index()];
    self.sleeps_on = word;
    if (rl::ctx().park_current_thread(deadline != FW_FOREVER, false, false, RL_INFO) ==
        rl::unpark_reason_timeout)
        now = std::max(now, deadline);
    self.sleeps_on = nullptr;
}

void fw_futex_wake(uint32_t *word) {
    offer_switch();
    std::array<unsigned, most_threads> sleepers;
    unsigned count = 0;
    for (unsigned index = 0; index < most_threads; index++)
        if (threads[index].sleeps_on == word) sleepers[count++] = index;
    if (count == 0) return;
    unsigned chosen = sleepers[model_choose(count)];
    threads[chosen].sleeps_on = nullptr;
    rl::ctx().unpark_thread(chosen, false, RL_INFO);
}

void model_await_others_asleep(void) {
    auto is_asleep = [](const Thread &thread) { return thread.sleeps_on != nullptr; };
    while (size_t(std::count_if(threads.begin(), threads.end(), is_asleep)) + end_count <
           start_count)
        rl::ctx().sched();
}

int fw_cpus_usable(const void *) {
    return 1;
}

int fw_current_cpu(void) {
    return 0;
}

void fw_inheritance_capture(void *, bool) {}

void fw_inheritance_apply(const void *, bool) {}

// Now and then too little is left for any helping but the last resort.
fw_stack fw_stack_space(void) {
    constexpr size_t size = 64 << 20;
    return {size, model_choose(8) == 0 ? size / 2 : size};
}

bool fw_heavy_barrier_register(void) {
    return true;
}

bool fw_heavy_barrier(void) {
    model_fence(&heavy_barrier_site);
    return true;
}

// base/thread.h is not included, since Relacy redefines the names in <pthread.h>. A thread is the
// address of its handle.
fw_status fw_thread_start(uintptr_t *thread, size_t, void *(*routine)(void *), void *arg) {
    if (start_count + 1 == size_t(rl::ctx().get_thread_count())) return FW_NO_THREAD;
    Start &start = starts[start_count++] = {routine, arg, nullptr};
    start.handle = rl::ctx().create_thread(run_thread, &start);
    *thread = reinterpret_cast<uintptr_t>(start.handle);
    return FW_OK;
}

void fw_thread_join(uintptr_t thread) {
    reinterpret_cast<rl::win_waitable_object *>(thread)->wait(false, false, RL_INFO);
}

uintptr_t fw_thread_self(void) {
    return reinterpret_cast<uintptr_t>(threads[rl::thread_index()].handle);
}

void fw_thread_on_fork(void (*)(void)) {}

void fw_thread_name(const char *, const char *) {}

// Fibers share the real thread-local storage, so the checked code is compiled to ask for its own.
void *model_thread_local(const ThreadLocal *wanted) {
    auto &locals = threads[rl::thread_index()].locals;
    auto local = std::find_if(locals.begin(), locals.end(),
                              [&](auto &entry) { return !entry.first || entry.first == wanted; });
    RL_ASSERT(local != locals.end());
    if (local->first) return local->second;
    *local = {wanted, allocate(wanted->size)};
    if (wanted->initial_value) memcpy(local->second, wanted->initial_value, wanted->size);
    return local->second;
}
}
