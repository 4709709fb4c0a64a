// Lambdas as the callbacks of a C loop.
#ifndef FORKWISE_DETAIL_CALLBACKS_HPP
#define FORKWISE_DETAIL_CALLBACKS_HPP

#include <forkwise/detail/outcome.hpp>

#include <cstddef>
#include <tuple>

namespace fw::detail {

/// The loop's context. Each loop in the source has callbacks of its own, and so its own history.
template <class... Functions>
class callbacks : public siblings {
public:
    explicit callbacks(Functions... functions) : functions_(functions...) {}

    /// Converts to the C type of callback number `Which`. A stopped loop still combines, but an
    /// exception may have left a total unfit for that.
    template <std::size_t Which, class... Arguments>
    static void call(void *context, Arguments... arguments) noexcept {
        auto &self = *static_cast<callbacks *>(context);
        if (!self.has_failed()) self.guard([&] { std::get<Which>(self.functions_)(arguments...); });
    }

private:
    std::tuple<Functions...> functions_;
};

} // namespace fw::detail

#endif
