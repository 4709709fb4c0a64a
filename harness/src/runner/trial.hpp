#pragma once

#include "runner/request.hpp"

#include <forkwise/workload.h>

#include <array>
#include <cmath>
#include <cstdlib>
#include <memory>

namespace forkwise::runner {

/// A workload that is set up for one request, from its setup to its teardown.
class Trial : public fw_trial {
public:
    /// Throws an unsupported Failure if the workload cannot do what is asked.
    Trial(const fw_workload &definition, const Request &asked);
    ~Trial();
    Trial(const Trial &) = delete;
    Trial &operator=(const Trial &) = delete;

    /// A common parameter, as text and as a number. A policy has neither unless it is given.
    const std::string &text(const std::string &name) const { return texts_.at(name); }
    int64_t number(const std::string &name) const { return numbers_.at(name); }
    bool is_given(const std::string &name) const { return texts_.contains(name); }

    /// The three steps of a run. Only run() is timed. The last two throw a Failure.
    void reset();
    void run() {
        answer = 0;
        answer_real = 0;
        fw_status status = workload.run(this);
        if (status != FW_OK || !is_right()) fail(status);
    }
    void check();
    /// After the last run. Throws a Failure if that leaves a wrong answer.
    void report();
    /// An expected answer of 0 proves nothing, since a run that does nothing gives it too.
    bool is_verified() const {
        return workload.check != nullptr || expected != 0 || expected_real != 0;
    }
    bool is_right() const {
        return answer == expected &&
               (answer_real == expected_real || std::abs(answer_real - expected_real) <=
                                                    workload.tolerance * std::abs(expected_real));
    }

    /// Throws the Failure for a run that ended with `status`, or with FW_OK and a wrong answer.
    [[noreturn]] void fail(fw_status status) const;

    void *allocate(size_t count, size_t item_size);

    const fw_workload workload;
    const Request request;
    Counters counters;

private:
    void read_request();
    void teardown();

    std::map<std::string, std::string> texts_;
    std::map<std::string, int64_t> numbers_;
    std::array<std::string, FW_MAX_PARAMETERS> own_texts_;
    std::vector<std::unique_ptr<void, decltype(&std::free)>> allocations_;
};

} // namespace forkwise::runner
