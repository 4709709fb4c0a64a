/* Admission: a submission is counted and placed, and if there is no room the policy decides. */
#include "pool/backlog.h"
#include "pool/counters.h"
#include "pool/line.h"
#include "pool/placement.h"

/* --- The policies. The job is counted as open, which keeps the pool alive. --- */

static fw_status run_as_caller(fw_pool *pool, fw_job job) {
    fw_visit visit;
    fw_visit_as_is(&visit, pool);
    const fw_scope *scope = fw_scope_swap(&pool->scope);
    fw_job_run(job);
    fw_scope_swap(scope);
    fw_visit_end(&visit);
    fw_pool_end_hold(pool, FW_COMPLETED);
    return FW_OK;
}

static fw_status discard(fw_pool *pool, fw_job job) {
    fw_job_drop(pool, job, FW_DISCARDED);
    fw_pool_end_hold(pool, FW_ENDED_UNRUN);
    return FW_OK;
}

/* The job takes the place that it makes, ahead of the line: otherwise one submission would discard
 * a job for each that waits there. What may not be discarded goes to the next worker instead. */
static fw_status displace_oldest(fw_pool *pool, fw_job job, int priority) {
    if (pool->options.queue == FW_SYNCHRONOUS_QUEUE) return FW_NOTHING_TO_DISCARD;
    for (;;) {
        fw_counters *counters = fw_counters_enter(pool);
        size_t one = 1;
        fw_status status = fw_counters_is_open(pool, counters)
                               ? fw_place(pool, fw_sender_at(counters, priority), &job, &one)
                               : FW_SHUT_DOWN;
        fw_job oldest;
        bool discards = status == FW_REJECTED && pool->scheduler->evict(pool->queues, &oldest);
        fw_work *work = discards ? fw_work_of(oldest) : NULL;
        if (work && work->type->is_never_discarded)
            discards = !fw_line_join(pool, counters, FW_FOR_WORKER, work);
        fw_counters_leave(counters);
        if (status != FW_REJECTED) return status;
        if (discards) discard(pool, oldest);
    }
}

static fw_status apply_policy(fw_pool *pool, fw_job job, int priority) {
    const fw_pool_options *options = &pool->options;
    fw_policy policy = options->when_full;
    if (policy == FW_CUSTOM) FW_CALLBACK(policy = options->on_full(options->context, pool));
    switch (policy) {
    case FW_ABORT:
        return FW_REJECTED;
    case FW_CALLER_RUNS:
        return run_as_caller(pool, job);
    case FW_DISCARD:
        return discard(pool, job);
    case FW_DISCARD_OLDEST:
        return displace_oldest(pool, job, priority);
    case FW_BLOCK:
        return fw_line_wait_for_room(pool, job, priority);
    default:
        return FW_BAD_POLICY;
    }
}

/* --- Submission --- */

/* For an open job that could not be placed. */
static fw_status resolve(fw_pool *pool, fw_job job, int priority, fw_status status) {
    if (status == FW_REJECTED) status = apply_policy(pool, job, priority);
    if (status == FW_OK) return status;
    fw_counters *counters = fw_counters_enter(pool);
    fw_count(&counters->rejected, 1);
    fw_counters_close(pool, counters, FW_ABANDONED);
    fw_counters_leave(counters);
    return status;
}

/* A stealing worker's own submissions are never refused. */
static inline bool is_behind_line(fw_pool *pool, const fw_counters *counters) {
    return pool->is_bounded && !(counters->worker && pool->scheduler->steal) &&
           fw_line_size(pool, FW_FOR_ROOM) > 0;
}

/* Admits the jobs up to and including the first that does not fit, and leaves the number accepted
 * in *count. */
static inline fw_status admit(fw_pool *pool, const fw_job *jobs, size_t *count, int priority) {
    size_t wanted = *count;
    fw_counters *counters = fw_counters_enter(pool);
    if (FW_UNLIKELY(!fw_counters_is_open(pool, counters))) {
        fw_count(&counters->rejected, 1);
        fw_counters_leave(counters);
        *count = 0;
        return FW_SHUT_DOWN;
    }
    fw_count(&counters->opened, wanted);
    fw_status status = FW_REJECTED;
    if (FW_UNLIKELY(is_behind_line(pool, counters)))
        *count = 0;
    else
        status = fw_place(pool, fw_sender_at(counters, priority), jobs, count);
    if (status != FW_OK) fw_count(&counters->abandoned, wanted - *count - 1);
    fw_counters_leave(counters);
    if (FW_LIKELY(status == FW_OK)) return status;
    status = resolve(pool, jobs[*count], priority, status);
    *count += status == FW_OK;
    return status;
}

/* What `admit` comes to for a worker with room in a deque of its own. An executor's has none. */
static inline bool admit_locally(fw_pool *pool, fw_job job) {
    fw_seat *seat = fw_seat_in(pool);
    if (!seat || fw_load(&pool->phase, FW_RELAXED) == FW_STOPPING ||
        !fw_deque_has_room(&seat->queues.local, 1))
        return false;
    fw_count(&seat->counters.opened, 1);
    fw_deque_push_into_room(&seat->queues.local, &job, 1);
    fw_notify(pool);
    return true;
}

/* The same for an outside thread with room in an injector that has no bound. */
static inline bool admit_from_outside(fw_pool *pool, fw_job job) {
    if (!pool->queues->injectors || pool->is_bounded || fw_seat_in(pool)) return false;
    fw_counters *counters = fw_counters_enter(pool);
    fw_deque *injector = &pool->queues->injectors[counters->injector];
    bool admits = fw_load(&pool->phase, FW_RELAXED) == FW_RUNNING && fw_deque_has_room(injector, 1);
    if (FW_LIKELY(admits)) {
        fw_count(&counters->opened, 1);
        fw_deque_push(injector, &job, 1);
        fw_notify(pool);
    }
    fw_counters_leave(counters);
    return admits;
}

__attribute__((noinline)) static fw_status admit_checked(fw_pool *pool, fw_job job, int priority) {
    size_t one = 1;
    fw_status status = fw_check(pool);
    if (status != FW_OK || admit_from_outside(pool, job)) return status;
    return admit(pool, &job, &one, priority);
}

static inline fw_status admit_one(fw_pool *pool, fw_job job, int priority) {
    return admit_locally(pool, job) ? FW_OK : admit_checked(pool, job, priority);
}

fw_status fw_execute(fw_pool *pool, fw_function *function, void *arg) {
    return function ? admit_one(pool, (fw_job){function, arg}, 0) : FW_NULL_ARGUMENT;
}

fw_status fw_pool_submit(fw_pool *pool, fw_work *work) {
    return admit_one(pool, fw_job_of(work), work->priority);
}

fw_status fw_execute_batch(fw_pool *pool, fw_function *function, void *const *args, size_t count,
                           size_t *accepted) {
    enum { CHUNK = 256 };
    fw_status status = function && (args || count == 0) ? fw_check(pool) : FW_NULL_ARGUMENT;
    size_t done = 0;
    for (size_t most = CHUNK; status == FW_OK && done < count;) {
        fw_job jobs[CHUNK];
        size_t length = count - done < most ? count - done : most;
        for (size_t i = 0; i < length; i++) jobs[i] = (fw_job){function, args[done + i]};
        status = admit(pool, jobs, &length, 0);
        done += length;
        most = 2 * length < CHUNK ? 2 * length : CHUNK; /* a full queue takes few at a time */
    }
    if (accepted) *accepted = done;
    return status;
}
