/* Admission: to a sleeping worker, else the queue, else a new thread, else the policy. */
#include "base/spin.h"
#include "pool/backlog.h"
#include "pool/books.h"
#include "pool/crew.h"

/* On central an idle worker takes a job directly, so that it does not count against the capacity.
 */
static bool hands_over_first(fw_pool *pool) {
    return !pool->scheduler->steal && fw_idle_needs_wake(&pool->idle) &&
           pool->scheduler->size(pool->queues) == 0 && !fw_overflow_has_work(pool);
}

static fw_status enqueue(fw_pool *pool, fw_sender sender, const fw_job *jobs, size_t *count) {
    fw_status status = pool->scheduler->push(pool->queues, sender, jobs, count);
    if (*count > 0) fw_idle_notify(&pool->idle);
    return status;
}

/* A searcher is about to make room or to fall asleep, and either way to take the job. */
static fw_status place_when_full(fw_pool *pool, fw_sender sender, fw_job job) {
    if (pool->scheduler->steal) return FW_REJECTED;
    fw_spin spin = {0};
    bool has_searcher;
    do {
        has_searcher = fw_searchers(fw_load(&pool->idle.counts, FW_SEQ_CST)) > 0;
        if (fw_idle_hand_over(&pool->idle, job)) return FW_OK;
        size_t one = 1;
        fw_status status = enqueue(pool, sender, &job, &one);
        if (status != FW_REJECTED) return status;
    } while (has_searcher && fw_spin_again(&spin));
    return fw_crew_grow(pool, job);
}

/* Places jobs that are booked already, and leaves the number placed in *count. */
static inline fw_status place(fw_pool *pool, fw_desk *desk, const fw_job *jobs, size_t *count,
                              int priority) {
    fw_sender sender = {desk->station, desk->lane, priority};
    size_t wanted = *count;
    fw_status status = FW_OK;
    for (*count = 0; status == FW_OK && *count < wanted;) {
        size_t placed = 1;
        if (!hands_over_first(pool) || !fw_idle_hand_over(&pool->idle, jobs[*count])) {
            placed = wanted - *count;
            status = enqueue(pool, sender, jobs + *count, &placed);
        }
        *count += placed;
        if (status != FW_REJECTED) continue;
        status = place_when_full(pool, sender, jobs[*count]);
        *count += status == FW_OK;
    }
    return status;
}

/* --- The policies. The job is booked, which keeps the pool alive, and the caller is at no desk.
 * --- */

static fw_status retry(fw_pool *pool, fw_job job, int priority) {
    fw_desk *desk = fw_desk_enter(pool);
    size_t one = 1;
    fw_status status =
        fw_desk_is_open(pool, desk) ? place(pool, desk, &job, &one, priority) : FW_SHUT_DOWN;
    fw_desk_leave(desk);
    return status;
}

static fw_status run_as_caller(fw_pool *pool, fw_job job) {
    fw_pool *served = fw_this_thread.served;
    fw_this_thread.served = pool;
    const fw_scope *scope = fw_scope_swap(&pool->scope);
    fw_job_run(job);
    fw_scope_swap(scope);
    fw_this_thread.served = served;
    fw_books_close(pool, FW_COMPLETED);
    return FW_OK;
}

static fw_status discard(fw_pool *pool, fw_job job) {
    fw_job_drop(job, FW_DISCARDED);
    fw_books_close(pool, FW_ENDED_UNRUN);
    return FW_OK;
}

static fw_status displace_oldest(fw_pool *pool, fw_job job, int priority) {
    if (pool->options.queue == FW_SYNCHRONOUS_QUEUE) return FW_NOTHING_TO_DISCARD;
    fw_status status;
    while ((status = retry(pool, job, priority)) == FW_REJECTED) {
        fw_job oldest;
        if (pool->scheduler->evict(pool->queues, &oldest)) discard(pool, oldest);
    }
    return status;
}

/* The round is read before the retry, so room made after the retry cannot be slept through. */
static fw_status wait_for_room(fw_pool *pool, fw_job job, int priority) {
    fw_instant deadline = fw_deadline(pool->options.block_timeout);
    for (;;) {
        fw_lock_acquire(&pool->lock);
        uint64_t round = pool->room_round;
        fw_store(&pool->has_room_waiters, true, FW_RELAXED);
        fw_lock_release(&pool->lock);
        fw_full_fence();
        fw_status status = retry(pool, job, priority);
        if (status != FW_REJECTED) return status;
        if (fw_deadline_passed(deadline)) return FW_TIMED_OUT;
        fw_lock_acquire(&pool->lock);
        status = pool->room_round == round ? fw_wait_in(&pool->room_waiters, &pool->lock, deadline)
                                           : FW_OK;
        fw_lock_release(&pool->lock);
        if (status != FW_OK) return status;
    }
}

static fw_status apply_policy(fw_pool *pool, fw_job job, int priority) {
    const fw_pool_options *options = &pool->options;
    switch (options->when_full == FW_CUSTOM ? options->on_full(options->context, pool)
                                            : options->when_full) {
    case FW_ABORT:
        return FW_REJECTED;
    case FW_CALLER_RUNS:
        return run_as_caller(pool, job);
    case FW_DISCARD:
        return discard(pool, job);
    case FW_DISCARD_OLDEST:
        return displace_oldest(pool, job, priority);
    case FW_BLOCK:
        return wait_for_room(pool, job, priority);
    default:
        return FW_BAD_POLICY;
    }
}

/* --- Submission --- */

/* For a booked job that could not be placed. */
static fw_status resolve(fw_pool *pool, fw_job job, int priority, fw_status status) {
    if (status == FW_REJECTED) status = apply_policy(pool, job, priority);
    if (status == FW_OK) return status;
    fw_desk *desk = fw_desk_enter(pool);
    fw_count(&desk->rejected, 1);
    fw_desk_close(pool, desk, FW_ABANDONED, 1);
    fw_desk_leave(desk);
    return status;
}

/* Admits the jobs up to and including the first that does not fit, and leaves the number accepted
 * in *count. */
static inline fw_status admit(fw_pool *pool, const fw_job *jobs, size_t *count, int priority) {
    size_t wanted = *count;
    fw_desk *desk = fw_desk_enter(pool);
    if (FW_UNLIKELY(!fw_desk_is_open(pool, desk))) {
        fw_count(&desk->rejected, 1);
        fw_desk_leave(desk);
        *count = 0;
        return FW_SHUT_DOWN;
    }
    fw_count(&desk->opened, wanted);
    fw_status status = place(pool, desk, jobs, count, priority);
    if (status != FW_OK) fw_count(&desk->abandoned, wanted - *count - 1);
    fw_desk_leave(desk);
    if (FW_LIKELY(status == FW_OK)) return status;
    status = resolve(pool, jobs[*count], priority, status);
    *count += status == FW_OK;
    return status;
}

/* What `admit` comes to for a worker with room in a deque of its own. */
static inline bool admit_locally(fw_pool *pool, fw_job job) {
    fw_seat *seat = fw_seat_in(pool);
    if (!seat || !pool->scheduler->steal || !fw_desk_is_open(pool, &seat->desk)) return false;
    if (!fw_deque_has_room(&seat->station.local, 1)) return false;
    fw_count(&seat->desk.opened, 1);
    fw_deque_push_into_room(&seat->station.local, &job, 1);
    fw_idle_notify(&pool->idle);
    return true;
}

__attribute__((noinline)) static fw_status admit_at_desk(fw_pool *pool, fw_job job, int priority) {
    size_t one = 1;
    fw_status status = fw_check(pool);
    return status == FW_OK ? admit(pool, &job, &one, priority) : status;
}

static inline fw_status admit_one(fw_pool *pool, fw_job job, int priority) {
    return admit_locally(pool, job) ? FW_OK : admit_at_desk(pool, job, priority);
}

fw_status fw_execute(fw_pool *pool, fw_function *function, void *arg) {
    return function ? admit_one(pool, (fw_job){function, arg}, 0) : FW_NULL_ARGUMENT;
}

fw_status fw_pool_submit(fw_pool *pool, fw_work *work, int priority) {
    return admit_one(pool, fw_job_of(work), priority);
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

bool fw_pool_withdraw(fw_pool *pool, fw_work *work, bool to_run) {
    fw_desk *desk = fw_desk_enter(pool);
    bool is_removed = pool->scheduler->remove(pool->queues, desk->station, fw_job_of(work));
    if (is_removed) {
        fw_backlog_made_room(pool);
        fw_desk_close(pool, desk, to_run ? FW_COMPLETED : FW_ENDED_UNRUN, 1);
    }
    fw_desk_leave(desk);
    return is_removed;
}

/* --- Held work --- */

fw_status fw_pool_hold(fw_pool *pool) {
    fw_desk *desk = fw_desk_enter(pool);
    bool is_open = fw_desk_is_open(pool, desk);
    fw_count(is_open ? &desk->opened : &desk->rejected, 1);
    fw_desk_leave(desk);
    return is_open ? FW_OK : FW_SHUT_DOWN;
}

void fw_pool_drop_hold(fw_pool *pool) {
    fw_books_close(pool, FW_ABANDONED);
}

bool fw_pool_take_turn(fw_pool *pool) {
    fw_seat *seat = fw_seat_in(pool);
    if (!seat || fw_load(&pool->phase, FW_RELAXED) == FW_STOPPING ||
        fw_load(&pool->has_surplus, FW_RELAXED) || fw_backlog_size(pool) > 0)
        return false;
    fw_count(&seat->desk.opened, 1);
    fw_count(&seat->desk.completed, 1);
    return true;
}

void fw_pool_submit_held(fw_pool *pool, fw_work *work, int priority) {
    fw_job job = fw_job_of(work);
    size_t one = 1;
    fw_desk *desk = fw_desk_enter(pool);
    bool is_stopping = fw_load(&pool->phase, FW_RELAXED) == FW_STOPPING;
    /* Once some has overflowed the rest follows it, which keeps the order. */
    if (!is_stopping &&
        (fw_overflow_has_work(pool) || place(pool, desk, &job, &one, priority) != FW_OK))
        fw_overflow_push(pool, work);
    fw_desk_leave(desk);
    if (!is_stopping) return;
    fw_job_drop(job, FW_CANCELLED);
    fw_books_close(pool, FW_ENDED_UNRUN);
}
