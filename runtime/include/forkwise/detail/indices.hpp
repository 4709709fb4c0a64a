// A range of any integer type, as the offsets from zero that the C loops take.
#ifndef FORKWISE_DETAIL_INDICES_HPP
#define FORKWISE_DETAIL_INDICES_HPP

#include <forkwise/error.hpp>

#include <cstddef>
#include <type_traits>

namespace fw::detail {

template <class First, class Last>
using index_t = typename std::enable_if_t<std::is_integral_v<First> && std::is_integral_v<Last>,
                                          std::common_type<First, Last>>::type;

template <class Integer>
constexpr bool is_negative(Integer value) {
    if constexpr (std::is_signed_v<Integer>) return value < 0;
    return false;
}

template <class Index>
class indices {
public:
    static_assert(sizeof(Index) <= sizeof(std::size_t), "a loop's index must fit a size_t");

    template <class First, class Last>
    indices(First first, Last last) : first_(static_cast<Index>(first)) {
        if (std::is_unsigned_v<Index> && is_negative(first)) throw error(FW_BAD_RANGE);
        if (std::is_unsigned_v<Index> && is_negative(last)) return;
        const auto end = static_cast<Index>(last);
        if (first_ < end) count_ = static_cast<std::size_t>(end) - static_cast<std::size_t>(first_);
    }

    std::size_t count() const { return count_; }

    /// Calls body(before..., index) for each offset, or else body(before..., begin, end) once.
    template <class Body, class... Before>
    void visit(std::size_t begin, std::size_t end, Body &body, Before &...before) const {
        const Index first = at(begin), last = at(end);
        if constexpr (std::is_invocable_v<Body &, Before &..., Index>)
            for (Index index = first; index < last; index++) body(before..., Index(index));
        else
            body(before..., Index(first), Index(last));
    }

private:
    Index at(std::size_t offset) const {
        return static_cast<Index>(static_cast<std::size_t>(first_) + offset);
    }

    Index first_;
    std::size_t count_ = 0;
};

} // namespace fw::detail

#endif
