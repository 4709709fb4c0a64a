// Fork/join of any number of functions.
#ifndef FORKWISE_SCOPE_HPP
#define FORKWISE_SCOPE_HPP

#include <forkwise/detail/outcome.hpp>
#include <forkwise/detail/run.hpp>
#include <forkwise/pool.hpp>

namespace fw {

/// What fw::scope gives to its body.
class spawner {
public:
    spawner(const spawner &) = delete;
    spawner &operator=(const spawner &) = delete;

    /// Forks a copy of the function, and drops its result. It allocates nothing. From the scope's
    /// body or one of its tasks that is a fork; from anywhere else, such as a loop, it may be a
    /// call.
    template <class Function>
    void spawn(Function &&function) {
        using task = spawned<std::decay_t<Function>>;
        static_assert(sizeof(task) <= FW_MAX_TASK_BYTES && alignof(task) <= FW_TASK_ALIGNMENT,
                      "a spawned function must fit 104 bytes, aligned to at most 16: put its body "
                      "in a lambda outside the scope, and capture that by reference");
        fw_record *record = next_record();
        if (!record) {
            std::decay_t<Function> copy = std::forward<Function>(function);
            return tasks_.attempt(copy);
        }
        new (record->payload) task{std::forward<Function>(function), this};
        if (!fw_publish(record, task::run)) fw_this_position.top = current()->top = record + 1;
    }

    /// Stops the scope as an exception would, but it then returns as usual. Any thread.
    void cancel() noexcept { tasks_.cancel(); }

private:
    template <class Body>
    friend auto scope(fw_pool *pool, Body &&body);

    spawner() = default;

    /// The body or a task, while it runs. Its forks are the records from `base` to `top`.
    struct frame {
        spawner *owner;
        fw_record *base, *top;
    };

    template <class Function>
    struct spawned {
        Function function;
        spawner *owner;

        // Its own forks may overwrite the record, so the function moves out first.
        static void run(fw_record *record, fw_record *top) noexcept {
            auto &held = detail::held_in<spawned>(record);
            spawner &self = *held.owner;
            std::optional<Function> moved;
            self.tasks_.guard([&] { moved.emplace(std::move(held.function)); });
            held.~spawned();
            if (moved) self.run_and_join(top, *moved);
        }
    };

    static frame *current() noexcept { return static_cast<frame *>(fw_this_position.spawner); }

    /// Null if the spawn is to be a call. It can record only where nothing else has forked since.
    fw_record *next_record() noexcept {
        frame *task = fw_this_position.top ? current() : nullptr;
        if (!task || task->owner != this || task->top != fw_this_position.top) return nullptr;
        if (!detail::is_plain(task->top)) return task->top;
        if (detail::may_stay_plain(fw_this_position.depth)) return nullptr;
        return fw_this_position.top = task->base = task->top =
                   fw_leave_plain(fw_this_position.depth);
    }

    template <class Function>
    void run_and_join(fw_record *top, Function &&function) noexcept {
        frame task = {this, nullptr, nullptr};
        const detail::at_position position(top, &task);
        task.base = task.top = fw_this_position.top;
        tasks_.attempt(function);
        if (task.top != task.base) fw_join_all(task.base);
    }

    detail::siblings tasks_;
};

/// Calls body(spawner &), waits for all that it and its tasks spawn, and returns the body's result.
/// The body's own variables are gone before that wait, so tasks must not refer to them.
///
/// After the first exception, no task starts and the running ones see a stop request. It is
/// rethrown once they have ended.
template <class Body>
auto scope(fw_pool *pool, Body &&body) {
    spawner tasks;
    auto call = [&] { return body(tasks); };
    std::optional<detail::value_t<decltype(call)>> result;
    tasks.tasks_.finish(detail::run(pool, tasks.tasks_.stop(), [&](fw_record *top) {
        tasks.run_and_join(top, [&] { result.emplace(detail::value_of(call)); });
    }));
    if constexpr (!std::is_void_v<decltype(call())>) {
        if (!result) throw error(FW_STOPPED);
        return std::move(*result);
    }
}

template <class Body>
auto scope(Body &&body) {
    return fw::scope(current_pool(), body);
}

} // namespace fw

#endif
