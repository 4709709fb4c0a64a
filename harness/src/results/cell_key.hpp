#pragma once

#include "support/collections.hpp"

#include <cstdint>
#include <map>
#include <string_view>

namespace forkwise {

/// The best plain code. Its cells have one thread, and threshold 0 unless that is a task's length.
inline constexpr const char *serial_scheduler = "serial";
/// The task code with forks as calls. Its cells have one thread.
inline constexpr const char *serial_recursive_scheduler = "serial-recursive";

inline bool is_serial(std::string_view scheduler) {
    return scheduler == serial_scheduler || scheduler == serial_recursive_scheduler;
}

/// Tells apart cells that are otherwise the same. A control repeats the cell whose arm is none
/// or base, so its ratio to that cell shows the noise.
enum class Arm { none, base, head, control };

/// What one cell measures: a point on every axis.
struct CellKey {
    std::string workload;
    std::int64_t size = 0;
    std::int64_t threshold = 0; ///< 0 where the workload or the scheduler has none.
    std::string scheduler;
    int threads = 1;
    std::string pin = "compact";
    Arm arm = Arm::none;
    std::map<std::string, std::string> params; ///< Only those that the plan sets.

    bool operator==(const CellKey &) const = default;
    /// Cells that are compared with each other are neighbours.
    std::strong_ordering operator<=>(const CellKey &other) const;

    /// The same key with another value on one axis, as in `key.with(&CellKey::threads, 1)`.
    template <typename Value>
    CellKey with(Value CellKey::*axis, std::type_identity_t<Value> value) const {
        CellKey key = *this;
        key.*axis = std::move(value);
        return key;
    }
    CellKey with(Arm other) const { return with(&CellKey::arm, other); }
};

/// Whether the workload and size are the same. Such cells run close together, on one machine.
inline bool same_job(const CellKey &left, const CellKey &right) {
    return left.workload == right.workload && left.size == right.size;
}

/// Empty for Arm::none.
const std::string &to_string(Arm arm);
Arm parse_arm(std::string_view name);

/// "sum size=1000 threshold=2 steal threads=2", for messages.
std::string to_string(const CellKey &key);

/// The same job as plain code, without a threshold. See also Sweep::serial_for.
CellKey serial_reference(CellKey key);

/// The CSV columns that hold a key, and a key's fields in those columns.
Strings key_columns(const Strings &param_names);
Strings key_fields(const CellKey &key, const Strings &param_names);

} // namespace forkwise
