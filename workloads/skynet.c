#include "support/join_order.h"

#include <forkwise/workload.h>

enum { CHILDREN = 10 };

static bool oldest_first;

/* A node's index is its path from the root, read as a decimal number. */
static uint64_t plain_skynet(uint64_t index, int depth) {
    if (depth == 0) return index;
    uint64_t total = 0;
    for (int i = 0; i < CHILDREN; i++) total += plain_skynet(index * CHILDREN + i, depth - 1);
    return total;
}

FW_TASK(uint64_t, skynet, (uint64_t, index), (int, depth)) {
    if (depth == 0) return index;
    FW_HANDLE(skynet) children[CHILDREN];
    for (int i = 0; i < CHILDREN; i++)
        FW_FORK(children[i], skynet, index * CHILDREN + i, depth - 1);
    uint64_t total = 0;
    JOIN_AND_ADD(total, children, CHILDREN, skynet, oldest_first);
    return total;
}

static const char *setup(fw_trial *trial) {
    oldest_first = trial->parameters[0];
    uint64_t leaves = 1;
    for (int64_t level = 0; level < trial->size; level++) leaves *= CHILDREN;
    fw_trial_count(trial, "leaves", (double)leaves);
    trial->expected = leaves * (leaves - 1) / 2;
    return NULL;
}

static fw_status run(fw_trial *trial) {
    return FW_RUN(trial->pool, &trial->answer, skynet, 0, (int)trial->size);
}

static void serial(fw_trial *trial) {
    trial->answer = plain_skynet(0, (int)trial->size);
}

FW_WORKLOAD(.name = "skynet", .summary = "ten children a node, and leaves that return their index",
            .size_unit = "depth", .size = {6, 0, 9}, .parameters = {JOIN_ORDER_PARAMETER},
            .setup = setup, .run = run, .serial = serial)
