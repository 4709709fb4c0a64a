#pragma once

#include "support/error.hpp"

#include <gmock/gmock.h>

#include <functional>

namespace forkwise {

/// The message of the InputError that the action throws.
inline std::string refusal_of(const std::function<void()> &action) {
    try {
        action();
    } catch (const InputError &error) {
        return error.what();
    }
    return "(accepted)";
}

#define EXPECT_REFUSED(statement, cause) \
    EXPECT_THAT(refusal_of([&] { statement; }), testing::HasSubstr(cause))

} // namespace forkwise
