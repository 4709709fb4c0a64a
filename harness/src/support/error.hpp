#pragma once

#include <stdexcept>

namespace forkwise {

/// A flag or file is wrong. The message is one line that names the cause; the command exits 2.
struct InputError : std::runtime_error {
    using std::runtime_error::runtime_error;
};

/// The work broke for a reason outside the input, such as a full disk; the command exits 1.
struct RunError : std::runtime_error {
    using std::runtime_error::runtime_error;
};

} // namespace forkwise
