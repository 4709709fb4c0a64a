// Stands in for the runtime's system calls.
#include "machine/threads.hpp"
#include "seam/seam.h"

extern "C" {
#include "base/inheritance.h"
#include "base/stack.h"
#include "base/system.h"
#include "base/thread.h"
}

using namespace sim;

namespace {

// The clock's reading when the machine starts. The runtime takes 0 for a deadline long past.
constexpr fw_instant epoch = FW_SECOND;

fw_instant read_clock(double cost) {
    spend(from_ns(cost));
    return epoch + self->now / nanosecond;
}

} // namespace

extern "C" {

int64_t fw_now(void) {
    return read_clock(costs.clock);
}

uint64_t model_counter(void) {
    return uint64_t(read_clock(costs.counter));
}

fw_instant fw_deadline(fw_duration timeout) {
    if (timeout <= 0) return 0;
    return timeout >= never / nanosecond ? FW_FOREVER : fw_now() + timeout;
}

bool fw_deadline_passed(fw_instant deadline) {
    return deadline != FW_FOREVER && (deadline <= 0 || fw_now() >= deadline);
}

void fw_futex_wait(uint32_t *word, uint32_t expected, fw_instant deadline) {
    wait_on(word, expected,
            deadline >= never / nanosecond ? never : (deadline - epoch) * nanosecond);
}

void fw_futex_wake(uint32_t *word) {
    wake_one(word);
}

bool fw_heavy_barrier_register(void) {
    return true;
}

bool fw_heavy_barrier(void) {
    interrupt_others();
    return true;
}

void fw_yield(void) {
    yield();
}

void fw_pause(unsigned count) {
    spend(pausing, with_jitter(from_ns(count * costs.pause)));
}

int fw_cpus_usable(const fw_cpus *) {
    return core_count();
}

int fw_current_cpu(void) {
    return self->core;
}

void fw_inheritance_capture(fw_inheritance *inheritance, bool) {
    *inheritance = {};
    inheritance->float_mode = fw_float_mode_get();
}

void fw_inheritance_apply(const fw_inheritance *, bool) {}

fw_stack fw_stack_space(void) {
    return {self->stack_size,
            size_t(static_cast<char *>(__builtin_frame_address(0)) - self->stack)};
}

fw_status fw_thread_start(fw_thread *thread, size_t stack_size, void *(*routine)(void *),
                          void *arg) {
    int index = start_thread(stack_size, routine, arg);
    *thread = fw_thread(index);
    return index < 0 ? FW_NO_THREAD : FW_OK;
}

void fw_thread_join(fw_thread thread) {
    join_thread(int(thread));
}

fw_thread fw_thread_self(void) {
    return fw_thread(self->index);
}

void fw_thread_on_fork(void (*)(void)) {}

void fw_thread_name(const char *, const char *) {}
}
