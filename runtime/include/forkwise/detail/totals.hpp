// The totals of a reduction or scan, as the accumulators that the C loops copy as bytes and drop.
#ifndef FORKWISE_DETAIL_TOTALS_HPP
#define FORKWISE_DETAIL_TOTALS_HPP

#include <forkwise/detail/callbacks.hpp>
#include <forkwise/detail/indices.hpp>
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

    /// The callback that calls `fold` on part of a range. A small total is copied, or each store
    /// of the function's might change it.
    template <class Index, class Fold>
    auto folding(const indices<Index> &range, Fold &&fold) {
        static_assert(
            !std::is_invocable_v<Fold &, total, Index> &&
                !std::is_invocable_v<Fold &, total, Index, Index>,
            "a fold must take its total as `Total &` or `auto &`, and add to it in place");
        return [this, range, &fold](std::size_t begin, std::size_t end, void *bytes) {
            local_t<Fold> local = fold;
            total &held = total_in(bytes);
            if constexpr (is_bytes && sizeof(total) <= 64) {
                total copy = held;
                range.visit(begin, end, local, copy);
                held = copy;
            } else {
                range.visit(begin, end, local, held);
            }
        };
    }

    /// A scan keeps a copy of an accumulator's bytes before it combines into it. This leaves the
    /// total to that copy, and gives the accumulator an equal one.
    void *unshare(void *bytes) {
        if constexpr (!is_bytes) *static_cast<place *>(bytes) = keep(total_in(bytes));
        return bytes;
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
            if (!held) held = keep(make_total(identity_));
            return **held;
        }
    }

    template <class Total>
    place keep(Total &&value) {
        std::list<total> made;
        made.push_back(std::forward<Total>(value));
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
