// Parallel loops over [first, last): integers, which may be negative and of different types, or
// random-access iterators.
//
// After the first exception no more of a loop starts, and its running ranges see a stop request.
// The exception is rethrown once they have ended.
#ifndef FORKWISE_PARALLEL_HPP
#define FORKWISE_PARALLEL_HPP

#include <forkwise/detail/callbacks.hpp>
#include <forkwise/detail/indices.hpp>
#include <forkwise/detail/totals.hpp>
#include <forkwise/parallel.h>
#include <forkwise/pool.hpp>

#include <optional>
#include <utility>

namespace fw {

/// The most indices in one range. By default the runtime chooses.
struct grain {
    std::size_t size = FW_AUTO_GRAIN;
};

/// The most rows and columns in one tile. By default the runtime chooses.
struct tile {
    std::size_t rows = FW_AUTO_GRAIN, columns = FW_AUTO_GRAIN;
};

/// Calls body(index) for each index, or else body(begin, end) on ranges that cover them.
template <class First, class Last, class Body, class Index = detail::index_t<First, Last>>
void parallel_for(fw_pool *pool, First first, Last last, Body &&body, grain most = {}) {
    const detail::indices<Index> range(first, last);
    detail::callbacks loop([&](size_t begin, size_t end) {
        detail::local_t<Body> local = body;
        range.visit(begin, end, local);
    });
    loop.finish(fw_for_stoppable(pool, loop.stop(), 0, range.count(), most.size,
                                 loop.template call<0>, &loop));
}

template <class First, class Last, class Body, class = detail::index_t<First, Last>>
void parallel_for(First first, Last last, Body &&body, grain most = {}) {
    fw::parallel_for(current_pool(), first, last, std::forward<Body>(body), most);
}

/// Calls body(row, column) for each pair, or else body(row_begin, row_end, column_begin,
/// column_end) on tiles that cover them.
template <class Top, class Bottom, class Left, class Right, class Body,
          class Row = detail::index_t<Top, Bottom>, class Column = detail::index_t<Left, Right>>
void parallel_for_tiles(fw_pool *pool, Top first_row, Bottom last_row, Left first_column,
                        Right last_column, Body &&body, tile most = {}) {
    const detail::indices<Row> rows(first_row, last_row);
    const detail::indices<Column> columns(first_column, last_column);
    auto visit = [&](size_t left, size_t right, Row top, Row bottom) {
        detail::local_t<Body> local = body;
        if constexpr (std::is_invocable_v<Body &, Row, Column>)
            for (Row row = top; row < bottom; row++)
                columns.visit(left, right, local, std::as_const(row));
        else if constexpr (std::is_invocable_v<Body &, Row, Row, Column, Column>)
            columns.visit(left, right, local, top, bottom);
        else
            static_assert(
                sizeof(std::decay_t<Body>) == 0,
                "a tile's function takes a row and a column, or the begin and end of each");
    };
    detail::callbacks loop([&](fw_tile part) {
        visit(part.column_begin, part.column_end, rows.at(part.row_begin), rows.at(part.row_end));
    });
    loop.finish(fw_for_tiles_stoppable(pool, loop.stop(), {0, rows.count(), 0, columns.count()},
                                       most.rows, most.columns, loop.template call<0>, &loop));
}

template <class Top, class Bottom, class Left, class Right, class Body,
          class = detail::index_t<Top, Bottom>, class = detail::index_t<Left, Right>>
void parallel_for_tiles(Top first_row, Bottom last_row, Left first_column, Right last_column,
                        Body &&body, tile most = {}) {
    fw::parallel_for_tiles(current_pool(), first_row, last_row, first_column, last_column,
                           std::forward<Body>(body), most);
}

/// Returns an index for which predicate(index) is true, not always the lowest, and stops the rest
/// of the loop. An exception that comes after the find is dropped.
template <class First, class Last, class Predicate, class Index = detail::index_t<First, Last>>
std::optional<Index> parallel_find_any(fw_pool *pool, First first, Last last, Predicate &&predicate,
                                       grain most = {}) {
    const detail::indices<Index> range(first, last);
    std::optional<Index> found;
    detail::siblings *ranges = nullptr;
    detail::callbacks loop([&](size_t begin, size_t end) {
        Index index = range.at(begin);
        const Index limit = range.at(end);
        while (index < limit && !predicate(Index(index))) index++;
        if (index < limit && ranges->cancel()) found = index;
    });
    ranges = &loop;
    const fw_status status = fw_for_stoppable(pool, loop.stop(), 0, range.count(), most.size,
                                              loop.template call<0>, &loop);
    if (!found) loop.finish(status);
    return found;
}

template <class First, class Last, class Predicate, class Index = detail::index_t<First, Last>>
std::optional<Index> parallel_find_any(First first, Last last, Predicate &&predicate,
                                       grain most = {}) {
    return fw::parallel_find_any(current_pool(), first, last, predicate, most);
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
    detail::callbacks loop(totals.folding(range, std::forward<Fold>(fold)),
                           [&](void *left, const void *right) { totals.absorb(left, right); });
    auto result = totals.empty();
    const fw_reducer reducer = {sizeof result, loop.template call<0>, loop.template call<1>};
    loop.finish(fw_reduce_stoppable(pool, loop.stop(), 0, range.count(), most.size, &reducer, &loop,
                                    std::addressof(result)));
    return totals.take(result);
}

template <class First, class Last, class Identity, class Fold, class Combine,
          class = detail::index_t<First, Last>>
auto parallel_reduce(First first, Last last, const Identity &identity, Fold &&fold,
                     Combine &&combine, grain most = {}) {
    return fw::parallel_reduce(current_pool(), first, last, identity, std::forward<Fold>(fold),
                               combine, most);
}

/// A prefix sum, which returns the reduction. scan(total, index) or scan(total, begin, end) does
/// what `fold` does, and writes the output: its total arrives with all earlier indices in it. It
/// sees each index once, and after `fold` if that sees it too. A total must be copyable.
template <class First, class Last, class Identity, class Fold, class Combine, class Scan,
          class Index = detail::index_t<First, Last>>
auto parallel_scan(fw_pool *pool, First first, Last last, const Identity &identity, Fold &&fold,
                   Combine &&combine, Scan &&scan) {
    const detail::indices<Index> range(first, last);
    detail::totals totals(identity, combine);
    detail::callbacks loop(
        totals.folding(range, std::forward<Fold>(fold)),
        [&](void *left, const void *right) { totals.absorb(totals.unshare(left), right); },
        totals.folding(range, std::forward<Scan>(scan)));
    auto result = totals.empty();
    const fw_scanner scanner = {sizeof result, loop.template call<0>, loop.template call<1>,
                                loop.template call<2>};
    loop.finish(fw_scan_stoppable(pool, loop.stop(), 0, range.count(), &scanner, &loop,
                                  std::addressof(result)));
    return totals.take(result);
}

template <class First, class Last, class Identity, class Fold, class Combine, class Scan,
          class = detail::index_t<First, Last>>
auto parallel_scan(First first, Last last, const Identity &identity, Fold &&fold, Combine &&combine,
                   Scan &&scan) {
    return fw::parallel_scan(current_pool(), first, last, identity, std::forward<Fold>(fold),
                             combine, std::forward<Scan>(scan));
}

} // namespace fw

#endif
