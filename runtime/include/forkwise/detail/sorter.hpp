// The loops of sorter.h, compiled for an iterator and a comparison.
#ifndef FORKWISE_DETAIL_SORTER_HPP
#define FORKWISE_DETAIL_SORTER_HPP

#include <forkwise/detail/outcome.hpp>
#include <forkwise/detail/sorter.h>

#include <algorithm>
#include <iterator>
#include <memory>
#include <type_traits>

namespace fw::detail {

template <class Type>
constexpr bool moves_as_bytes = std::is_trivially_copyable_v<Type>;
template <class First, class Second>
inline constexpr bool moves_as_bytes<std::pair<First, Second>> =
    moves_as_bytes<First> && moves_as_bytes<Second>;

template <class Less, class Left, class Right>
FW_ALWAYS_INLINE bool is_less(Less &less, Left &&left, Right &&right) {
    return static_cast<bool>(less(std::forward<Left>(left), std::forward<Right>(right)));
}

/// The order of std::pair, without its branch, which a sort would mispredict every other time.
template <class First, class Second,
          class = std::enable_if_t<std::is_integral_v<First> && std::is_integral_v<Second>>>
FW_ALWAYS_INLINE bool is_less(std::less<> &, std::pair<First, Second> &left,
                              std::pair<First, Second> &right) {
    int wins_tie = left.second < right.second, is_tie = left.first == right.first;
    return (left.first < right.first) + (is_tie & wins_tie);
}

/// The C++ form of fw_elements.
template <class Iterator, class Less>
struct elements {
    using value = typename std::iterator_traits<Iterator>::value_type;
    using reference = typename std::iterator_traits<Iterator>::reference;
    using difference = typename std::iterator_traits<Iterator>::difference_type;

    static constexpr bool is_addressable = std::is_same_v<reference, value &>;
    static constexpr bool is_light =
        is_addressable && moves_as_bytes<value> && sizeof(value) <= FW_LARGEST_LIGHT_ELEMENT;
    static_assert(is_addressable || !std::is_same_v<value, bool>,
                  "fw::sort cannot sort packed bits, since two threads would write one word");

    FW_ALWAYS_INLINE Iterator at(const Iterator &first, std::size_t index) {
        return first + static_cast<difference>(index);
    }

    __attribute__((always_inline)) bool less(const Iterator &first, std::size_t left,
                                             std::size_t right) const {
        return detail::is_less(order, *at(first, left), *at(first, right));
    }

    FW_ALWAYS_INLINE void swap(const Iterator &first, std::size_t one, std::size_t other) {
        if constexpr (is_light)
            swap_if(first, one, other, true);
        else
            std::iter_swap(at(first, one), at(first, other));
    }

    FW_ALWAYS_INLINE void swap_if(const Iterator &first, std::size_t one, std::size_t other,
                                  bool swaps) {
        if constexpr (is_light)
            fw_swap_bytes_if(std::addressof(*at(first, one)), std::addressof(*at(first, other)),
                             sizeof(value), swaps);
    }

    Iterator range;
    Less &order;
};

template <class Elements>
class sorter {
public:
    explicit sorter(Elements all) : all_(std::move(all)) {}

    void sort(fw_pool *pool, std::size_t count) {
        static constexpr fw_sorter table = {entry<less>,
                                            entry<swap>,
                                            entry<fw_elements_median<Elements>>,
                                            entry<fw_elements_swap_many<Elements>>,
                                            entry<fw_elements_are_sorted<Elements>>,
                                            entry<fw_elements_partition<Elements>>,
                                            entry<fw_elements_sort_short<Elements>>};
        siblings_.finish(fw_sort_with(pool, siblings_.stop(), count, &table, this));
    }

private:
    static bool less(const Elements &all, std::size_t left, std::size_t right) {
        return all.less(all.range, left, right);
    }

    static void swap(const Elements &all, std::size_t first, std::size_t second) {
        all.swap(all.range, first, second);
    }

    /// A loop that throws returns zero, and the sort then ends.
    template <auto loop, class Result, class... Arguments>
    static Result entry(void *a_sorter, Arguments... arguments) noexcept {
        sorter &self = *static_cast<sorter *>(a_sorter);
        try {
            return loop(self.all_, arguments...);
        } catch (...) {
            self.siblings_.guard([] { throw; });
            return Result();
        }
    }

    Elements all_;
    siblings siblings_;
};

} // namespace fw::detail

#endif
