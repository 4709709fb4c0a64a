#pragma once

#include <stdexcept>
#include <string>

namespace forkwise {

/// A flag or file is wrong. The message is one line that names the cause; the command exits 2.
struct InputError : std::runtime_error {
    using std::runtime_error::runtime_error;
};

/// The work broke for a reason outside the input, such as a full disk; the command exits 1.
struct RunError : std::runtime_error {
    using std::runtime_error::runtime_error;
};

/// Runs `action`, and starts any InputError from it with `place`, such as a file or a flag.
auto at_place(const std::string &place, auto action) {
    try {
        return action();
    } catch (const InputError &error) {
        throw InputError(place.empty() ? error.what() : place + ": " + error.what());
    }
}

} // namespace forkwise
