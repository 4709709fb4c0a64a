#include "support/durations.h"
#include "support/shapes.h"

DEFINE_LEAF_TREE(tree, work_for)

static fw_status run(fw_trial *trial) {
    return FW_RUN(trial->pool, &trial->answer, tree, trial->size, trial->threshold);
}

FW_WORKLOAD(.name = "tree", .summary = "a balanced binary tree whose leaves last the threshold",
            .size_unit = "leaves", .size = {1000, 1, 0}, TASK_DURATION(1000),
            .setup = expect_size_leaves, .run = run, .serial = work_in_a_loop)
