// The totals of a reduction, as the accumulators that the C loops copy as bytes and drop.
#ifndef FORKWISE_DETAIL_TOTALS_HPP
#define FORKWISE_DETAIL_TOTALS_HPP

#include <forkwise/parallel.h>

#include <list>
#include <mutex>
#include <optional>
#include <type_traits>
#include <utility>

namespace fw::detail {

template <class Identity>
auto make_total(const Identity &identity) {
    if constexpr (std::is_invocable_v<const Identity &>)
        return identity();
    else
        return identity;
}

/// A total that can be copied as bytes is its own accumulator. Any other stays in a list, and its
/// accumulator says where, or that it is still the identity.
template <class Identity, class Combine>
class totals {
    using total = decltype(make_total(std::declval<const Identity &>()));
    static constexpr bool is_bytes =
        std::is_trivially_copyable_v<total> && sizeof(total) <= FW_MAX_ACCUMULATOR;
    using place = std::optional<typename std::list<total>::iterator>;
    using accumulator = std::conditional_t<is_bytes, total, place>;

public:
    totals(const Identity &identity, Combine &combine) : identity_(identity), combine_(combine) {}

    accumulator empty() const {
        if constexpr (is_bytes)
            return make_total(identity_);
        else
            return std::nullopt;
    }

    /// A small total is copied, or each store of the function's might change it.
    template <class Function>
    void update(void *bytes, Function function) {
        total &held = total_in(bytes);
        if constexpr (is_bytes && sizeof(total) <= 64) {
            total copy = held;
            function(copy);
            held = copy;
        } else {
            function(held);
        }
    }

    /// The last use of `right`.
    void absorb(void *left, const void *right) {
        accumulator later = *static_cast<const accumulator *>(right);
        total &sum = total_in(left);
        sum = static_cast<total>(combine_(std::move(sum), std::move(total_in(&later))));
        if constexpr (!is_bytes) {
            std::list<total> ended;
            const std::lock_guard<std::mutex> guard(lock_);
            ended.splice(ended.end(), alive_, *later);
        }
    }

    total take(accumulator &result) { return std::move(total_in(std::addressof(result))); }

private:
    total &total_in(void *bytes) {
        accumulator &held = *static_cast<accumulator *>(bytes);
        if constexpr (is_bytes) {
            return held;
        } else {
            if (!held) held = begin_total();
            return **held;
        }
    }

    place begin_total() {
        std::list<total> made;
        made.push_back(make_total(identity_));
        const std::lock_guard<std::mutex> guard(lock_);
        alive_.splice(alive_.begin(), made);
        return alive_.begin();
    }

    const Identity &identity_;
    Combine &combine_;
    std::mutex lock_;
    std::list<total> alive_;
};

} // namespace fw::detail

#endif
