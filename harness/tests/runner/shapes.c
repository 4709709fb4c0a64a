/* Task graphs whose work and span are known, on a clock that only they advance. */
#include <forkwise/workload.h>

int64_t shapes_clock;

FW_VOID_TASK(spend, (int64_t, ns)) {
    shapes_clock += ns;
}

FW_DECLARE_VOID_TASK(balanced, (int, depth));

/* 1 before the fork, 2 after the join, and 100 a leaf. */
FW_DEFINE_VOID_TASK(balanced, (int, depth)) {
    if (depth == 0) {
        FW_CALL(spend, 100);
        return;
    }
    FW_CALL(spend, 1);
    FW_HANDLE(balanced) left;
    FW_FORK(left, balanced, depth - 1);
    FW_CALL(balanced, depth - 1);
    FW_JOIN(left, balanced);
    FW_CALL(spend, 2);
}

/* The short fork is joined first, and 40 follow it while the long one still runs. */
FW_VOID_TASK(staggered) {
    FW_HANDLE(spend) slow, quick;
    FW_FORK(slow, spend, 100);
    FW_FORK(quick, spend, 10);
    FW_JOIN(quick, spend);
    FW_CALL(spend, 40);
    FW_JOIN(slow, spend);
    FW_CALL(spend, 5);
}

FW_VOID_TASK(fan) {
    FW_HANDLE(spend) forks[3];
    for (int i = 0; i < 3; i++) FW_FORK(forks[i], spend, i == 1 ? 70 : 20);
    FW_JOIN_ALL();
    FW_CALL(spend, 5);
}

static void spend_per_index(void *context, size_t begin, size_t end) {
    (void)context;
    shapes_clock += (int64_t)(end - begin);
}

static fw_status run(fw_trial *trial) {
    switch (trial->parameters[0]) {
    case 0:
        return FW_RUN(trial->pool, NULL, balanced, 4);
    case 1:
        return FW_RUN(trial->pool, NULL, staggered);
    case 2:
        return FW_RUN(trial->pool, NULL, fan);
    default:
        return fw_for(trial->pool, 0, 800, 100, spend_per_index, NULL);
    }
}

FW_WORKLOAD(.name = "shapes", .run = run,
            .parameters = {{.name = "shape", .choices = "balanced,staggered,fan,loop"}})
