// Running a lambda as a task.
#ifndef FORKWISE_DETAIL_RUN_HPP
#define FORKWISE_DETAIL_RUN_HPP

#include <forkwise/detail/position.h>
#include <forkwise/task.h>

#include <cstdint>
#include <new>

namespace fw::detail {

/// As fw_this_position.top, it says that forks are calls, as in the plain copy of a C task.
constexpr std::uintptr_t plain = 1;

inline bool is_plain(const fw_record *top) {
    return reinterpret_cast<std::uintptr_t>(top) == plain;
}

inline bool may_stay_plain(std::uint64_t depth) {
    return FW_LIKELY(depth < fw_load(&fw_this_guards.depth_limit, FW_RELAXED));
}

/// For as long as it lives, forks go at `top`, which means what it does to a thunk.
class at_position {
public:
    explicit at_position(fw_record *top, void *spawner = nullptr) noexcept {
        // NOLINTNEXTLINE(performance-no-int-to-ptr)
        fw_record *next = top ? top : reinterpret_cast<fw_record *>(plain);
        fw_this_position = {next, fw_this_guards.entry_depth, spawner};
    }
    at_position(const at_position &) = delete;
    at_position &operator=(const at_position &) = delete;
    ~at_position() { fw_this_position = outer_; }

private:
    fw_position outer_ = fw_this_position;
};

/// The object that was made in a record's payload.
template <class Type>
Type &held_in(fw_record *record, std::size_t offset = 0) {
    return *std::launder(reinterpret_cast<Type *>(record->payload + offset));
}

/// Runs task(top) as the root of a run, and waits for it. It must not throw.
template <class Task>
fw_status run(fw_pool *pool, fw_stop *stop, Task task) noexcept {
    fw_thunk *thunk = [](fw_record *root, fw_record *top) noexcept {
        (*held_in<Task *>(root))(top);
    };
    fw_record root;
    root.task = reinterpret_cast<std::uintptr_t>(thunk);
    new (root.payload) Task *(&task);
    return fw_run_record(pool, stop, &root);
}

} // namespace fw::detail

#endif
