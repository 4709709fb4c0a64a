#include "support/join_order.h"

#include <forkwise/workload.h>

enum { LARGEST_BOARD = 16 };

static const uint64_t solutions[LARGEST_BOARD + 1] = {
    1, 1, 0, 0, 2, 10, 4, 40, 92, 352, 724, 2680, 14200, 73712, 365596, 2279184, 14772512};

static int serial_rows;
static bool oldest_first;

/* Each mask has a bit per column of the next row: free of queens, or attacked along a diagonal. */
static uint64_t plain_queens(uint32_t unused, uint32_t rising, uint32_t falling) {
    if (unused == 0) return 1;
    uint64_t found = 0;
    for (uint32_t legal = unused & ~(rising | falling); legal != 0; legal &= legal - 1) {
        uint32_t queen = legal & -legal;
        found += plain_queens(unused ^ queen, (rising | queen) << 1, (falling | queen) >> 1);
    }
    return found;
}

FW_TASK(uint64_t, queens, (int, rows), (uint32_t, unused), (uint32_t, rising),
        (uint32_t, falling)) {
    if (rows <= serial_rows) return rows == 0 ? 1 : plain_queens(unused, rising, falling);
    FW_HANDLE(queens) placements[LARGEST_BOARD];
    int count = 0;
    for (uint32_t legal = unused & ~(rising | falling); legal != 0; legal &= legal - 1) {
        uint32_t queen = legal & -legal;
        FW_FORK(placements[count], queens, rows - 1, unused ^ queen, (rising | queen) << 1,
                (falling | queen) >> 1);
        count++;
    }
    uint64_t found = 0;
    JOIN_AND_ADD(found, placements, count, queens, oldest_first);
    return found;
}

static uint32_t all_columns(const fw_trial *trial) {
    return (UINT32_C(1) << trial->size) - 1;
}

static const char *setup(fw_trial *trial) {
    serial_rows = (int)trial->threshold;
    oldest_first = trial->parameters[0];
    trial->expected = solutions[trial->size];
    return NULL;
}

static fw_status run(fw_trial *trial) {
    return FW_RUN(trial->pool, &trial->answer, queens, (int)trial->size, all_columns(trial), 0, 0);
}

static void serial(fw_trial *trial) {
    trial->answer = plain_queens(all_columns(trial), 0, 0);
}

FW_WORKLOAD(.name = "nqueens", .summary = "a task per legal placement of a queen: wide, irregular",
            .size_unit = "board", .size = {10, 1, LARGEST_BOARD}, .threshold_unit = "rows",
            .threshold = {0, 0, LARGEST_BOARD}, .parameters = {JOIN_ORDER_PARAMETER},
            .setup = setup, .run = run, .serial = serial)
