/* Parallel loops over the indices [begin, end). They block until the loop is over, may be called
 * from any thread, and nest. A short loop runs on the calling thread and wakes nobody. */
#ifndef FORKWISE_PARALLEL_H
#define FORKWISE_PARALLEL_H

#include <forkwise/options.h>
#include <forkwise/stop.h>

/* As a grain: the runtime chooses the ranges, from how long the same function took before. */
#define FW_AUTO_GRAIN ((size_t)0)

typedef void fw_range_function(void *context, size_t begin, size_t end);

/* Calls `body` on disjoint ranges that cover the indices, each of at most `grain`. */
FW_API fw_status fw_for(fw_pool *pool, size_t begin, size_t end, size_t grain,
                        fw_range_function *body, void *context);

/* The same, but no range starts once `stop`, which may be NULL, is requested, or the calling task
 * is asked to stop. FW_STOPPED if that left any out. */
FW_API fw_status fw_for_stoppable(fw_pool *pool, fw_stop *stop, size_t begin, size_t end,
                                  size_t grain, fw_range_function *body, void *context);

/* --- Two dimensions --- */

typedef struct fw_tile {
    size_t row_begin, row_end, column_begin, column_end;
} fw_tile;

typedef void fw_tile_function(void *context, fw_tile tile);

/* Calls `body` on disjoint tiles that cover `area`, each of at most `rows` by `columns`. Either may
 * be FW_AUTO_GRAIN. */
FW_API fw_status fw_for_tiles(fw_pool *pool, fw_tile area, size_t rows, size_t columns,
                              fw_tile_function *body, void *context);
FW_API fw_status fw_for_tiles_stoppable(fw_pool *pool, fw_stop *stop, fw_tile area, size_t rows,
                                        size_t columns, fw_tile_function *body, void *context);

/* --- Reductions and scans. An accumulator is copied as bytes, and may have any size and any
 * alignment. After FW_NO_MEMORY or FW_STOPPED the result is that of only some of the indices. ---
 */

/* The largest, in bytes, that is kept on the stack. A larger one is allocated. */
#define FW_MAX_ACCUMULATOR 1024

/* Adds the indices [begin, end) to `accumulator`. */
typedef void fw_fold_function(void *context, size_t begin, size_t end, void *accumulator);

/* Adds `right`, which covers later indices, to `left`. Associative; need not commute. */
typedef void fw_combine_function(void *context, void *left, const void *right);

typedef struct fw_reducer {
    size_t size; /* of an accumulator */
    fw_fold_function *fold;
    fw_combine_function *combine;
} fw_reducer;

/* `result` holds the identity on entry, and the reduction on return. With a given grain the order
 * of folds and combines depends on the range alone, so floating-point results repeat exactly. */
FW_API fw_status fw_reduce(fw_pool *pool, size_t begin, size_t end, size_t grain,
                           const fw_reducer *reducer, void *context, void *result);
FW_API fw_status fw_reduce_stoppable(fw_pool *pool, fw_stop *stop, size_t begin, size_t end,
                                     size_t grain, const fw_reducer *reducer, void *context,
                                     void *result);

typedef struct fw_scanner {
    size_t size;
    fw_fold_function *fold;
    fw_combine_function *combine;
    /* As `fold`, but the accumulator arrives with all earlier indices in it, so this also writes
     * each index's output. It sees every index once, and after `fold` if that sees it too. */
    fw_fold_function *scan;
} fw_scanner;

/* A prefix sum. `total` holds the identity on entry, and the reduction on return. */
FW_API fw_status fw_scan(fw_pool *pool, size_t begin, size_t end, const fw_scanner *scanner,
                         void *context, void *total);
FW_API fw_status fw_scan_stoppable(fw_pool *pool, fw_stop *stop, size_t begin, size_t end,
                                   const fw_scanner *scanner, void *context, void *total);

#endif
