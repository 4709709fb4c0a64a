/* Futures that are settled by hand. The promise is the travelling reference. */
#include "services/future.h"

struct fw_promise {
    fw_future future;
};

fw_status fw_promise_create(fw_promise **promise, fw_future **future) {
    static const fw_future_type type = {FW_FUTURE_WORK, .execute = NULL};
    if (!promise) return fw_future_refuse(NULL, future, FW_NULL_ARGUMENT);
    *promise = fw_future_create(sizeof **promise, &type, FW_HELD, NULL, NULL);
    if (!*promise) return fw_future_refuse(NULL, future, FW_NO_MEMORY);
    fw_future_hand_out(&(*promise)->future, future);
    return FW_OK;
}

static fw_status settle(fw_promise *promise, void *value, int error) {
    if (!promise) return FW_NULL_ARGUMENT;
    fw_future *future = &promise->future;
    fw_status status = fw_future_check(future);
    if (status != FW_OK) return status;
    if (!fw_completion_advance(&future->completion, FW_HELD, FW_DECIDED)) return FW_SETTLED;
    future->value = value;
    if (error) fw_future_set_error(future, error);
    fw_future_retain(future); /* a thread that this wakes may release both handles */
    fw_future_finish(future, error ? FW_FAILED : FW_OK);
    return FW_OK;
}

fw_status fw_promise_complete(fw_promise *promise, void *value) {
    return settle(promise, value, 0);
}

fw_status fw_promise_fail(fw_promise *promise, int error) {
    return error ? settle(promise, NULL, error) : FW_BAD_ERROR;
}

void fw_promise_release(fw_promise *promise) {
    if (!promise) return;
    if (fw_future_check(&promise->future) == FW_OK) fw_future_cancel_unstarted(&promise->future);
    fw_future_release(&promise->future);
}
