/* A future's life: how it is made, run, cancelled, settled and freed. */
#include "services/future.h"

#include "services/cascade.h"

#include <stdlib.h>

fw_status fw_future_check(const fw_future *future) {
    if (!future) return FW_NULL_ARGUMENT;
    uint32_t state = fw_load(&future->completion.state, FW_RELAXED);
    return state >> FW_GENERATION_SHIFT == (uint16_t)fw_generation ? FW_OK : FW_INHERITED;
}

fw_status fw_action_check(const fw_pool *pool, const fw_action *action) {
    return action && action->function ? fw_pool_check(pool) : FW_NULL_ARGUMENT;
}

void *fw_future_create(size_t size, const fw_future_type *type, fw_stage stage, fw_pool *pool,
                       const fw_action *action) {
    static const fw_action nothing;
    fw_future *future = malloc(size);
    if (!future) return NULL;
    if (!action) action = &nothing;
    future->work = (fw_work){&type->work, NULL};
    future->completion = (fw_completion){fw_generation << FW_GENERATION_SHIFT | stage, 1, NULL};
    future->pool = pool;
    future->function = action->function;
    future->cleanup = action->cleanup;
    future->arg = action->arg;
    future->priority = action->priority;
    future->stop = (fw_stop){0};
    return future;
}

void fw_future_hand_out(fw_future *future, fw_future **handle) {
    if (!handle) return;
    future->completion.references++;
    *handle = future;
}

fw_status fw_future_refuse(fw_future *future, fw_future **handle, fw_status status) {
    free(future);
    if (handle) *handle = NULL;
    return status;
}

/* Outcomes. */

void fw_future_observe(fw_future *future) {
    fw_fetch_or(&future->completion.state, FW_IS_OBSERVED, FW_RELAXED);
}

void fw_future_set_error(fw_future *future, int error) {
    const fw_pool_options *settings = future->pool ? fw_pool_settings(future->pool) : NULL;
    future->error = error;
    future->on_error = settings ? settings->on_error : NULL;
    future->error_context = settings ? settings->context : NULL;
}

void fw_future_take_error(fw_future *future, fw_future *failed) {
    fw_future_observe(failed);
    future->error = failed->error;
    if (!failed->on_error) return;
    future->on_error = failed->on_error;
    future->error_context = failed->error_context;
}

void fw_future_settle(fw_future *future, fw_status outcome) {
    fw_listener *listeners = fw_completion_settle(&future->completion, (uint8_t)outcome);
    if (listeners) fw_cascade_notify(listeners);
}

void fw_future_settle_as(fw_future *future, fw_future *input) {
    fw_status outcome = fw_future_outcome(input);
    if (outcome == FW_OK) future->value = input->value;
    if (outcome == FW_FAILED) {
        fw_future_set_error(future, 0);
        fw_future_take_error(future, input);
    }
    fw_future_settle(future, outcome);
}

static void call_handler(void (*on_error)(void *, int), void *context, int error) {
    if (!on_error) return;
    fw_cascade *cascade = fw_cascade_suspend();
    on_error(context, error);
    fw_cascade_resume(cascade);
}

void fw_report_failure(fw_pool *pool, int error) {
    const fw_pool_options *settings = fw_pool_settings(pool);
    call_handler(settings->on_error, settings->context, error);
}

void fw_future_release(fw_future *future) {
    if (!future || !fw_completion_release(&future->completion)) return;
    if (fw_future_outcome(future) == FW_FAILED &&
        !(fw_completion_state(&future->completion) & FW_IS_OBSERVED))
        call_handler(future->on_error, future->error_context, future->error);
    free(future);
}

/* Running. */

int fw_future_call(fw_future *future, void **value) {
    fw_scope scope = {&future->stop, future->pool ? fw_pool_scope(future->pool) : NULL};
    const fw_scope *callers = fw_scope_swap(&scope);
    fw_cascade *cascade = fw_cascade_suspend();
    int error = future->function(future->arg, value);
    fw_cascade_resume(cascade);
    fw_scope_swap(callers);
    return error;
}

void fw_future_clean_up(fw_future *future) {
    if (future->cleanup) {
        fw_cascade *cascade = fw_cascade_suspend();
        future->cleanup(future->arg);
        fw_cascade_resume(cascade);
    }
    future->value = NULL;
}

void fw_future_execute_with(fw_future *future, void *value) {
    int error = fw_future_call(future, &value);
    fw_future_clean_up(future);
    future->value = value;
    if (error) fw_future_set_error(future, error);
    fw_future_settle(future, error ? FW_FAILED : FW_OK);
}

void fw_future_execute(fw_future *future) {
    fw_future_execute_with(future, NULL);
}

void fw_future_run_work(fw_work *work) {
    fw_future *future = FW_CONTAINER_OF(work, fw_future, work);
    fw_cascade cascade;
    fw_cascade_begin(&cascade, true);
    if (fw_completion_advance(&future->completion, FW_QUEUED, FW_STARTED))
        fw_future_type_of(future)->execute(future);
    else
        fw_completion_await_unpin(&future->completion);
    fw_future_release(future);
    fw_cascade_end(&cascade);
}

/* Ending without a run. */

static bool drop(fw_future *future, fw_stage from, fw_status why) {
    if (!fw_completion_advance(&future->completion, from, FW_DECIDED)) {
        fw_completion_await_unpin(&future->completion);
        return false;
    }
    if (fw_future_type_of(future)->retire) fw_future_type_of(future)->retire(future);
    fw_future_clean_up(future);
    fw_future_settle(future, why);
    return true;
}

bool fw_future_drop_work(fw_work *work, fw_status why) {
    fw_future *future = FW_CONTAINER_OF(work, fw_future, work);
    bool is_dropped = drop(future, FW_QUEUED, why);
    fw_future_release(future);
    return is_dropped;
}

bool fw_future_drop_held(fw_future *future) {
    bool is_dropped = drop(future, FW_HELD, FW_CANCELLED);
    fw_future_let_go(future);
    return is_dropped;
}

void fw_future_let_go(fw_future *future) {
    fw_pool *pool = future->pool;
    fw_future_release(future);
    if (pool) fw_pool_drop_hold(pool);
}

void fw_future_make_ready(fw_future *future) {
    int priority = future->priority; /* once queued, a waiting worker may run it and fail */
    if (fw_completion_advance(&future->completion, FW_HELD, FW_QUEUED)) {
        fw_pool_submit_held(future->pool, &future->work, priority);
    } else {
        fw_completion_await_unpin(&future->completion);
        fw_future_let_go(future);
    }
}

static bool cancel(fw_future *future, bool even_if_running) {
    fw_stage found = fw_completion_cancel(&future->completion, even_if_running);
    if (found == FW_STARTED) fw_stop_request(&future->stop);
    if (found == FW_STARTED || found == FW_DECIDED) return found == FW_STARTED;

    const fw_future_type *type = fw_future_type_of(future);
    if (type->retire) type->retire(future);
    bool is_detached = found == FW_HELD && type->detach && type->detach(future);
    bool is_withdrawn = found == FW_QUEUED && fw_pool_withdraw(future->pool, &future->work, false);
    fw_completion_unpin(&future->completion);
    fw_future_clean_up(future);
    fw_future_settle(future, FW_CANCELLED);
    if (is_detached) fw_future_let_go(future);
    if (is_withdrawn) fw_future_release(future);
    return true;
}

bool fw_future_cancel_unstarted(fw_future *future) {
    return cancel(future, false);
}

fw_status fw_future_cancel(fw_future *future) {
    fw_status status = fw_future_check(future);
    if (status != FW_OK) return status;
    /* The cleanup, or the stopped task, may release the caller's handle. */
    fw_future_retain(future);
    status = cancel(future, true) ? FW_OK : FW_SETTLED;
    fw_future_release(future);
    return status;
}
