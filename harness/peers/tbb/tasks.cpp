// Everything of oneTBB's that is timed.
#include "tbb/tasks.h"

#include "common/executing.h"
#include "support/summing.h"
#include "tbb/idioms.hpp"

#include <oneapi/tbb/blocked_range.h>
#include <oneapi/tbb/parallel_invoke.h>
#include <oneapi/tbb/parallel_reduce.h>

namespace inner = tbb::detail::d1;
using forkwise::cell::current_arena;
using forkwise::cell::current_context;

namespace {

class Task final : public inner::task {
public:
    Task(fw_function *function, inner::wait_context &counter)
        : function_(function), counter_(counter) {}

    inner::task *execute(inner::execution_data &data) override {
        function_(this);
        return cancel(data);
    }
    inner::task *cancel(inner::execution_data &) override {
        counter_.release();
        return nullptr;
    }

private:
    fw_function *function_;
    inner::wait_context &counter_;
};

static_assert(sizeof(Task) <= sizeof(tbb_task_room));
static_assert(alignof(Task) <= alignof(tbb_task_room));
static_assert(sizeof(inner::wait_context) <= sizeof(tbb_scope));

inner::wait_context &counter_of(tbb_scope *scope) {
    return *std::launder(reinterpret_cast<inner::wait_context *>(scope));
}

uint64_t plain_fib(int n) {
    return n < 2 ? n : plain_fib(n - 1) + plain_fib(n - 2);
}

uint64_t fib(int n, int cutoff) {
    if (n <= cutoff) return n < 2 ? n : plain_fib(n);
    uint64_t left = 0, right = 0;
    tbb::parallel_invoke([&] { left = fib(n - 1, cutoff); }, [&] { right = fib(n - 2, cutoff); });
    return left + right;
}

uint64_t sum(const uint32_t *values, size_t count, size_t threshold) {
    if (count <= threshold) return add_values(values, count);
    size_t half = count / 2;
    uint64_t lower = 0, upper = 0;
    tbb::parallel_invoke([&] { upper = sum(values + half, count - half, threshold); },
                         [&] { lower = sum(values, half, threshold); });
    return lower + upper;
}

} // namespace

void tbb_fork(tbb_scope *scope, bool first, tbb_task_room *task, fw_function *function) {
    if (first)
        new (scope) inner::wait_context(1);
    else
        counter_of(scope).reserve();
    inner::spawn(*new (task) Task(function, counter_of(scope)), *current_context);
}

void tbb_wait(tbb_scope *scope) {
    inner::wait(counter_of(scope), *current_context);
}

fw_status tbb_reduce(size_t begin, size_t end, const fw_reducer *reducer, void *context,
                     void *result) {
    auto *total = static_cast<uint64_t *>(result);
    if (reducer->size != sizeof *total) return FW_BAD_ACCUMULATOR;
    *total = tbb::parallel_reduce(
        tbb::blocked_range<size_t>(begin, end), *total,
        [=](const tbb::blocked_range<size_t> &range, uint64_t partial) {
            reducer->fold(context, range.begin(), range.end(), &partial);
            return partial;
        },
        [=](uint64_t left, uint64_t right) {
            reducer->combine(context, &left, &right);
            return left;
        });
    return FW_OK;
}

void peer_execute(fw_function *function, void *argument) {
    current_arena->enqueue([=] { function(argument); });
}

fw_status forkwise::cell::fib_by_invoke(fw_trial *trial) {
    trial->answer = fib(static_cast<int>(trial->size), static_cast<int>(trial->threshold));
    return FW_OK;
}

fw_status forkwise::cell::sum_by_invoke(fw_trial *trial) {
    trial->answer = sum(static_cast<const uint32_t *>(trial->state), trial->size, trial->threshold);
    return FW_OK;
}
