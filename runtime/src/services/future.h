/* What every kind of future shares. Submissions, timers, continuations, combinations, promises and
 * groups each start with an fw_future, and say in their type how they differ.
 *
 * One reference belongs to the user's handle. Another travels with the future from where it is held
 * to the pool's queue, and is released by whoever takes it out of there last. */
#ifndef FW_SERVICES_FUTURE_H
#define FW_SERVICES_FUTURE_H

#include "base/slab.h"
#include "pool/service.h"
#include "services/completion.h"

#include <forkwise/future.h>

typedef struct fw_search fw_search;

typedef struct fw_future_type {
    fw_work_type work; /* FW_FUTURE_WORK */
    /* Runs a claimed future, settles it and uses a reference up. NULL if it has nothing to run. */
    void (*execute)(fw_future *future);
    /* Optional; for a canceller of a held future, while it is pinned. True if it got the future
     * out of where it is held, and with it the travelling reference and the hold. */
    bool (*detach)(fw_future *future);
    /* Optional; the future will never run again, and its pool still exists. */
    void (*retire)(fw_future *future);
    /* Optional; for a held future, while it is locked: adds what it depends on to the search. */
    void (*add_inputs)(fw_future *future, fw_search *search);
    /* Optional; just before it is freed. */
    void (*destroy)(fw_future *future);
} fw_future_type;

void fw_future_run_work(fw_work *work);
bool fw_future_drop_work(fw_work *work, fw_status why);
bool fw_future_is_stale(fw_work *work);
void fw_future_end_preference(fw_work *work, bool runs);
#define FW_FUTURE_CALLS \
    fw_future_run_work, fw_future_drop_work, fw_future_is_stale, fw_future_end_preference
#define FW_FUTURE_WORK {FW_FUTURE_CALLS, false}

/* The plain fields are the claimant's until the future settles, and constant after. */
struct fw_future {
    fw_work work;
    fw_completion completion;
    fw_pool *pool; /* constant; NULL if none runs it; may be gone once it has settled */
    union {
        struct {
            fw_callable *function;
            fw_function *cleanup;
        };
        struct { /* after a failure: the pool's handler, since the future may outlive the pool */
            void (*on_error)(void *context, int error);
            void *error_context;
        };
    };
    union {
        void *arg;
        void *value;
    };
    int error;
    fw_stop stop;
};

static inline const fw_future_type *fw_future_type_of(const fw_future *future) {
    return FW_CONTAINER_OF(future->work.type, fw_future_type, work);
}

/* Making one. */

/* Each of these gives FW_NULL_ARGUMENT, FW_INHERITED or FW_OK. */
static inline fw_status fw_future_check(const fw_future *future) {
    if (!future) return FW_NULL_ARGUMENT;
    uint32_t state = fw_load(&future->completion.state, FW_RELAXED);
    return state >> FW_GENERATION_SHIFT == (uint16_t)fw_generation ? FW_OK : FW_INHERITED;
}

static inline fw_status fw_futures_check(fw_future *const *futures, size_t count) {
    fw_status status = futures || count == 0 ? FW_OK : FW_NULL_ARGUMENT;
    for (size_t i = 0; i < count && status == FW_OK; i++) status = fw_future_check(futures[i]);
    return status;
}

fw_status fw_action_check(const fw_pool *pool, const fw_action *action);

/* Gives it the travelling reference. `pool` and `action` may be NULL. */
static inline void fw_future_init(fw_future *future, const fw_future_type *type, fw_stage stage,
                                  fw_pool *pool, const fw_action *action) {
    fw_action chosen = action ? *action : (fw_action){0};
    future->work = (fw_work){.type = &type->work, .priority = chosen.priority, .runner = -1};
    future->completion = (fw_completion){fw_generation << FW_GENERATION_SHIFT | stage, 1, NULL};
    future->pool = pool;
    future->function = chosen.function;
    future->cleanup = chosen.cleanup;
    future->arg = chosen.arg;
    future->stop = (fw_stop){0};
}

/* The same at the start of `size` new bytes, of which the rest is not initialised; or NULL. */
static inline void *fw_future_create(size_t size, const fw_future_type *type, fw_stage stage,
                                     fw_pool *pool, const fw_action *action) {
    fw_future *future = fw_block_allocate(size);
    if (future) fw_future_init(future, type, stage, pool, action);
    return future;
}

/* Stores the optional handle before the future is shared, so that its own task can use it. */
static inline void fw_future_hand_out(fw_future *future, fw_future **handle) {
    if (!handle) return;
    future->completion.references++;
    *handle = future;
}

/* Undoes the two calls above for a future that was never shared, and returns `status`. */
fw_status fw_future_refuse(fw_future *future, fw_future **handle, fw_status status);

static inline void fw_future_retain(fw_future *future) {
    fw_completion_retain(&future->completion);
}

/* For whoever has a held future's travelling reference, and its hold on the pool if it has one.
 * Each of these uses both up. */

void fw_future_make_ready(fw_future *future);
void fw_future_enqueue(fw_future *future);   /* the same, once the caller has made it QUEUED */
bool fw_future_drop_held(fw_future *future); /* true if this cancelled it */
void fw_future_let_go(fw_future *future);

/* For the claimant. */

/* Runs a future that is STARTED, on the calling thread, and uses a reference up. */
void fw_future_start(fw_future *future);

/* Runs a future that a waiting thread has moved from QUEUED to STARTED, on the seat that it holds
 * in the future's pool. A stop request for the waiting task cancels the future if that sees it. */
void fw_future_run_claimed(fw_future *future);

/* Calls the function under the future's stop flag, within the current scope; returns its error. */
int fw_future_call(fw_future *future, void **value);

/* Calls the function with `value`, then the cleanup, and finishes. */
void fw_future_execute_with(fw_future *future, void *value);
void fw_future_execute(fw_future *future);

/* Runs the cleanup, and leaves the value NULL. */
void fw_future_clean_up(fw_future *future);

/* Records the error, and the pool's handler. After the cleanup, and while the pool exists. */
void fw_future_set_error(fw_future *future, int error);

/* After fw_future_set_error. Takes over the failure, and its handler if it has one. */
void fw_future_take_error(fw_future *future, fw_future *failed);

/* The caller needs a reference. */
void fw_future_settle(fw_future *future, fw_status outcome);

/* The same, and uses that reference up. */
void fw_future_finish(fw_future *future, fw_status outcome);

/* Settles with the outcome and the value of the settled `input`. */
void fw_future_settle_as(fw_future *future, fw_future *input);

/* For anyone with a reference. */

static inline bool fw_future_is_settled(fw_future *future) {
    return fw_completion_state(&future->completion) & FW_IS_SETTLED;
}

/* Of a settled future. */
static inline fw_status fw_future_outcome(fw_future *future) {
    uint32_t state = fw_completion_state(&future->completion);
    return state & FW_IS_CANCELLED ? FW_CANCELLED
                                   : (fw_status)(state >> FW_OUTCOME_SHIFT & FW_OUTCOME_BITS);
}

static inline fw_stage fw_future_stage(fw_future *future) {
    return (fw_stage)(fw_completion_state(&future->completion) & FW_STAGE_BITS);
}

/* The failure need not be reported. */
static inline void fw_future_observe(fw_future *future) {
    fw_completion_mark(&future->completion, FW_IS_OBSERVED);
}

/* Around queueing work that a task may be waiting for. The first is true if one is; the caller must
 * then call the second once the work is queued, or has been refused. */
bool fw_future_begin_preferring(fw_future *future, fw_future *awaited);
void fw_future_end_preferring(fw_future *future, bool is_queued);

/* As fw_future_cancel, but leaves a running task alone. True if it cancelled. */
bool fw_future_cancel_unstarted(fw_future *future);

/* FW_OK once settled, or FW_TIMED_OUT, FW_STOPPED or FW_STARVED. Observes nothing. */
fw_status fw_future_await(fw_future *future, fw_instant deadline);

/* The same with no deadline, whatever happens to the calling task: FW_OK or FW_STARVED. */
fw_status fw_future_await_end(fw_future *future);

/* Runs the queued work that the future depends on, if the caller may. True if there was any. */
bool fw_future_help(fw_future *future);

#endif
