/* fw_for and fw_for_tiles cover what they are given. */
#include "loop_bodies.h"

#include <stdlib.h>

typedef struct coverage {
    unsigned char *visits;
    size_t offset, grain;
} coverage;

static void visit(void *context, size_t begin, size_t end) {
    coverage *self = context;
    CHECK(begin < end && (self->grain == FW_AUTO_GRAIN || end - begin <= self->grain));
    CHECK(fw_worker_index() >= 0);
    for (size_t i = begin; i < end; i++) self->visits[i - self->offset]++;
}

POOL_TEST(a_loop_covers_each_index_once) {
    static const size_t counts[] = {0, 1, 2, 63, 1000, 300000 / SLOWDOWN + 1},
                        grains[] = {FW_AUTO_GRAIN, 1, 77};
    fw_pool *pool = create_pool(options);
    for (size_t c = 0; c < sizeof counts / sizeof *counts; c++) {
        for (size_t g = 0; g < sizeof grains / sizeof *grains; g++) {
            coverage state = {calloc(counts[c] + 1, 1), SIZE_MAX - counts[c], grains[g]};
            CHECK(state.visits);
            CHECK_OK(fw_for(pool, state.offset, SIZE_MAX, state.grain, visit, &state));
            for (size_t i = 0; i <= counts[c]; i++) CHECK_EQUAL(state.visits[i], i < counts[c]);
            free(state.visits);
        }
    }
    CHECK_OK(fw_pool_destroy(pool));
}

POOL_TEST(a_loop_may_cover_every_size_t) {
    fw_pool *pool = create_pool(options);
    static const size_t ends[] = {UINT32_MAX / 2, UINT32_MAX / 2 + 2, UINT32_MAX, SIZE_MAX};
    for (size_t run = 0; run < 12; run++) {
        atomic_size_t total = 0;
        CHECK_OK(fw_for(pool, 0, ends[run % 4], FW_AUTO_GRAIN, add_lengths, &total));
        CHECK(total == ends[run % 4]);
    }
    CHECK_OK(fw_pool_destroy(pool));
}

typedef struct grid {
    size_t rows, columns; /* the most in a tile */
    unsigned char visits[210][140];
} grid;

static void visit_tile(void *a_grid, fw_tile tile) {
    grid *self = a_grid;
    CHECK(tile.row_begin < tile.row_end && tile.column_begin < tile.column_end);
    CHECK(!self->rows || tile.row_end - tile.row_begin <= self->rows);
    CHECK(!self->columns || tile.column_end - tile.column_begin <= self->columns);
    for (size_t row = tile.row_begin; row < tile.row_end; row++)
        for (size_t column = tile.column_begin; column < tile.column_end; column++)
            self->visits[row][column]++;
}

POOL_TEST(tiles_cover_each_cell_once) {
    static const fw_tile areas[] = {
        {3, 203, 5, 136}, {7, 8, 0, 140}, {0, 210, 9, 10}, {4, 4, 0, 9}};
    static const size_t sides[] = {FW_AUTO_GRAIN, 1, 17, SIZE_MAX};
    fw_pool *pool = create_pool(options);
    for (size_t shape = 0; shape < 64; shape++) {
        fw_tile area = areas[shape / 16];
        grid state = {.rows = sides[shape % 4], .columns = sides[shape / 4 % 4]};
        CHECK_OK(fw_for_tiles(pool, area, state.rows, state.columns, visit_tile, &state));
        for (size_t row = 0; row < 210; row++)
            for (size_t column = 0; column < 140; column++)
                CHECK_EQUAL(state.visits[row][column],
                            row >= area.row_begin && row < area.row_end &&
                                column >= area.column_begin && column < area.column_end);
    }
    CHECK_STATUS(fw_for_tiles(pool, (fw_tile){0, 1, 2, 1}, 1, 1, visit_tile, nullptr),
                 FW_BAD_RANGE);
    CHECK_STATUS(fw_for_tiles(pool, (fw_tile){0, SIZE_MAX, 0, 2}, 1, 1, visit_tile, nullptr),
                 FW_BAD_RANGE);
    CHECK_OK(fw_pool_destroy(pool));
}

TEST(bad_loops_are_refused_with_the_cause) {
    fw_pool *pool = create_pool((fw_pool_options){.threads = 1});
    CHECK_STATUS(fw_for(pool, 2, 1, 1, visit, NULL), FW_BAD_RANGE);
    CHECK_STATUS(fw_for(pool, 0, 1, 1, NULL, NULL), FW_NULL_ARGUMENT);
    CHECK_STATUS(fw_for(NULL, 0, 1, 1, visit, NULL), FW_NULL_ARGUMENT);
    CHECK_OK(fw_pool_destroy(pool));
}
