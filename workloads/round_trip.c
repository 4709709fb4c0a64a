#include "support/submitting.h"

static int successor_of(void *number, void **value) {
    *value = as_argument((uintptr_t)number + 1);
    return 0;
}

static fw_status run(fw_trial *trial) {
    fw_status status = FW_OK;
    void *count = NULL;
    for (int64_t i = 0; i < trial->size && status == FW_OK; i++) {
        fw_future *future;
        status =
            fw_submit(trial->pool, &future, &(fw_action){.function = successor_of, .arg = count});
        if (status != FW_OK) break;
        status = fw_future_get(future, &count, FW_FOREVER);
        fw_future_release(future);
    }
    trial->answer = (uintptr_t)count;
    return status;
}

FW_WORKLOAD(.name = "round-trip",
            .summary = "submits one empty task and waits for it, again and again",
            .style = FW_SUBMITTING, .size_unit = "tasks", .size = {1000, 1, 0},
            .setup = expect_size_tasks, .run = run)
