// Fork/join of two functions.
#ifndef FORKWISE_JOIN_HPP
#define FORKWISE_JOIN_HPP

#include <forkwise/detail/join.hpp>

namespace fw {

/// Calls both functions, perhaps in parallel, and returns a std::pair of their results. It
/// allocates nothing. The program must be correct when they run one after the other, in either
/// order.
///
/// An exception is rethrown once neither is running. One from `first` stops `second`: it does not
/// start, or it sees a stop request. One from `second` stops `first` only in an outermost join;
/// a join within another, or within a scope, lets `first` finish, as serial code would.
template <class First, class Second>
detail::values_t<First, Second> join(First &&first, Second &&second) {
    return detail::join_any(detail::by_value(std::forward<First>(first)),
                            detail::by_value(std::forward<Second>(second)));
}

template <class First, class Second>
detail::values_t<First, Second> join(fw_pool *pool, First &&first, Second &&second) {
    if (pool && pool == fw_current_pool())
        return fw::join(std::forward<First>(first), std::forward<Second>(second));
    return detail::join_outermost(pool, detail::by_value(std::forward<First>(first)),
                                  detail::by_value(std::forward<Second>(second)));
}

} // namespace fw

#endif
