// A range of integers or of random-access iterators, as the offsets from zero that the C loops
// take.
#ifndef FORKWISE_DETAIL_INDICES_HPP
#define FORKWISE_DETAIL_INDICES_HPP

#include <forkwise/error.hpp>

#include <cstddef>
#include <iterator>
#include <type_traits>

namespace fw::detail {

template <class Type, class = void>
inline constexpr bool is_index = std::is_integral_v<Type>;

template <class Type>
inline constexpr bool is_index<Type, std::void_t<decltype(std::declval<Type &>()[0])>> =
    std::is_base_of_v<std::random_access_iterator_tag,
                      typename std::iterator_traits<Type>::iterator_category>;

template <class First, class Last, class Index = std::common_type_t<First, Last>>
using index_t = std::enable_if_t<is_index<Index>, Index>;

template <class Value>
constexpr bool is_negative(Value value) {
    if constexpr (std::is_signed_v<Value>) return value < 0;
    return false;
}

template <class Index>
class indices {
public:
    template <class First, class Last>
    indices(First first, Last last) : first_(static_cast<Index>(first)) {
        if (std::is_unsigned_v<Index> && is_negative(first)) throw error(FW_BAD_RANGE);
        if (std::is_unsigned_v<Index> && is_negative(last)) return;
        const auto end = static_cast<Index>(last);
        if (!(first_ < end)) return;
        if constexpr (is_integer)
            count_ = static_cast<std::size_t>(end) - static_cast<std::size_t>(first_);
        else
            count_ = static_cast<std::size_t>(end - first_);
    }

    std::size_t count() const { return count_; }

    Index at(std::size_t offset) const {
        if constexpr (is_integer) {
            const std::size_t wrapped = static_cast<std::size_t>(first_) + offset;
            return static_cast<Index>(wrapped);
        } else {
            return first_ + static_cast<std::ptrdiff_t>(offset);
        }
    }

    /// Calls body(before..., index) for each offset, or else body(before..., begin, end) once.
    template <class Body, class... Before>
    void visit(std::size_t begin, std::size_t end, Body &body, Before &...before) const {
        const Index first = at(begin), last = at(end);
        if constexpr (std::is_invocable_v<Body &, Before &..., Index>)
            for (Index each = first; each < last; ++each) body(before..., Index(each));
        else if constexpr (std::is_invocable_v<Body &, Before &..., Index, Index>)
            body(before..., Index(first), Index(last));
        else
            static_assert(sizeof(std::decay_t<Body>) == 0,
                          "a loop's function takes an index, or a begin and an end; in a reduction "
                          "or scan, the total comes first");
    }

private:
    static constexpr bool is_integer = std::is_integral_v<Index>;
    static_assert(!is_integer || sizeof(Index) <= sizeof(std::size_t),
                  "a loop's index must fit a size_t");

    Index first_;
    std::size_t count_ = 0;
};

} // namespace fw::detail

#endif
