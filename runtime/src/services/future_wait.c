/* Waiting for a future: by running its task, behind a spare thread, or plainly. */
#include "services/cascade.h"
#include "services/future.h"

typedef struct waiter {
    fw_urgent_listener urgent;
    fw_parker parker;
    fw_lock lock;          /* guards stalled_pool */
    fw_pool *stalled_pool; /* the pool that counts this thread as stalled, or NULL */
} waiter;

static void end_stall(waiter *self) {
    fw_lock_acquire(&self->lock);
    if (self->stalled_pool) fw_pool_stall_end(self->stalled_pool);
    self->stalled_pool = NULL;
    fw_lock_release(&self->lock);
}

static void wake(fw_urgent_listener *urgent) {
    fw_unpark(&FW_CONTAINER_OF(urgent, waiter, urgent)->parker);
}

/* The settler ends the stall. If that were left to the woken thread, the settler's next task could
 * find every other thread still counted, and be told wrongly that the pool has starved. */
static void wake_stalled(fw_urgent_listener *urgent) {
    end_stall(FW_CONTAINER_OF(urgent, waiter, urgent));
    wake(urgent);
}

/* Ends a wait that gave up with `status`. */
static fw_status stop_listening(fw_future *future, waiter *self, fw_status status) {
    if (fw_completion_unlisten(&future->completion, &self->urgent.listener)) return status;
    while (!fw_park(&self->parker, FW_FOREVER)) continue; /* the settler has yet to touch `self` */
    return FW_OK;
}

static fw_status block(fw_future *future, fw_instant deadline) {
    waiter self = {.urgent.wake = wake};
    if (!fw_completion_listen(&future->completion, &self.urgent.listener)) return FW_OK;
    fw_status status = fw_wait(&self.parker, deadline);
    return status == FW_OK ? FW_OK : stop_listening(future, &self, status);
}

static fw_status block_unless_starved(fw_future *future) {
    waiter self = {.urgent.wake = wake_stalled};
    fw_lock_acquire(&self.lock);
    bool is_pending = fw_completion_listen(&future->completion, &self.urgent.listener);
    bool may_wait = is_pending && fw_pool_stall_begin(future->pool);
    if (may_wait) self.stalled_pool = future->pool;
    fw_lock_release(&self.lock);
    if (!is_pending) return FW_OK;

    fw_status status = may_wait ? fw_wait(&self.parker, FW_FOREVER) : FW_STARVED;
    if (status == FW_OK) return FW_OK;
    end_stall(&self);
    return stop_listening(future, &self, status);
}

/* Where the pool cannot take the work back cheaply, it later finds it claimed, and drops it. */
static bool run_here(fw_future *future) {
    const fw_future_type *type = fw_future_type_of(future);
    if (type->repeats || !fw_completion_advance(&future->completion, FW_QUEUED, FW_STARTED))
        return false;
    bool is_withdrawn = fw_pool_withdraw(future->pool, &future->work, true);
    type->execute(future);
    if (is_withdrawn) fw_future_release(future);
    return true;
}

fw_status fw_future_await(fw_future *future, fw_instant deadline) {
    if (fw_future_poll(future)) return FW_OK;
    if (fw_deadline_passed(deadline)) return FW_TIMED_OUT;
    if (deadline != FW_FOREVER || !future->pool || future->pool != fw_current_pool())
        return block(future, deadline);
    if (fw_stop_requested()) return FW_STOPPED;
    if (fw_pool_settings(future->pool)->plain_blocking == FW_ON)
        return block_unless_starved(future);
    return run_here(future) ? FW_OK : block(future, deadline);
}

void fw_future_await_end(fw_future *future) {
    const fw_scope *callers = fw_scope_swap(NULL);
    block(future, FW_FOREVER);
    fw_scope_swap(callers);
}

fw_status fw_future_get(fw_future *future, void **value, fw_duration timeout) {
    fw_status status = fw_future_check(future);
    if (status == FW_OK && !fw_future_poll(future))
        status = fw_future_await(future, fw_deadline(timeout));
    if (status != FW_OK) return status;
    if (value) *value = future->value;
    status = fw_future_outcome(future);
    if (status == FW_FAILED) fw_future_observe(future);
    return status;
}

bool fw_future_poll(fw_future *future) {
    return future && (fw_completion_state(&future->completion) & FW_IS_SETTLED);
}

int fw_future_error(fw_future *future) {
    return fw_future_get(future, NULL, FW_NO_WAIT) == FW_FAILED ? future->error : 0;
}
