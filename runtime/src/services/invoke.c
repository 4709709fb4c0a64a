/* Submitting several actions, and returning only when none of them is running. */
#include "services/combination.h"

static fw_status submit_all(fw_pool *pool, fw_future **futures, const fw_action *actions,
                            size_t count) {
    for (size_t i = 0; i < count; i++) futures[i] = NULL;
    fw_status status = fw_pool_check(pool);
    for (size_t i = 0; i < count && status == FW_OK; i++)
        status = fw_action_check(pool, actions ? &actions[i] : NULL);
    for (size_t i = 0; i < count && status == FW_OK; i++)
        status = fw_submit(pool, &futures[i], &actions[i]);
    return status;
}

/* Newest first, or a worker that one cancellation frees would start the next task. */
static void end_all(fw_future **futures, size_t count) {
    for (size_t i = count; i-- > 0;)
        if (futures[i]) fw_future_cancel(futures[i]);
    for (size_t i = 0; i < count; i++)
        if (futures[i]) fw_future_await_end(futures[i]);
}

fw_status fw_invoke_all(fw_pool *pool, fw_future **futures, const fw_action *actions, size_t count,
                        fw_duration timeout) {
    if (!futures && count > 0) return FW_NULL_ARGUMENT;
    fw_instant deadline = fw_deadline(timeout);
    fw_status status = submit_all(pool, futures, actions, count);
    for (size_t i = 0; i < count && status == FW_OK && deadline == FW_FOREVER; i++)
        if (fw_future_help(futures[i]) && fw_future_outcome(futures[i]) == FW_CANCELLED &&
            fw_stop_requested())
            status = FW_STOPPED;
    for (size_t i = 0; i < count && status == FW_OK; i++)
        status = fw_future_await(futures[i], deadline);
    if (status != FW_OK) end_all(futures, count);
    return status;
}

fw_status fw_invoke_any(fw_pool *pool, fw_future **futures, const fw_action *actions, size_t count,
                        size_t *winner, fw_duration timeout) {
    if (count == 0) return FW_NO_INPUTS;
    if (!futures) return FW_NULL_ARGUMENT;
    fw_instant deadline = fw_deadline(timeout);
    fw_future *first = NULL;
    void *won = NULL;
    fw_status status = submit_all(pool, futures, actions, count);
    if (status == FW_OK) status = fw_future_first_success(&first, futures, count);
    if (status == FW_OK) {
        status = fw_future_await(first, deadline);
        /* Cancelling fails only if it has been decided after all. */
        if (status == FW_OK || fw_future_cancel(first) != FW_OK) {
            fw_future_await_end(first);
            fw_status outcome = fw_future_get(first, &won, FW_NO_WAIT);
            if (status != FW_STOPPED || outcome != FW_CANCELLED) status = outcome;
        }
    }
    fw_future_release(first);
    end_all(futures, count);
    for (size_t i = 0; i < count && winner && status == FW_OK; i++)
        if (futures[i] == won) *winner = i;
    return status;
}
