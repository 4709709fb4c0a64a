#include "support/submitting.h"

static int add_one(void *unused, void **value) {
    (void)unused;
    *value = as_argument((uintptr_t)*value + 1);
    return 0;
}

static fw_status run(fw_trial *trial) {
    fw_pool *runner = trial->parameters[0] ? trial->pool : NULL;
    fw_promise *start;
    fw_future *last;
    fw_status status = fw_promise_create(&start, &last);
    if (status != FW_OK) return status;
    for (int64_t i = 0; i < trial->size; i++) {
        fw_future *next;
        status = fw_future_then(last, runner, &next, &(fw_action){.function = add_one});
        if (status != FW_OK) break;
        fw_future_release(last);
        last = next;
    }
    void *count = NULL;
    if (status == FW_OK) status = fw_promise_complete(start, NULL);
    if (status == FW_OK) status = fw_future_get(last, &count, FW_FOREVER);
    fw_promise_release(start);
    fw_future_release(last);
    trial->answer = (uintptr_t)count;
    return status;
}

FW_WORKLOAD(.name = "continuations", .summary = "builds a chain of continuations, then sets it off",
            .style = FW_SUBMITTING, .size_unit = "links", .size = {100000, 1, 0},
            .parameters = {{.name = "on",
                            .summary = "where each link runs",
                            .choices = "caller,pool"}},
            .setup = expect_size_tasks, .run = run)
