#include "support/durations.h"
#include "support/shapes.h"

enum { TOOTH, FORK, REACH, START };
enum { SUBTREE_LEAVES = 8, MOST_TEETH = 10000 }; /* each tooth is a stack frame */

static int64_t leaves_per_tooth;
static bool fork_the_spine;

DEFINE_LEAF_TREE(tooth, work_for)

FW_TASK(uint64_t, spine, (int64_t, teeth), (int64_t, ns)) {
    if (teeth == 0) return 0;
    if (fork_the_spine) {
        FW_HANDLE(spine) rest;
        FW_FORK(rest, spine, teeth - 1, ns);
        uint64_t here = FW_CALL(tooth, leaves_per_tooth, ns);
        return FW_JOIN(rest, spine) + here;
    }
    FW_HANDLE(tooth) here;
    FW_FORK(here, tooth, leaves_per_tooth, ns);
    uint64_t rest = FW_CALL(spine, teeth - 1, ns);
    return FW_JOIN(here, tooth) + rest;
}

DEFINE_APPROACH(spine)

static const char *setup(fw_trial *trial) {
    leaves_per_tooth = trial->parameters[TOOTH] ? SUBTREE_LEAVES : 1;
    fork_the_spine = trial->parameters[FORK];
    fw_trial_count(trial, "leaves", (double)(trial->size * leaves_per_tooth));
    trial->expected = (uint64_t)trial->size;
    return NULL;
}

static fw_status run(fw_trial *trial) {
    bool warm = trial->parameters[START];
    trial->expected = approach_count(warm, trial->size) * leaves_per_tooth;
    return FW_RUN(trial->pool, &trial->answer, approach, warm,
                  trial->parameters[REACH] ? LATE_DEPTH : 0, trial->size,
                  trial->threshold / leaves_per_tooth);
}

FW_WORKLOAD(.name = "comb", .summary = "a long spine of slow teeth: work that could be hidden",
            .size_unit = "teeth", .size = {400, 1, MOST_TEETH}, TASK_DURATION(50000),
            .parameters = {{.name = "tooth",
                            .summary = "one leaf, or a subtree of eight that share its time",
                            .choices = "leaf,subtree"},
                           {.name = "fork",
                            .summary = "which side is forked; the other is called",
                            .choices = "tooth,spine"},
                           {.name = "reach",
                            .summary = "at the root, or below tiny pending forks",
                            .choices = "root,late"},
                           START_PARAMETER},
            .setup = setup, .run = run, .serial = work_in_a_loop)
