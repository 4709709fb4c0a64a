// Lambdas as the callbacks of a C loop.
#ifndef FORKWISE_DETAIL_CALLBACKS_HPP
#define FORKWISE_DETAIL_CALLBACKS_HPP

#include <forkwise/detail/outcome.hpp>

#include <cstddef>
#include <tuple>
#include <type_traits>

namespace fw::detail {

/// How a range holds a function that was passed as `Function &&`: a small, plain temporary is
/// copied. Otherwise each store of the function's might change its captures, which would then be
/// loaded again for each index.
template <class Function, class Object = std::decay_t<Function>>
using local_t =
    std::conditional_t<!std::is_reference_v<Function> &&
                           std::is_trivially_copy_constructible_v<Object> && sizeof(Object) <= 256,
                       Function, Function &>;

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
