/* A future's life: how it is made, run, cancelled, settled and freed. */
#include "services/future.h"

#include "base/callback.h"
#include "pool/stall.h"
#include "services/failure.h"
#include "services/trampoline.h"

fw_status fw_action_check(const fw_pool *pool, const fw_action *action) {
    return action && action->function ? fw_pool_check(pool) : FW_NULL_ARGUMENT;
}

fw_status fw_future_refuse(fw_future *future, fw_future **handle, fw_status status) {
    if (future) fw_block_free(future);
    if (handle) *handle = NULL;
    return status;
}

/* Outcomes. */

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

/* Returns the listeners that are left to notify. They need a reference. */
static inline fw_listeners publish(fw_future *future, fw_status outcome) {
    return fw_wake_urgent(fw_completion_settle(&future->completion, (uint8_t)outcome));
}

void fw_future_settle(fw_future *future, fw_status outcome) {
    fw_listeners listeners = publish(future, outcome);
    if (!listeners.oldest) return;
    fw_future_retain(future);
    fw_trampoline_notify(listeners);
}

void fw_future_finish(fw_future *future, fw_status outcome) {
    fw_listeners listeners = publish(future, outcome);
    if (listeners.oldest)
        fw_trampoline_notify(listeners);
    else
        fw_future_release(future);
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

__attribute__((noinline)) static void destroy(fw_future *future) {
    if (fw_future_outcome(future) == FW_FAILED &&
        !(fw_completion_state(&future->completion) & FW_IS_OBSERVED))
        fw_report_to(future->on_error, future->error_context, future->error);
    if (fw_future_type_of(future)->destroy) fw_future_type_of(future)->destroy(future);
    fw_block_free(future);
}

/* Most have nothing to report or to undo, and so need no stack frame here. */
void fw_future_release(fw_future *future) {
    if (!future || !fw_completion_release(&future->completion)) return;
    if (fw_future_outcome(future) == FW_FAILED || fw_future_type_of(future)->destroy)
        destroy(future);
    else
        fw_block_free(future);
}

/* Running. */

/* Only a cancellation or a relay sets the flag. A task that gave up must not pass for a success. */
int fw_future_call(fw_future *future, void **value) {
    fw_scope scope = {&future->stop, fw_this_scope};
    fw_scope_swap(&scope);
    fw_trampoline *trampoline = fw_trampoline_suspend();
    int error;
    FW_CALLBACK(error = future->function(future->arg, value));
    fw_trampoline_resume(trampoline);
    fw_scope_swap(scope.outer);
    if (fw_load(&future->stop.requested, FW_RELAXED))
        fw_completion_cancel(&future->completion, true);
    return error;
}

void fw_future_clean_up(fw_future *future) {
    if (future->cleanup) {
        fw_trampoline *trampoline = fw_trampoline_suspend();
        FW_CALLBACK(future->cleanup(future->arg));
        fw_trampoline_resume(trampoline);
    }
    future->value = NULL;
}

__attribute__((flatten)) void fw_future_execute_with(fw_future *future, void *value) {
    int error = fw_future_call(future, &value);
    fw_future_clean_up(future);
    future->value = value;
    if (error) fw_future_set_error(future, error);
    fw_future_finish(future, error ? FW_FAILED : FW_OK);
}

void fw_future_execute(fw_future *future) {
    fw_future_execute_with(future, NULL);
}

void fw_future_start(fw_future *future) {
    fw_store(&future->work.runner, (int16_t)fw_worker_index(), FW_RELAXED);
    fw_future_type_of(future)->execute(future);
}

void fw_future_run_work(fw_work *work) {
    fw_future *future = FW_CONTAINER_OF(work, fw_future, work);
    fw_trampoline trampoline;
    fw_trampoline_begin(&trampoline, true);
    if (fw_completion_advance(&future->completion, FW_QUEUED, FW_STARTED)) {
        fw_future_start(future);
    } else {
        fw_completion_await_unpin(&future->completion);
        fw_future_release(future);
    }
    fw_trampoline_end(&trampoline);
}

/* Running ahead of its turn. Where the pool cannot take the work back, it later finds it stale. */

void fw_future_run_claimed(fw_future *future) {
    fw_pool *pool = future->pool;
    fw_visit visit;
    fw_visit_as_is(&visit, pool);
    bool is_withdrawn = fw_pool_withdraw(pool, &future->work);
    if (!is_withdrawn) fw_future_retain(future);
    fw_relay relay;
    fw_relay_init(&relay, &future->stop);
    fw_scope scope = {fw_pool_scope(pool)->stop, &relay.scope};
    fw_scope_swap(&scope);
    fw_float_mode float_mode = fw_float_mode_swap(fw_pool_float_mode(pool));
    fw_future_start(future);
    fw_float_mode_swap(float_mode);
    fw_scope_swap(relay.scope.outer);
    if (is_withdrawn)
        fw_pool_end_hold(pool, FW_COMPLETED);
    else
        fw_pool_sweep(pool);
    fw_visit_end(&visit);
}

bool fw_future_is_stale(fw_work *work) {
    return fw_future_is_settled(FW_CONTAINER_OF(work, fw_future, work));
}

void fw_future_end_preference(fw_work *work, bool runs) {
    fw_future *future = FW_CONTAINER_OF(work, fw_future, work);
    if (runs && fw_completion_advance(&future->completion, FW_QUEUED, FW_STARTED))
        fw_future_run_claimed(future);
    fw_future_release(future);
}

/* Once it is queued the future may run, and its pool end, at any moment. A timed wait may be left
 * with the spares that take only preferred work. */
bool fw_future_begin_preferring(fw_future *future, fw_future *awaited) {
    uint32_t state = fw_completion_state(&awaited->completion);
    if (!(state & FW_IS_AWAITED) ||
        (!(state & FW_IS_AWAITED_TIMED) && fw_pool_prefers_own(future->pool)))
        return false;
    fw_future_retain(future);
    fw_pool_hold_more(future->pool);
    return true;
}

void fw_future_end_preferring(fw_future *future, bool is_queued) {
    fw_pool *pool = future->pool;
    if (is_queued)
        fw_pool_prefer(pool, &future->work, 0);
    else
        fw_future_release(future);
    fw_pool_end_hold(pool, FW_ABANDONED);
    fw_stalls_review();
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
    if (pool) fw_pool_end_hold(pool, FW_ABANDONED);
}

void fw_future_enqueue(fw_future *future) {
    bool prefers = fw_future_begin_preferring(future, future);
    if (!fw_pool_submit_held(future->pool, &future->work)) fw_future_let_go(future);
    if (prefers) fw_future_end_preferring(future, true);
}

void fw_future_make_ready(fw_future *future) {
    if (fw_completion_advance(&future->completion, FW_HELD, FW_QUEUED)) {
        fw_future_enqueue(future);
        return;
    }
    fw_completion_await_unpin(&future->completion);
    fw_future_let_go(future);
}

/* The cleanup is part of the task: it runs under a hold, so no wait for the pool returns before it
 * has ended, and within a visit, so it cannot wait for the pool itself. It may release the caller's
 * handle, so this keeps a reference. */
static void end_cancelled(fw_future *future, fw_stage found) {
    const fw_future_type *type = fw_future_type_of(future);
    fw_pool *pool = future->pool;
    bool is_taken = found == FW_QUEUED ? fw_pool_withdraw(pool, &future->work)
                                       : type->detach && type->detach(future);
    if (!is_taken) fw_future_retain(future);
    if (pool && !is_taken) fw_pool_hold_more(pool);
    if (type->retire) type->retire(future);
    fw_completion_unpin(&future->completion);

    fw_visit visit;
    if (pool) fw_visit_as_is(&visit, pool);
    fw_future_clean_up(future);
    fw_future_finish(future, FW_CANCELLED);
    if (!pool) return;
    if (found == FW_QUEUED && !is_taken) fw_pool_sweep(pool);
    fw_visit_end(&visit);
    fw_pool_end_hold(pool, found == FW_QUEUED && is_taken ? FW_ENDED_UNRUN : FW_ABANDONED);
}

static bool cancel(fw_future *future, bool even_if_running) {
    fw_stage found = fw_completion_cancel(&future->completion, even_if_running);
    if (found == FW_STARTED) fw_stop_request(&future->stop);
    if (found == FW_HELD || found == FW_QUEUED) end_cancelled(future, found);
    return found != FW_DECIDED;
}

bool fw_future_cancel_unstarted(fw_future *future) {
    return cancel(future, false);
}

fw_status fw_future_cancel(fw_future *future) {
    fw_status status = fw_future_check(future);
    if (status != FW_OK || cancel(future, false)) return status;
    fw_future_retain(future); /* the stopped task may release the caller's handle */
    status = cancel(future, true) ? FW_OK : FW_SETTLED;
    fw_future_release(future);
    return status;
}
