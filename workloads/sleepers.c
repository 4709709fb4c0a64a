#include "support/durations.h"
#include "support/shapes.h"

DEFINE_LEAF_TREE(sleepers, sleep_for)

static fw_status run(fw_trial *trial) {
    return FW_RUN(trial->pool, &trial->answer, sleepers, trial->size, trial->threshold);
}

static void serial(fw_trial *trial) {
    for (trial->answer = 0; trial->answer < (uint64_t)trial->size; trial->answer++)
        sleep_for(trial->threshold);
}

FW_WORKLOAD(.name = "sleepers",
            .summary = "a binary tree whose leaves sleep, for many more threads than cores",
            .size_unit = "leaves", .size = {256, 1, 0}, TASK_DURATION(1000000),
            .setup = expect_size_leaves, .run = run, .serial = serial)
