// Sorting a range in parallel.
#ifndef FORKWISE_SORT_HPP
#define FORKWISE_SORT_HPP

#include <forkwise/detail/sorter.hpp>
#include <forkwise/pool.hpp>

#include <functional>

namespace fw {

/// Sorts a random-access range in place, as std::sort does, in O(n log n) time for any input. It
/// only swaps elements, and allocates nothing. Several threads may call `less` at once.
///
/// An exception from `less` ends the sort early, and is rethrown once no thread is sorting. The
/// range then has all its elements in some order, as it has if `less` is inconsistent.
template <class Iterator, class Less = std::less<>>
void sort(fw_pool *pool, Iterator first, Iterator last, Less less = {}) {
    const auto count = last - first;
    if (count < 0) throw error(FW_BAD_RANGE);
    detail::sorter sorter(detail::elements<Iterator, Less>{std::move(first), less});
    sorter.sort(pool, static_cast<std::size_t>(count));
}

template <class Iterator, class Less = std::less<>>
void sort(Iterator first, Iterator last, Less less = {}) {
    fw::sort(current_pool(), std::move(first), std::move(last), std::move(less));
}

} // namespace fw

#endif
