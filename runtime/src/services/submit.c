/* Futures that start in the pool's queue: actions, and typed tasks. */
#include "services/future.h"

#include <string.h>

static fw_status submit(fw_future *made, fw_future **handle) {
    if (!made) return fw_future_refuse(NULL, handle, FW_NO_MEMORY);
    fw_future_hand_out(made, handle);
    fw_status status = fw_pool_submit(made->pool, &made->work);
    return status == FW_OK ? FW_OK : fw_future_refuse(made, handle, status);
}

fw_status fw_submit(fw_pool *pool, fw_future **future, const fw_action *action) {
    static const fw_future_type type = {FW_FUTURE_WORK, .execute = fw_future_execute};
    fw_status status = fw_action_check(pool, action);
    if (status != FW_OK) return fw_future_refuse(NULL, future, status);
    return submit(fw_future_create(sizeof(fw_future), &type, FW_QUEUED, pool, action), future);
}

typedef struct typed_future {
    fw_future future;
    uintptr_t task;   /* constant; tells FW_GET whose result this is */
    fw_record record; /* the arguments, and then the result */
} typed_future;

static int run_record(void *arg, void **value) {
    (void)value;
    typed_future *typed = arg;
    fw_pool_run_here(typed->future.pool, NULL, &typed->record);
    return 0;
}

static const fw_future_type typed_type = {FW_FUTURE_WORK, .execute = fw_future_execute};

fw_status fw_submit_record(fw_pool *pool, fw_future **future, const fw_record *root) {
    fw_status status = root ? fw_pool_check(pool) : FW_NULL_ARGUMENT;
    if (status != FW_OK) return fw_future_refuse(NULL, future, status);
    typed_future *typed = fw_future_create(sizeof *typed, &typed_type, FW_QUEUED, pool, NULL);
    if (!typed) return submit(NULL, future);
    typed->future.function = run_record;
    typed->future.arg = typed;
    typed->task = root->task;
    memcpy(&typed->record, root, sizeof *root);
    return submit(&typed->future, future);
}

fw_status fw_future_get_record(fw_future *future, fw_record *root, fw_thunk *task,
                               fw_duration timeout) {
    if (root) root->task = 0;
    if (!future || !root) return FW_NULL_ARGUMENT;
    if (fw_future_type_of(future) != &typed_type) return FW_WRONG_TYPE;
    typed_future *typed = FW_CONTAINER_OF(future, typed_future, future);
    if (typed->task != (uintptr_t)task) return FW_WRONG_TYPE;
    fw_status status = fw_future_get(future, NULL, timeout);
    if (status == FW_OK || (status == FW_CANCELLED && fw_future_stage(future) == FW_STARTED)) {
        root->task = typed->task;
        memcpy(root->payload, typed->record.payload, sizeof root->payload);
    }
    return status;
}
