#pragma once

#include "support/text.hpp"

#include <forkwise/workload.h>

namespace forkwise::runner {

/// The parameters that every workload accepts: they set up the pool and the timing.
const std::vector<fw_parameter> &common_parameters();

/// Whether it is one of those that choose how forkwise steals and wakes. They have no default here:
/// unless one is given, the pool takes its own.
bool is_policy(const fw_parameter &parameter);

std::vector<fw_parameter> own_parameters(const fw_workload &workload);

/// Empty for an integer parameter.
Strings choices_of(const fw_parameter &parameter);
std::string default_text(const fw_parameter &parameter);

/// Whether it has no default.
bool is_required(const fw_parameter &parameter);

struct Value {
    int64_t integer = 0; ///< Or the position of a word among the choices.
    double real = 0;
};

/// These two throw an unsupported Failure that says what is valid.
Value parse_parameter(const fw_parameter &parameter, const std::string &text);
int64_t within(const fw_integers &range, const std::string &what, int64_t value);

int64_t upper_limit(const fw_integers &range);

} // namespace forkwise::runner
