// Submitting a function, and waiting for its result later.
#ifndef FORKWISE_FUTURE_HPP
#define FORKWISE_FUTURE_HPP

#include <forkwise/detail/outcome.hpp>
#include <forkwise/future.h>
#include <forkwise/pool.hpp>

#include <algorithm>
#include <chrono>
#include <memory>

namespace fw {

/// The result of fw::submit. Its destructor does not wait, and the task goes on.
template <class Result>
class future {
public:
    future() = default;

    /// Waits, and then moves the result out or rethrows the task's exception; the future is then
    /// empty. Throws fw::error if the task was cancelled or discarded, or if the wait fails.
    Result get() {
        const fw_status status = fw_future_get(*this, nullptr, FW_FOREVER);
        if (status != FW_FAILED) detail::check(status);
        const future settled = std::move(*this);
        return static_cast<Result>(settled.outcome_->take());
    }

    /// False if the timeout passes before the future settles.
    bool wait_for(std::chrono::duration<double, std::nano> timeout) const {
        const double most = 0x1p62, wanted = timeout.count();
        const auto limited = static_cast<fw_duration>(wanted > 0 ? std::min(wanted, most) : 0);
        const fw_status status = fw_future_get(*this, nullptr, limited);
        if (status == FW_TIMED_OUT) return false;
        if (!fw_future_poll(*this)) detail::check(status);
        return true;
    }

    /// As fw_future_cancel. False if it is too late.
    bool cancel() const noexcept { return fw_future_cancel(*this) == FW_OK; }

    /// For the C calls, such as fw_future_any_of. Null if the future is empty.
    operator fw_future *() const noexcept { return handle_.get(); }

private:
    template <class Function>
    friend auto submit(fw_pool *pool, Function &&function, int priority);

    struct release {
        void operator()(fw_future *handle) const noexcept { fw_future_release(handle); }
    };

    using value = std::conditional_t<std::is_void_v<Result>, nothing, Result>;

    std::unique_ptr<fw_future, release> handle_;
    std::shared_ptr<detail::outcome<value>> outcome_;
};

namespace detail {

/// Owned by the future, and by itself until the cleanup.
template <class Function>
struct submission : outcome<value_t<Function>> {
    std::optional<Function> function;
    std::shared_ptr<submission> self;

    static int call(void *arg, void **) noexcept {
        auto &task = *static_cast<submission *>(arg);
        task.produce(*task.function);
        return task.has_value() ? 0 : 1;
    }

    static void clean_up(void *arg) noexcept {
        const auto task = std::move(static_cast<submission *>(arg)->self);
        task->function.reset();
    }
};

} // namespace detail

/// Queues a copy of the function, as fw_submit does, and returns an fw::future. To the C calls and
/// the pool's on_error, an exception is a failure with the code 1.
template <class Function>
auto submit(fw_pool *pool, Function &&function, int priority) {
    using stored = std::decay_t<Function>;
    using submission = detail::submission<stored>;
    auto task = std::make_shared<submission>();
    task->function.emplace(std::forward<Function>(function));
    task->self = task;
    const fw_action action = {submission::call, task.get(), submission::clean_up, priority};
    fw_future *handle = nullptr;
    const fw_status status = fw_submit(pool, &handle, &action);
    if (status != FW_OK) submission::clean_up(task.get());
    detail::check(status);
    future<std::decay_t<std::invoke_result_t<stored &>>> result;
    result.handle_.reset(handle);
    result.outcome_ = std::move(task);
    return result;
}

template <class Function>
auto submit(fw_pool *pool, Function &&function) {
    return fw::submit(pool, std::forward<Function>(function), 0);
}

template <class Function>
auto submit(Function &&function) {
    return fw::submit(current_pool(), std::forward<Function>(function));
}

} // namespace fw

#endif
