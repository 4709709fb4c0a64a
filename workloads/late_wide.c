#include "support/durations.h"
#include "support/join_order.h"
#include "support/shapes.h"

enum { START, JOIN };
enum { MOST_LEAVES = 10000 }; /* their handles lie on the stack */

static bool oldest_first;

FW_TASK(uint64_t, leaf, (int64_t, ns)) {
    work_for(ns);
    return 1;
}

FW_TASK(uint64_t, wide, (int64_t, count), (int64_t, ns)) {
    FW_HANDLE(leaf) leaves[count];
    for (int i = 0; i < count; i++) FW_FORK(leaves[i], leaf, ns);
    uint64_t ran = 0;
    JOIN_AND_ADD(ran, leaves, (int)count, leaf, oldest_first);
    return ran;
}

DEFINE_APPROACH(wide)

static const char *setup(fw_trial *trial) {
    oldest_first = trial->parameters[JOIN];
    return expect_size_leaves(trial);
}

static fw_status run(fw_trial *trial) {
    bool warm = trial->parameters[START];
    trial->expected = approach_count(warm, trial->size);
    return FW_RUN(trial->pool, &trial->answer, approach, warm, LATE_DEPTH, trial->size,
                  trial->threshold);
}

FW_WORKLOAD(.name = "late-wide",
            .summary =
                "one loop forks slow leaves, deep below tiny forks: work that could be hidden",
            .size_unit = "leaves", .size = {200, 1, MOST_LEAVES}, TASK_DURATION(100000),
            .parameters = {START_PARAMETER, JOIN_ORDER_PARAMETER}, .setup = setup, .run = run,
            .serial = work_in_a_loop)
