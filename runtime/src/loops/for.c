/* Loops without a result, in one dimension or two. */
#include "loops/range.h"

static inline fw_status run(fw_range_loop *loop, size_t grain) {
    fw_status status = loop->function ? fw_range_check(loop->pool, loop->job.begin, loop->job.end)
                                      : FW_NULL_ARGUMENT;
    if (status != FW_OK || loop->job.begin == loop->job.end) return status;
    return grain == FW_AUTO_GRAIN ? fw_range_enter(loop, fw_range_share, loop)
                                  : fw_range_halve(loop, grain, NULL, NULL);
}

fw_status fw_for(fw_pool *pool, size_t begin, size_t end, size_t grain, fw_range_function *body,
                 void *context) {
    fw_range_loop loop = {.pool = pool,
                          .job.begin = begin,
                          .job.end = end,
                          .job.body = {body, NULL, context},
                          .function = (uintptr_t)body};
    return run(&loop, grain);
}

typedef struct stoppable {
    fw_range_loop loop;
    fw_range_function *body;
    void *context;
} stoppable;

static void run_unless_stopped(void *a_stoppable, size_t begin, size_t end) {
    stoppable *self = a_stoppable;
    if (!fw_range_is_cut(&self->loop)) self->body(self->context, begin, end);
}

fw_status fw_for_stoppable(fw_pool *pool, fw_stop *stop, size_t begin, size_t end, size_t grain,
                           fw_range_function *body, void *context) {
    stoppable self = {{.pool = pool,
                       .job.begin = begin,
                       .job.end = end,
                       .job.body = {run_unless_stopped, NULL, &self},
                       .function = (uintptr_t)body,
                       .job.is_stoppable = true,
                       .stop = stop},
                      body,
                      context};
    return run(&self.loop, grain);
}

/* --- Tiles, numbered row by row --- */

/* An automatic tile of doubles fits in 32 KiB, and is cut further until each thread has a few. */
enum { LARGEST_SIDE = 64, TILES_FOR_EACH_THREAD = 8 };

typedef struct tiling {
    fw_range_loop *loop;
    fw_tile area;
    size_t rows, columns; /* of a tile */
    size_t across;
    fw_tile_function *body;
    void *context;
} tiling;

static size_t tiles_in(size_t length, size_t side) {
    return (length - 1) / side + 1;
}

static size_t end_of(size_t begin, size_t side, size_t limit) {
    return side < limit - begin ? begin + side : limit;
}

static void run_tiles(void *a_tiling, size_t begin, size_t end) {
    const tiling *self = a_tiling;
    for (size_t index = begin; index < end && !fw_range_is_cut(self->loop); index++) {
        size_t row = self->area.row_begin + index / self->across * self->rows;
        size_t column = self->area.column_begin + index % self->across * self->columns;
        self->body(self->context,
                   (fw_tile){row, end_of(row, self->rows, self->area.row_end), column,
                             end_of(column, self->columns, self->area.column_end)});
    }
}

static size_t automatic_side(size_t length, size_t tiles_the_other_way, size_t wanted) {
    size_t side = length / tiles_in(wanted, tiles_the_other_way);
    return side < 1 ? 1 : side < LARGEST_SIDE ? side : LARGEST_SIDE;
}

static fw_status for_tiles(fw_range_loop loop, fw_tile area, size_t rows, size_t columns,
                           fw_tile_function *body, void *context) {
    fw_pool *pool = loop.pool;
    fw_status status = body ? fw_range_check(pool, area.row_begin, area.row_end) : FW_NULL_ARGUMENT;
    if (status == FW_OK) status = fw_range_check(pool, area.column_begin, area.column_end);
    size_t height = area.row_end - area.row_begin, width = area.column_end - area.column_begin;
    if (status != FW_OK || height == 0 || width == 0) return status;
    size_t wanted = TILES_FOR_EACH_THREAD * (size_t)fw_pool_settings(pool)->threads;
    if (rows == FW_AUTO_GRAIN)
        rows = automatic_side(height, tiles_in(width, columns ? columns : LARGEST_SIDE), wanted);
    if (columns == FW_AUTO_GRAIN) columns = automatic_side(width, tiles_in(height, rows), wanted);
    tiling self = {&loop, area, rows, columns, tiles_in(width, columns), body, context};
    size_t down = tiles_in(height, rows);
    if (__builtin_mul_overflow(down, self.across, &loop.job.end)) return FW_BAD_RANGE;
    loop.job.body = (fw_loop_body){run_tiles, NULL, &self};
    loop.function =
        (uintptr_t)body + (uintptr_t)__builtin_clzll(height / down * (width / self.across));
    return run(&loop, FW_AUTO_GRAIN);
}

fw_status fw_for_tiles(fw_pool *pool, fw_tile area, size_t rows, size_t columns,
                       fw_tile_function *body, void *context) {
    return for_tiles((fw_range_loop){.pool = pool}, area, rows, columns, body, context);
}

fw_status fw_for_tiles_stoppable(fw_pool *pool, fw_stop *stop, fw_tile area, size_t rows,
                                 size_t columns, fw_tile_function *body, void *context) {
    fw_range_loop loop = {.pool = pool, .job.is_stoppable = true, .stop = stop};
    return for_tiles(loop, area, rows, columns, body, context);
}
