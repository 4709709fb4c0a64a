/* Misuses a handle, for FW_CHECKED to report.
 * usage: misused [SCHEDULER MISUSE]; without arguments it lists the schedulers' numbers. */
#include <forkwise.h>

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static bool is(const char *text, const char *other) {
    return strcmp(text, other) == 0;
}

FW_TASK(int, leaf) {
    return 1;
}

FW_VOID_TASK(stranger, (FW_HANDLE(leaf) *, handle)) {
    FW_JOIN(*handle, leaf);
}

FW_VOID_TASK(misuse, (const char *, how)) {
    FW_HANDLE(leaf) handle, copy;
    FW_FORK(handle, leaf);
    copy = handle;
    if (is(how, "never")) return;
    if (is(how, "stranger")) FW_CALL(stranger, &handle);
    if (is(how, "after-join-all")) FW_JOIN_ALL();
    if (is(how, "copy")) FW_JOIN(handle, leaf);
    FW_JOIN(copy, leaf);
    if (is(how, "twice")) FW_JOIN(copy, leaf);
}

/* The misuse is in the leaf that runs last, by when the adaptive scheduler makes plain calls. */
FW_VOID_TASK(tree, (int, depth), (const char *, how)) {
    if (depth == 0) {
        FW_CALL(misuse, how);
        return;
    }
    FW_HANDLE(tree) left;
    FW_FORK(left, tree, depth - 1, how);
    FW_CALL(tree, depth - 1, "none");
    FW_JOIN(left, tree);
}

int main(int argc, char **argv) {
    if (argc != 3) {
        for (int number = 1; fw_scheduler_name((fw_scheduler)number); number++)
            printf("%d\n", number);
        return 0;
    }
    fw_pool_options options = fw_fixed_preset(2);
    options.scheduler = (fw_scheduler)strtol(argv[1], NULL, 10);
    fw_pool *pool;
    if (fw_pool_create(&pool, &options) != FW_OK) return 2;
    fw_status status = FW_RUN(pool, NULL, tree, 12, argv[2]);
    fw_pool_destroy(pool);
    return status == FW_OK ? 0 : 2;
}
