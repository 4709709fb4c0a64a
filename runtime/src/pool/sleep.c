#include "pool/sleep.h"

#include "pool/backlog.h"
#include "pool/theft.h"
#include "pool/threads.h"

/* --- Waking --- */

/* The thread counts as a searcher from here on, so that further producers wake nobody. */
void fw_wake_searcher(fw_pool *pool) {
    fw_seat *seat;
    fw_permits_lock(pool);
    bool wakes = fw_needs_wake(pool) && fw_threads_activate(pool, &seat) == FW_OK;
    fw_permits_unlock(pool, wakes);
    if (!wakes) return;
    seat->is_searching = true;
    fw_unpark(&seat->parker);
}

static void wake_with(fw_seat *seat, fw_job job) {
    seat->first_job = job;
    fw_unpark(&seat->parker);
}

bool fw_hand_over(fw_pool *pool, fw_job job) {
    if (!fw_has_wakeable(pool)) return false;
    fw_seat *seat;
    fw_permits_lock(pool);
    bool wakes = pool->threads.wakeable > 0 && fw_threads_activate(pool, &seat) == FW_OK;
    fw_permits_unlock(pool, 0);
    if (wakes) wake_with(seat, job);
    return wakes;
}

fw_status fw_grow(fw_pool *pool, fw_job job) {
    if (!fw_load(&pool->threads.can_grow, FW_RELAXED)) return FW_REJECTED;
    fw_seat *seat;
    fw_permits_lock(pool);
    fw_status status = fw_threads_grow(pool, &seat);
    fw_permits_unlock(pool, 0);
    if (status == FW_OK) wake_with(seat, job);
    return status;
}

/* --- The last look --- */

/* May err towards true. */
static bool may_have_work(fw_pool *pool, bool is_final) {
    if ((fw_attention(pool) & FW_HAS_AWAITED) || fw_backlog_size(pool) > 0) return true;
    if (is_final) return fw_forks_may_be_waiting(pool, &(fw_thief){0});
    for (int index = 0; index < fw_seat_count(pool); index++)
        if (fw_fork_stack_peek(&pool->seats[index]->queues.forks) != FW_QUIET) return true;
    return false;
}

/* Producers that saw a searcher woke nobody, so the last one to stop must look on their behalf. */
static void look(fw_pool *pool, bool is_final) {
    if (!fw_needs_wake(pool)) return;
    fw_full_fence();
    if (may_have_work(pool, is_final)) fw_notify(pool);
}

void fw_take_last_look(fw_pool *pool) {
    look(pool, true);
}

/* --- Searching --- */

bool fw_search_begin(fw_seat *seat) {
    fw_pool *pool = seat->pool;
    if (seat->is_searching) return true;
    if (fw_searchers(fw_load(&pool->idle, FW_RELAXED)) >= pool->most_searchers) return false;
    fw_fetch_add(&pool->idle, FW_ONE_SEARCHER, FW_SEQ_CST);
    seat->is_searching = true;
    return true;
}

void fw_search_end(fw_seat *seat) {
    seat->is_searching = false;
    fw_fetch_sub(&seat->pool->idle, FW_ONE_SEARCHER, FW_SEQ_CST);
    look(seat->pool, false);
}

/* --- Leaving --- */

static bool has_jobs(fw_worker_queues *queues) {
    return fw_deque_size(&queues->local) > 0 || fw_deque_size(&queues->intake) > 0;
}

/* The flags pair with those that take_unattended clears and reads. */
void fw_leave_unattended(fw_seat *seat) {
    if (!fw_fork_stack_suspend(&seat->queues.forks) && !has_jobs(&seat->queues)) return;
    fw_store(&seat->is_unattended, true, FW_RELAXED);
    fw_fetch_or(&seat->pool->attention, FW_HAS_UNATTENDED, FW_RELEASE);
}

/* Needs the lock, and releases it. If the last look finds work it usually wakes this thread. */
static void lie_down(fw_seat *seat) {
    int searchers = seat->is_searching;
    seat->is_searching = false;
    fw_pool *pool = seat->pool;
    fw_seat_give_back(seat);
    if (fw_permits_unlock(pool, -searchers)) fw_take_last_look(pool);
}

void fw_lie_down(fw_seat *seat) {
    fw_permits_lock(seat->pool);
    lie_down(seat);
}

bool fw_step_aside(fw_seat *seat) {
    fw_permits_lock(seat->pool);
    if (fw_permits_free(seat->pool) >= 0) {
        fw_lock_release(&seat->pool->threads.lock);
        return false;
    }
    fw_leave_unattended(seat);
    lie_down(seat);
    return true;
}
