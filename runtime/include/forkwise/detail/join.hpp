// The three ways in which a join runs: nested in a task, where it records a fork or makes plain
// calls, and outermost, where it starts a run. docs/internals.md explains the protocol.
#ifndef FORKWISE_DETAIL_JOIN_HPP
#define FORKWISE_DETAIL_JOIN_HPP

#include <forkwise/detail/outcome.hpp>
#include <forkwise/detail/run.hpp>
#include <forkwise/pool.hpp>

namespace fw::detail {

template <class First, class Second>
using values_t = std::pair<value_t<First>, value_t<Second>>;

/// A fork's payload is its stop, and here its function and then its outcome.
constexpr std::size_t fork_offset = FW_TASK_ALIGNMENT;

template <class Value>
constexpr bool fits_a_fork =
    sizeof(outcome<Value>) <= FW_MAX_TASK_BYTES - fork_offset &&
    alignof(Value) <= FW_TASK_ALIGNMENT && std::is_nothrow_move_constructible_v<Value>;

/// A function that is cheap to copy: the temporary itself, or else a reference to the function.
template <class Function>
auto by_value(Function &&function) {
    if constexpr (std::is_trivially_copy_constructible_v<Function> &&
                  std::is_trivially_destructible_v<Function> && std::is_object_v<Function> &&
                  sizeof(std::decay_t<Function>) <= 4 * sizeof(void *) &&
                  alignof(std::decay_t<Function>) <= FW_TASK_ALIGNMENT)
        return function;
    else
        return [&function] { return value_of(function); };
}

/// With `top` at the record itself, the function's own forks overwrite the payload. Otherwise it
/// has been stolen, and runs under its stop.
template <class Function>
void run_fork(fw_record *record, fw_record *top) noexcept {
    Function function = held_in<Function>(record, fork_offset);
    fw_stop &stop = held_in<fw_stop>(record);
    outcome<value_t<Function>> result;
    auto produce = [&](fw_record *at, bool is_stopped) {
        const at_position position(at);
        result.produce([&] {
            if (is_stopped) throw error(FW_STOPPED);
            return value_of(function);
        });
    };
    if (!top || top == record)
        produce(top, fw_load(&stop.requested, FW_RELAXED) != 0);
    else
        run(fw_current_pool(), &stop, [&](fw_record *at) { produce(at, fw_stop_requested()); });
    new (record->payload + fork_offset) auto(std::move(result));
}

template <class Value>
outcome<Value> remove_outcome(fw_record *record) noexcept {
    auto &held = held_in<outcome<Value>>(record, fork_offset);
    outcome<Value> removed = std::move(held);
    held.~outcome(); // NOLINT(bugprone-use-after-move)
    return removed;
}

template <class Value>
[[gnu::noinline]] Value take_value(fw_record *record) {
    return remove_outcome<Value>(record).take();
}

[[gnu::noinline]] inline bool join_marked(fw_record *record) noexcept {
    return fw_join_slow(record, record, record + 1) != FW_CALL_IT;
}

/// Withdraws the newest fork, and returns whether it has run.
[[gnu::always_inline]] inline bool has_run(fw_record *record) noexcept {
    fw_this_position.top = record;
    return FW_UNLIKELY(fw_withdraw(record, FW_RECORD_FREE)) && join_marked(record);
}

template <class Value>
[[gnu::cold, gnu::noinline]] void abandon(fw_record *record) noexcept {
    fw_stop_request(&held_in<fw_stop>(record));
    if (has_run(record)) remove_outcome<Value>(record);
}

/// The records ran out, so the fork was a call.
template <class Value, class First>
[[gnu::cold, gnu::noinline]] std::pair<value_t<First>, Value> join_without_room(fw_record *record,
                                                                                First first) {
    Value second = take_value<Value>(record);
    return {value_of(first), std::move(second)};
}

/// Its stores are what a join costs, so the second function waits in the record and nowhere else.
template <class First, class Second>
[[gnu::always_inline]] inline values_t<First, Second> join_recording(fw_record *record, First first,
                                                                     Second second) {
    using second_value = value_t<Second>;
    new (record->payload) fw_stop();
    new (record->payload + fork_offset) Second(second);
    if (FW_UNLIKELY(fw_publish(record, run_fork<Second>)))
        return join_without_room<second_value>(record, first);
    fw_this_position.top = record + 1;
    auto value = [&]() __attribute__((always_inline)) {
        try {
            return value_of(first);
        } catch (...) {
            abandon<second_value>(fw_this_position.top - 1);
            throw;
        }
    }();
    record = fw_this_position.top - 1;
    if (has_run(record)) return {std::move(value), take_value<second_value>(record)};
    Second withdrawn = held_in<Second>(record, fork_offset);
    return {std::move(value), value_of(withdrawn)};
}

template <class First, class Second>
[[gnu::noinline]] values_t<First, Second> join_late(First first, Second second) {
    fw_record *top = fw_leave_plain(fw_this_position.depth);
    const at_position position(top);
    return join_recording(top, first, second);
}

template <class First, class Second>
[[gnu::always_inline]] inline values_t<First, Second> join_plain(First first, Second second) {
    const std::uint64_t depth = fw_this_position.depth;
    if (!may_stay_plain(depth)) return join_late(first, second);
    fw_this_position.depth = depth + 1;
    auto value = value_of(first);
    fw_this_position.depth = depth;
    return {std::move(value), value_of(second)};
}

/// A run can afford a stop for both of its functions, so here either one's exception stops the
/// other.
template <class First, class Second>
[[gnu::noinline]] values_t<First, Second> join_outermost(fw_pool *pool, First first,
                                                         Second second) {
    siblings both;
    std::optional<value_t<First>> left;
    std::optional<value_t<Second>> right;
    auto run_first = [&] { both.attempt([&] { left.emplace(value_of(first)); }); };
    auto run_second = [&] { both.attempt([&] { right.emplace(value_of(second)); }); };
    both.finish(run(pool, both.stop(), [&](fw_record *top) {
        const at_position position(top);
        both.guard([&] {
            top ? join_recording(top, run_first, run_second) : join_plain(run_first, run_second);
        });
    }));
    return {std::move(*left), std::move(*right)};
}

template <class First, class Second>
[[gnu::noinline]] values_t<First, Second> join_in_current_pool(First first, Second second) {
    return join_outermost(current_pool(), first, second);
}

/// Out of line, so that a recursive caller is small enough to be inlined here, with its test for
/// a leaf.
template <class First, class Second>
[[gnu::noinline]] values_t<First, Second> join_here(First first, Second second) {
    fw_record *top = fw_this_position.top;
    if (__builtin_expect_with_probability(reinterpret_cast<std::uintptr_t>(top) > plain, 1, 0.7))
        return join_recording(top, first, second);
    return top ? join_plain(first, second) : join_in_current_pool(first, second);
}

template <class First, class Second>
values_t<First, Second> join_any(First first, Second second) {
    if constexpr (fits_a_fork<value_t<Second>>) {
        return join_here(first, second);
    } else {
        std::optional<value_t<Second>> large;
        auto values = join_here(first, [&] { large.emplace(value_of(second)); });
        return {std::move(values.first), std::move(*large)};
    }
}

} // namespace fw::detail

#endif
