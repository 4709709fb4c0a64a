#pragma once

#include "results/run.hpp"

#include <cstdint>
#include <string>
#include <vector>

namespace forkwise {

struct IntegerRange {
    std::int64_t usual = 0, least = 0, most = INT64_MAX;
};

struct Parameter {
    std::string name, summary;
    std::string usual;
    std::vector<std::string> choices; ///< Empty for an integer.
    IntegerRange range;
    enum class Kind { integer, real, text, file };
    Kind kind = Kind::integer; ///< If it has no choices.
};

struct Workload {
    std::string name;
    fs::path file; ///< Empty if it is built in.
    WorkloadInfo info;
    IntegerRange size, threshold;
    /// The threshold sets how much work there is, as a task's length does, not how it is split.
    bool threshold_is_work = false;
    bool only_forks = false; ///< It submits nothing, so `fifo` runs it just as `steal` does.
    std::vector<Parameter> parameters;

    bool has_threshold() const { return !info.threshold_unit.empty(); }
};

/// What an experiment can choose from.
struct Catalog {
    int cores = 1;
    std::vector<Workload> workloads;
    std::vector<Parameter> common_parameters;
    std::vector<std::string> own_schedulers;  ///< The library's, serial and serial-recursive.
    std::vector<std::string> peer_schedulers; ///< Installed or not.

    const Workload &workload(const std::string &name) const;
};

} // namespace forkwise
