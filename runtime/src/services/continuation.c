/* Futures that run an action once another has settled. */
#include "services/pending.h"
#include "services/search.h"
#include "services/trampoline.h"

#include <stdlib.h>

typedef struct continuation {
    fw_future future;
    fw_pending_entry listing; /* on a pool, so that shutdown-now need not wait for the input */
    union {
        fw_listener listener;
        void *start_value; /* written once notified, before the future advances */
    };
    fw_future *input; /* its reference goes with the listener */
} continuation;

static size_t on_shutdown(fw_service *service, bool now) {
    return now ? fw_pending_cancel((fw_pending *)service) : 0;
}

static void on_destroy(fw_service *service) {
    free(service);
}

static const fw_service_type service_type = {on_shutdown, on_destroy};

static continuation *continuation_of(fw_future *future) {
    return FW_CONTAINER_OF(future, continuation, future);
}

static void unlist(continuation *self) {
    fw_pool *pool = self->future.pool;
    if (pool) fw_pending_leave(fw_pending_of(pool, &service_type), &self->listing);
}

static void vacate(fw_future *future) {
    fw_pending_vacate(future->pool, &service_type);
}

static void add_inputs(fw_future *future, fw_search *search) {
    if (fw_search_is_first_visit(search))
        fw_search_add(search, continuation_of(future)->input, false);
}

static void execute(fw_future *future) {
    vacate(future);
    fw_future_execute_with(future, continuation_of(future)->start_value);
}

/* Runs the action on this thread, or passes the input's outcome on without it. */
static void settle_here(continuation *self, bool runs) {
    fw_future *future = &self->future;
    if (!fw_completion_advance(&future->completion, FW_HELD, runs ? FW_STARTED : FW_DECIDED)) {
        fw_completion_await_unpin(&future->completion);
    } else if (runs) {
        const fw_scope *settlers = fw_scope_swap(future->pool ? fw_pool_scope(future->pool) : NULL);
        fw_future_start(future);
        fw_scope_swap(settlers);
    } else {
        vacate(future);
        fw_future_clean_up(future);
        fw_future_settle_as(future, self->input);
    }
    fw_future_let_go(future);
}

/* A chain stays on its worker while nothing else is waiting. Through the queue each link would wake
 * another worker, and move there with a cold cache. */
static bool needs_queue(fw_pool *pool) {
    return pool && !(fw_trampoline_leaves_thread_idle() && fw_pool_take_turn(pool));
}

static void proceed(continuation *self, bool needs_success) {
    fw_future *input = self->input;
    bool has_succeeded = fw_future_outcome(input) == FW_OK;
    bool runs = has_succeeded || !needs_success;
    self->start_value = has_succeeded ? input->value : NULL;
    unlist(self);
    if (runs && needs_queue(self->future.pool))
        fw_future_make_ready(&self->future);
    else
        settle_here(self, runs);
    fw_future_release(input);
}

static void notify_then(fw_listener *listener) {
    proceed(FW_CONTAINER_OF(listener, continuation, listener), true);
}

static void notify_after(fw_listener *listener) {
    proceed(FW_CONTAINER_OF(listener, continuation, listener), false);
}

static bool detach(fw_future *future) {
    continuation *self = continuation_of(future);
    if (!fw_completion_unlisten(&self->input->completion, &self->listener)) return false;
    unlist(self);
    fw_future_release(self->input);
    return true;
}

static bool listen_to_input(continuation *self) {
    fw_future_retain(self->input);
    return fw_completion_listen(&self->input->completion, &self->listener);
}

/* One lock section, so that shutdown-now either refuses the hold or finds the future listening. */
static fw_status listen_on_pool(continuation *self, bool *is_listening) {
    fw_pool *pool = self->future.pool;
    fw_pending *pending = fw_pending_obtain(pool, &service_type, sizeof *pending);
    if (!pending) return FW_NO_MEMORY;
    fw_lock_acquire(&pending->lock);
    fw_status status = fw_pending_admit(pending, pool);
    if (status == FW_OK) {
        fw_pending_add(pending, &self->listing, &self->future);
        *is_listening = listen_to_input(self);
    }
    fw_lock_release(&pending->lock);
    return status;
}

static fw_status continue_from(fw_future *input, fw_pool *pool, fw_future **handle,
                               const fw_action *action, void (*notify)(fw_listener *)) {
    static const fw_future_type type = {FW_FUTURE_WORK, execute, detach, vacate, add_inputs};
    fw_status status = action && action->function ? fw_future_check(input) : FW_NULL_ARGUMENT;
    if (status == FW_OK && pool) status = fw_pool_check(pool);
    if (status != FW_OK) return fw_future_refuse(NULL, handle, status);
    continuation *self = fw_future_create(sizeof *self, &type, FW_HELD, pool, action);
    if (!self) return fw_future_refuse(NULL, handle, FW_NO_MEMORY);
    self->listener = (fw_listener){.notify = notify};
    self->input = input;
    fw_future_hand_out(&self->future, handle);

    bool is_listening = !pool && listen_to_input(self);
    if (pool) status = listen_on_pool(self, &is_listening);
    if (status != FW_OK) return fw_future_refuse(&self->future, handle, status);
    if (!is_listening) notify(&self->listener);
    return FW_OK;
}

fw_status fw_future_then(fw_future *input, fw_pool *pool, fw_future **future,
                         const fw_action *action) {
    return continue_from(input, pool, future, action, notify_then);
}

fw_status fw_future_after(fw_future *input, fw_pool *pool, fw_future **future,
                          const fw_action *action) {
    return continue_from(input, pool, future, action, notify_after);
}
