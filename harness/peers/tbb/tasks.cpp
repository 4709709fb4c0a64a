// Everything of oneTBB's that is timed.
#include "support/summing.h"
#include "tbb/idioms.hpp"

#include <forkwise/stand_in/executing_hooks.h>
#include <forkwise/stand_in/schedule.h>
#include <forkwise/stand_in/tbb_hooks.h>
#include <oneapi/tbb/blocked_range.h>
#include <oneapi/tbb/parallel_for.h>
#include <oneapi/tbb/parallel_invoke.h>
#include <oneapi/tbb/parallel_reduce.h>

#include <algorithm>
#include <atomic>
#include <cstring>

namespace inner = tbb::detail::d1;
using forkwise::runner::current_arena;
using forkwise::runner::current_context;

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

using Range = tbb::blocked_range<size_t>;

/// It remembers which thread had which range, and serves one loop at a time.
tbb::affinity_partitioner affinity;
std::atomic_flag is_affinity_in_use;

class Reduction {
public:
    Reduction(const fw_reducer &reducer, void *context, const void *identity)
        : reducer_(reducer), context_(context), identity_(identity),
          total_(reducer.size <= sizeof room_ ? room_ : operator new(reducer.size, alignment())) {
        std::memcpy(total_, identity, reducer.size);
    }
    Reduction(const Reduction &other, tbb::split)
        : Reduction(other.reducer_, other.context_, other.identity_) {}
    Reduction(const Reduction &) = delete;
    ~Reduction() {
        if (total_ != room_) operator delete(total_, alignment());
    }

    void operator()(const Range &range) {
        reducer_.fold(context_, range.begin(), range.end(), total_);
    }
    void join(const Reduction &right) { reducer_.combine(context_, total_, right.total_); }
    const void *total() const { return total_; }

private:
    /// A type's alignment divides its size.
    std::align_val_t alignment() const {
        return std::align_val_t(std::clamp(reducer_.size & -reducer_.size, 64uz, 4096uz));
    }

    const fw_reducer &reducer_;
    void *context_;
    const void *identity_;
    void *total_;
    /// Small, since oneTBB keeps a Reduction in each node, and only pools nodes of up to 256 bytes.
    alignas(64) unsigned char room_[64];
};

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

fw_status tbb_for(fw_pool *, size_t begin, size_t end, size_t grain, fw_range_function *body,
                  void *context) {
    if (end < begin) return FW_BAD_RANGE;
    auto call = [=](const Range &range) { body(context, range.begin(), range.end()); };
    if (grain != FW_AUTO_GRAIN) {
        tbb::parallel_for(Range(begin, end, grain), call, tbb::simple_partitioner());
    } else if (peer_schedule() == PEER_STATIC) {
        tbb::parallel_for(Range(begin, end), call, tbb::static_partitioner());
    } else if (peer_schedule() == PEER_AFFINITY && !is_affinity_in_use.test() &&
               !is_affinity_in_use.test_and_set()) {
        tbb::parallel_for(Range(begin, end), call, affinity);
        is_affinity_in_use.clear(std::memory_order_release); // Pairs with test_and_set.
    } else {
        tbb::parallel_for(Range(begin, end), call);
    }
    return FW_OK;
}

fw_status tbb_reduce(fw_pool *, size_t begin, size_t end, size_t grain, const fw_reducer *reducer,
                     void *context, void *result) {
    if (end < begin) return FW_BAD_RANGE;
    if (reducer->size == 0) return FW_BAD_ACCUMULATOR;
    Reduction reduction(*reducer, context, result);
    if (grain == FW_AUTO_GRAIN)
        tbb::parallel_reduce(Range(begin, end), reduction);
    else
        tbb::parallel_deterministic_reduce(Range(begin, end, grain), reduction);
    std::memcpy(result, reduction.total(), reducer->size);
    return FW_OK;
}

int tbb_worker_index() {
    return std::max(tbb::this_task_arena::current_thread_index(), -1);
}

int tbb_worker_count() {
    return current_arena != nullptr ? current_arena->max_concurrency() : 0;
}

void peer_execute(fw_function *function, void *argument) {
    current_arena->enqueue([=] { function(argument); });
}

fw_status forkwise::runner::fib_by_invoke(fw_trial *trial) {
    trial->answer = fib(int(trial->size), int(trial->threshold));
    return FW_OK;
}

fw_status forkwise::runner::sum_by_invoke(fw_trial *trial) {
    trial->answer = sum(static_cast<const uint32_t *>(trial->state), trial->size, trial->threshold);
    return FW_OK;
}
