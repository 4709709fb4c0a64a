/* A continuation has no reference to an input that it listens to. The input lives until it settles,
 * and then until its last listener has been notified, by when the continuation has forgotten it. */
#include "services/continuation.h"

#include "services/pending.h"
#include "services/search.h"
#include "services/trampoline.h"

typedef struct edge {
    fw_listener listener;
    /* Once it has arrived, NULL; or, with a reference, an input whose outcome may be passed on. */
    fw_future *input;
} edge;

/* What changes is under the future's lock, or its pin, until the last input has arrived. */
typedef struct continuation {
    fw_future future;
    union {
        fw_pending_entry listing; /* on a pool, so that shutdown-now need not wait for the inputs */
        const fw_deferrals *deferrals; /* with no pool; NULL unless it has been deferred */
    };
    void *start_value;
    uint32_t missing;
    uint32_t count : 31, needs_success : 1;
    edge edges[]; /* at least one */
} continuation;

enum { MOST_INPUTS = 1 << 25 }; /* so that the size fits on any machine */

static size_t on_shutdown(fw_service *service, bool now) {
    return now ? fw_pending_cancel((fw_pending *)service) : 0;
}

static void on_destroy(fw_service *service) {
    fw_pending_free((fw_pending *)service);
}

static const fw_service_type service_type = {on_shutdown, on_destroy};

static continuation *continuation_of(fw_future *future) {
    return FW_CONTAINER_OF(future, continuation, future);
}

static edge *edge_of(fw_listener *listener) {
    return FW_CONTAINER_OF(listener, edge, listener);
}

/* --- Running --- */

static void vacate(fw_future *future) {
    if (future->pool) fw_pending_vacate(future->pool, &service_type);
}

static void execute(fw_future *future) {
    vacate(future);
    fw_future_execute_with(future, continuation_of(future)->start_value);
}

/* Uses a reference up. */
static void run_without_pool(fw_future *future, void *start_value) {
    const fw_scope *settlers = fw_scope_swap(NULL);
    fw_future_execute_with(future, start_value);
    fw_scope_swap(settlers);
}

static void run_in_turn(fw_future *future) {
    fw_pool *pool = future->pool;
    const fw_scope *settlers = fw_scope_swap(fw_pool_scope(pool));
    fw_future_start(future);
    fw_scope_swap(settlers);
    fw_pool_end_hold(pool, FW_ABANDONED);
}

static void run_deferred(fw_listener *listener) {
    fw_future *future = listener->owner;
    if (fw_completion_advance(&future->completion, FW_HELD, FW_STARTED)) {
        run_without_pool(future, continuation_of(future)->start_value);
        return;
    }
    fw_completion_await_unpin(&future->completion);
    fw_future_release(future);
}

void fw_continuation_run_early(fw_future *future) {
    if (!fw_completion_advance(&future->completion, FW_HELD, FW_STARTED)) return;
    fw_future_retain(future);
    run_without_pool(future, continuation_of(future)->start_value);
}

/* --- Hearing from the inputs --- */

static fw_future *first_input_left(continuation *self) {
    for (edge *each = self->edges; each < self->edges + self->count; each++)
        if (each->input) return each->input;
    return NULL;
}

static void unlist(continuation *self) {
    if (self->future.pool) fw_pending_leave(self->listing);
}

static void release_inputs_left(continuation *self) {
    for (edge *each = self->edges; each < self->edges + self->count; each++)
        fw_future_release(each->input);
}

/* Needs the lock, and releases it. With an input that did not succeed, passes its outcome on. */
static void end_unrun(continuation *self, fw_stage stage, fw_future *unsuccessful) {
    fw_future *future = &self->future;
    fw_completion_unlock_at(&future->completion, FW_DECIDED);
    unlist(self);
    if (stage == FW_HELD) {
        vacate(future);
        fw_future_clean_up(future);
        fw_future_settle_as(future, unsuccessful);
    }
    release_inputs_left(self);
    fw_future_let_go(future);
}

/* Needs the lock, and releases it. A chain stays on its worker while nothing else is waiting.
 * Through the queue each link would wake another worker, and move there with a cold cache. */
static void proceed_on_pool(continuation *self) {
    fw_future *future = &self->future;
    bool is_next = fw_trampoline_leaves_thread_idle() && fw_pool_take_turn(future->pool);
    fw_completion_unlock_at(&future->completion, is_next ? FW_STARTED : FW_QUEUED);
    unlist(self);
    if (is_next)
        run_in_turn(future);
    else
        fw_future_enqueue(future);
}

/* Needs the lock, and releases it. */
static void proceed_without_pool(continuation *self) {
    bool is_next = fw_trampoline_is_clear();
    if (!is_next) {
        self->edges->listener.notify = run_deferred;
        self->deferrals = fw_trampoline_defer(&self->edges->listener);
    }
    fw_completion_unlock_at(&self->future.completion, is_next ? FW_STARTED : FW_HELD);
    if (is_next) run_without_pool(&self->future, self->start_value);
}

static void note_arrival(continuation *self, edge *arrived) {
    bool has_succeeded = fw_future_outcome(arrived->input) == FW_OK;
    if (has_succeeded && arrived == self->edges) self->start_value = arrived->input->value;
    if (has_succeeded || !self->needs_success)
        arrived->input = NULL;
    else
        fw_future_retain(arrived->input);
    self->missing--;
}

/* For the edges of a list, whose inputs have settled. */
static void arrive(continuation *self, fw_listener *arrived) {
    fw_stage stage = fw_completion_lock_unpinned(&self->future.completion);
    for (; arrived; arrived = arrived->next) note_arrival(self, edge_of(arrived));
    if (self->missing > 0) {
        fw_completion_unlock(&self->future.completion);
        return;
    }
    fw_future *unsuccessful = first_input_left(self);
    if (stage != FW_HELD || unsuccessful)
        end_unrun(self, stage, unsuccessful);
    else if (self->future.pool)
        proceed_on_pool(self);
    else
        proceed_without_pool(self);
}

/* With no pool and no handle nobody can cancel it, so it runs unclaimed. A search may still follow
 * it to its input, which lives until it has settled. */
static inline bool is_next_link(continuation *self, fw_future *input) {
    return self->count == 1 && !self->future.pool && fw_trampoline_is_clear() &&
           fw_completion_is_unshared(&self->future.completion) &&
           fw_future_stage(&self->future) == FW_HELD && fw_future_outcome(input) == FW_OK;
}

static void hear(fw_listener *listener) {
    continuation *self = listener->owner;
    fw_future *input = edge_of(listener)->input;
    bool is_last = listener->is_last;
    if (is_next_link(self, input)) {
        run_without_pool(&self->future, input->value);
    } else {
        listener->next = NULL;
        arrive(self, listener);
    }
    if (is_last) fw_future_release(input);
}

/* --- Cancelling and searching --- */

static bool detach(fw_future *future) {
    continuation *self = continuation_of(future);
    if (self->missing == 0) return false;
    for (edge *each = self->edges; each < self->edges + self->count; each++) {
        if (!each->input || !fw_completion_unlisten(&each->input->completion, &each->listener))
            continue;
        each->input = NULL;
        self->missing--;
    }
    if (self->missing > 0) return false;
    unlist(self);
    release_inputs_left(self);
    return true;
}

static void add_inputs(fw_future *future, fw_search *search) {
    continuation *self = continuation_of(future);
    if (!fw_search_is_first_visit(search)) return;
    if (search->yields_deferred && !future->pool && self->deferrals &&
        fw_deferrals_are_open(self->deferrals))
        fw_search_yield_current(search);
    for (edge *each = self->edges + self->count; each-- > self->edges;)
        if (each->input) fw_search_add(search, each->input, false);
}

/* --- Making one --- */

/* Returns the edges whose inputs have settled. If there are none it may be gone already. */
static inline fw_listener *listen_to_inputs(continuation *self, size_t count) {
    fw_listener *missed = NULL;
    for (edge *each = self->edges, *end = each + count; each < end; each++) {
        if (fw_completion_listen(&each->input->completion, &each->listener)) continue;
        each->listener.next = missed;
        missed = &each->listener;
    }
    return missed;
}

/* One lock section, so that shutdown-now either refuses the hold or finds the future listening. */
static fw_status listen_on_pool(continuation *self, fw_listener **missed) {
    fw_pool *pool = self->future.pool;
    fw_pending *pending = fw_pending_obtain(pool, &service_type, sizeof *pending);
    if (!pending) return FW_NO_MEMORY;
    fw_lock_acquire(&pending->lock);
    fw_status status = fw_pending_reserve(pending) ? fw_pending_admit(pending, pool) : FW_NO_MEMORY;
    if (status == FW_OK) {
        self->listing = fw_pending_add(pending, &self->future);
        *missed = listen_to_inputs(self, self->count);
    }
    fw_lock_release(&pending->lock);
    return status;
}

static inline fw_status check(fw_future *const *inputs, size_t count, const fw_pool *pool,
                              const fw_action *action) {
    if (!action || !action->function) return FW_NULL_ARGUMENT;
    fw_status status = count > MOST_INPUTS ? FW_NO_MEMORY : fw_futures_check(inputs, count);
    return status == FW_OK && pool ? fw_pool_check(pool) : status;
}

FW_ALWAYS_INLINE fw_status continue_from(fw_future *const *inputs, size_t count, fw_pool *pool,
                                         fw_future **handle, const fw_action *action,
                                         bool needs_success) {
    static const fw_future_type type = {FW_FUTURE_WORK, .execute = execute, .detach = detach,
                                        .retire = vacate, .add_inputs = add_inputs};
    fw_status status = check(inputs, count, pool, action);
    if (status != FW_OK) return fw_future_refuse(NULL, handle, status);
    size_t edges = count > 0 ? count : 1;
    continuation *self =
        fw_future_create(sizeof *self + edges * sizeof(edge), &type, FW_HELD, pool, action);
    if (!self) return fw_future_refuse(NULL, handle, FW_NO_MEMORY);
    self->deferrals = NULL;
    self->start_value = NULL;
    self->missing = (uint32_t)count;
    self->count = self->missing & INT32_MAX;
    self->needs_success = needs_success;
    for (size_t i = 0; i < edges; i++)
        self->edges[i] = (edge){{.notify = hear, .owner = self}, i < count ? inputs[i] : NULL};
    fw_future_hand_out(&self->future, handle);

    fw_listener *missed = pool ? NULL : listen_to_inputs(self, count);
    if (pool) status = listen_on_pool(self, &missed);
    if (status != FW_OK) return fw_future_refuse(&self->future, handle, status);
    if (missed || count == 0) arrive(self, missed);
    return FW_OK;
}

fw_status fw_future_then(fw_future *input, fw_pool *pool, fw_future **future,
                         const fw_action *action) {
    return continue_from(&input, 1, pool, future, action, true);
}

fw_status fw_future_then_all(fw_future *const *inputs, size_t count, fw_pool *pool,
                             fw_future **future, const fw_action *action) {
    return continue_from(inputs, count, pool, future, action, true);
}

/* --- An action that may look at its input, which is therefore kept until the cleanup has run ---
 */

typedef struct inspection {
    fw_action action;
    fw_future *input;
} inspection;

static int inspect(void *an_inspection, void **value) {
    const inspection *self = an_inspection;
    return self->action.function(self->action.arg, value);
}

static void end_inspection(void *an_inspection) {
    inspection *self = an_inspection;
    if (self->action.cleanup) self->action.cleanup(self->action.arg);
    fw_future_release(self->input);
    fw_block_free(self);
}

fw_status fw_future_after(fw_future *input, fw_pool *pool, fw_future **future,
                          const fw_action *action) {
    fw_status status = check(&input, 1, pool, action);
    if (status != FW_OK) return fw_future_refuse(NULL, future, status);
    inspection *self = fw_block_allocate(sizeof *self);
    if (!self) return fw_future_refuse(NULL, future, FW_NO_MEMORY);
    *self = (inspection){*action, input};
    fw_future_retain(input);
    fw_action wrapped = {inspect, self, end_inspection, action->priority};
    status = continue_from(&input, 1, pool, future, &wrapped, false);
    if (status == FW_OK) return FW_OK;
    self->action.cleanup = NULL;
    end_inspection(self);
    return status;
}
