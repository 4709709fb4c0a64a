// Parallel loops over the integers [first, last), which may be negative and of different types.
//
// After the first exception no more of a loop starts, and its running ranges see a stop request.
// The exception is rethrown once they have ended.
#ifndef FORKWISE_PARALLEL_HPP
#define FORKWISE_PARALLEL_HPP

#include <forkwise/detail/indices.hpp>
#include <forkwise/detail/outcome.hpp>
#include <forkwise/detail/run.hpp>
#include <forkwise/detail/totals.hpp>
#include <forkwise/parallel.h>
#include <forkwise/pool.hpp>

#include <tuple>

namespace fw {

/// The most indices in one range. By default the runtime chooses.
struct grain {
    std::size_t size = FW_AUTO_GRAIN;
};

namespace detail {

/// The context of a C loop: its callbacks are lambdas that fail together.
template <class... Functions>
class callbacks {
public:
    explicit callbacks(Functions... functions) : functions_(functions...) {}

    /// Converts to the C type of callback number `Which`.
    template <std::size_t Which, class... Arguments>
    static void call(void *context, Arguments... arguments) noexcept {
        auto &self = *static_cast<callbacks *>(context);
        self.all_.attempt([&] { std::get<Which>(self.functions_)(arguments...); });
    }

    /// Runs a C loop under the callbacks' stop, and throws if it did not finish.
    template <class Loop>
    void run_loop(fw_pool *pool, Loop loop) {
        fw_status status = FW_OK;
        check(run(pool, all_.stop(), [&](fw_record *) { status = loop(); }));
        all_.finish(status);
    }

private:
    std::tuple<Functions...> functions_;
    siblings all_;
};

} // namespace detail

/// Calls body(index) for each index, or else body(begin, end) on ranges that cover them.
template <class First, class Last, class Body, class Index = detail::index_t<First, Last>>
void parallel_for(fw_pool *pool, First first, Last last, Body &&body, grain most = {}) {
    const detail::indices<Index> range(first, last);
    detail::callbacks loop([&](size_t begin, size_t end) { range.visit(begin, end, body); });
    loop.run_loop(pool, [&] {
        return fw_for(pool, 0, range.count(), most.size, loop.template call<0>, &loop);
    });
}

template <class First, class Last, class Body, class = detail::index_t<First, Last>>
void parallel_for(First first, Last last, Body &&body, grain most = {}) {
    fw::parallel_for(current_pool(), first, last, body, most);
}

/// fold(total, index) or fold(total, begin, end) adds indices to a total, which starts as
/// `identity`, or as what it returns if it is a function. combine(left, right) returns the total of
/// two neighbours; it must be associative. With a grain, floating-point results repeat exactly.
template <class First, class Last, class Identity, class Fold, class Combine,
          class Index = detail::index_t<First, Last>>
auto parallel_reduce(fw_pool *pool, First first, Last last, const Identity &identity, Fold &&fold,
                     Combine &&combine, grain most = {}) {
    const detail::indices<Index> range(first, last);
    detail::totals totals(identity, combine);
    detail::callbacks loop(
        [&](size_t begin, size_t end, void *accumulator) {
            totals.update(accumulator, [&](auto &total) { range.visit(begin, end, fold, total); });
        },
        [&](void *left, const void *right) { totals.absorb(left, right); });
    auto result = totals.empty();
    const fw_reducer reducer = {sizeof result, loop.template call<0>, loop.template call<1>};
    loop.run_loop(pool, [&] {
        return fw_reduce(pool, 0, range.count(), most.size, &reducer, &loop,
                         std::addressof(result));
    });
    return totals.take(result);
}

template <class First, class Last, class Identity, class Fold, class Combine,
          class = detail::index_t<First, Last>>
auto parallel_reduce(First first, Last last, const Identity &identity, Fold &&fold,
                     Combine &&combine, grain most = {}) {
    return fw::parallel_reduce(current_pool(), first, last, identity, fold, combine, most);
}

} // namespace fw

#endif
