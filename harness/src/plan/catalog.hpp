#pragma once

#include "results/run.hpp"

#include <cstdint>

namespace forkwise {

struct IntegerRange {
    std::int64_t usual = 0, least = 0, most = INT64_MAX;
};

struct Parameter {
    std::string name, summary;
    std::string usual;
    Strings choices; ///< Empty unless it takes one of some words.
    IntegerRange range;
    enum class Kind { integer, real, text, file };
    Kind kind = Kind::integer; ///< If it has no choices.
};

struct Workload {
    std::string name;
    fs::path file; ///< Empty if it is built in.
    WorkloadInfo info;
    IntegerRange size, threshold;
    bool only_forks = false; ///< It submits nothing, so `fifo` runs it just as `steal` does.
    std::vector<Parameter> parameters;
};

/// What an experiment can choose from.
struct Catalog {
    std::vector<Workload> workloads;
    std::vector<Parameter> common_parameters;
    Strings own_schedulers;  ///< The library's, serial and serial-recursive.
    Strings peer_schedulers; ///< Installed or not.

    const Workload &workload(const std::string &name) const;
};

} // namespace forkwise
