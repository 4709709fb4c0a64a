#pragma once

#include "support/collections.hpp"

#include <cstdint>
#include <map>
#include <optional>
#include <stdexcept>

namespace forkwise::runner {

/// Which point of an experiment to measure. What is left out takes the workload's default.
struct Request {
    std::string workload;
    std::string scheduler;
    std::optional<int64_t> size;
    std::optional<int64_t> threshold;
    unsigned threads = 1;
    std::string pin = "compact";
    std::map<std::string, std::string> params;
    uint64_t seed = 1;
    double min_time_ms = 20;
    bool is_users_code = false; ///< It may do anything, such as start threads of its own.
};

using Counters = std::map<std::string, double>;

/// Ends a sample without a time. `status` is the word that the reply carries.
struct Failure : std::runtime_error {
    Failure(const char *status_word, const std::string &message)
        : std::runtime_error(message), status(status_word) {}
    const char *status;
    Counters counters;
};

inline Failure unsupported(const std::string &message) {
    return {"unsupported", message};
}
inline Failure wrong(const std::string &message) {
    return {"wrong", message};
}

} // namespace forkwise::runner
