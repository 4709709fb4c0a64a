#include "pool/sleep.h"

#include "pool/backlog.h"
#include "pool/settings.h"
#include "pool/theft.h"
#include "pool/threads.h"
#include "pool/workshare.h"

/* --- Waking --- */

/* A woken thread that has not run by now may be waiting for a CPU, behind a busy thread. */
#define OVERDUE (30 * FW_MICROSECOND)

static bool is_wake_overdue(fw_pool *pool) {
    return fw_load(&pool->waking, FW_RELAXED) > 0 &&
           fw_elapsed((fw_stopwatch){fw_load(&pool->woken_at, FW_RELAXED)}) > OVERDUE;
}

/* Needs the lock, and releases it. The threads count as searchers from here on, so that further
 * producers wake nobody, and they replace any that are overdue. A spare is started only if no
 * thread sleeps.
 *
 * The release on `waking` pairs with the acquires that lower it, so a searcher is counted in before
 * it is counted out. */
static void wake_and_unlock(fw_pool *pool, int most) {
    fw_seat *woken[FW_MOST_WAKE_FANOUT];
    int count = 0;
    while (count < most && count < pool->threads.wakeable &&
           (count == 0 || pool->threads.asleep > 0) &&
           fw_threads_activate(pool, &woken[count]) == FW_OK)
        count++;
    int replaced =
        count > 0 && is_wake_overdue(pool) ? fw_exchange(&pool->waking, 0, FW_ACQUIRE) : 0;
    fw_permits_unlock(pool, count - replaced);
    if (count == 0) return;
    fw_store(&pool->woken_at, fw_stopwatch_start().started, FW_RELAXED);
    fw_fetch_add(&pool->waking, count, FW_RELEASE);
    for (int i = 0; i < count; i++) {
        woken[i]->is_searching = woken[i]->was_woken = true;
        fw_unpark(&woken[i]->parker);
    }
}

void fw_wake_searcher(fw_pool *pool) {
    if (!fw_needs_wake(pool) && !is_wake_overdue(pool)) return;
    fw_permits_lock(pool);
    wake_and_unlock(pool,
                    fw_needs_wake(pool) || (is_wake_overdue(pool) && pool->threads.asleep > 0));
}

/* The places in the count go to the woken threads that run first. The rest count themselves. */
void fw_note_awake(fw_seat *seat) {
    fw_seat_note_cpu(seat);
    if (!seat->was_woken) return;
    fw_pool *pool = seat->pool;
    int waking = fw_load(&pool->waking, FW_RELAXED);
    while (waking > 0 &&
           !fw_compare_exchange(&pool->waking, &waking, waking - 1, FW_ACQUIRE, FW_RELAXED))
        continue;
    if (waking == 0) fw_fetch_add(&pool->idle, FW_ONE_SEARCHER, FW_SEQ_CST);
}

static void wake_with(fw_seat *seat, fw_job job) {
    seat->first_job = job;
    fw_unpark(&seat->parker);
}

bool fw_hand_over(fw_pool *pool, fw_job job) {
    if (fw_wakeable(pool) == 0) return false;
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

static size_t count_jobs(fw_pool *pool, size_t enough) {
    size_t jobs = fw_attention(pool) & FW_HAS_AWAITED ? enough : fw_backlog_count(pool, enough);
    return jobs < enough && fw_has_urgent_loop(pool) ? enough : jobs;
}

void fw_take_last_look(fw_pool *pool) {
    if (!fw_needs_wake(pool)) return;
    fw_full_fence();
    if (count_jobs(pool, 1) > 0 || fw_find_forks(pool, NULL, NULL)) fw_notify(pool);
}

/* --- Searching --- */

/* A worker that has searched this long is one too many. It says so several times in LATELY. */
#define IN_VAIN (20 * FW_MICROSECOND)
#define LATELY (4 * FW_MICROSECOND)

static fw_duration since_searched(fw_pool *pool) {
    return fw_elapsed((fw_stopwatch){fw_load(&pool->searched_at, FW_RELAXED)});
}

static bool has_idle_workers(fw_pool *pool) {
    return since_searched(pool) < LATELY;
}

bool fw_stands_by(fw_seat *seat) {
    return seat->is_searching && has_idle_workers(seat->pool);
}

/* One counted searcher is enough to tell producers to wake nobody, and each change of the count
 * takes a cache line from them all. While nobody sleeps the count only spares a caller that gives
 * its seat back the last look. An executor's submitters wait for a searcher, so there all count.
 *
 * Asking itself spares a last look the heavy barrier, but slows the first fork after the next
 * steal. While another searcher is counted there is no last look. */
void fw_search_announce(fw_seat *seat, fw_duration searched) {
    fw_pool *pool = seat->pool;
    if (seat->is_searching) return;
    uint32_t idle = fw_load(&pool->idle, FW_RELAXED);
    uint32_t wanted = idle >= FW_ONE_WAKEABLE ? 2 : searched > 0;
    bool counts = !pool->scheduler->steal || fw_searchers(idle) < wanted;
    if (counts || fw_searchers(idle) == 0 || searched > IN_VAIN) fw_announce_next(&seat->queues);
    if (counts) {
        fw_fetch_add(&pool->idle, FW_ONE_SEARCHER, FW_SEQ_CST);
        seat->is_searching = true;
    } else if (searched > IN_VAIN && idle >= FW_ONE_WAKEABLE && since_searched(pool) > LATELY / 4) {
        fw_store(&pool->searched_at, fw_stopwatch_start().started, FW_RELAXED);
    }
}

static bool may_have_forks(fw_pool *pool) {
    for (int index = 0; index < fw_seat_count(pool); index++)
        if (pool->scheduler->forks.peek(&pool->seats[index]->queues, false) != FW_QUIET)
            return true;
    return false;
}

/* Producers that saw a searcher woke nobody, so the last one to stop must look on their behalf. A
 * woken one also wakes others, so that sleepers wake in a tree. A stolen fork is taken as a sign of
 * more, since it is likely to fork in its turn. */
void fw_search_end(fw_seat *seat, bool has_fork) {
    fw_pool *pool = seat->pool;
    bool was_woken = seat->was_woken;
    seat->is_searching = seat->was_woken = false;
    uint32_t idle = fw_fetch_sub(&pool->idle, FW_ONE_SEARCHER, FW_SEQ_CST) - FW_ONE_SEARCHER;
    uint32_t others = fw_searchers(idle);
    if (idle < FW_ONE_WAKEABLE || (others > 0 && !was_woken)) return;
    bool has_enough = has_fork && has_idle_workers(pool);
    if (has_enough && others > 0) return;
    fw_full_fence();
    int wanted = has_enough ? 1 : pool->options.wake_fanout;
    if (!has_fork) {
        size_t jobs = count_jobs(pool, others + (size_t)wanted);
        if (jobs < others + (size_t)wanted) wanted = (int)jobs - (int)others;
        if (wanted == 0 && others == 0) wanted = may_have_forks(pool);
    }
    if (wanted <= 0) return;
    /* The work that it has found must not wait for wakes that other searchers make optional. */
    if (others == 0)
        fw_permits_lock(pool);
    else if (!fw_permits_try_lock(pool))
        return;
    wake_and_unlock(pool, wanted);
}

/* --- Leaving --- */

/* The flags pair with those that take_unattended clears and reads. */
void fw_leave_unattended(fw_seat *seat) {
    bool is_in_task = fw_load(&seat->queues.forks.lineage, FW_RELAXED) != NULL;
    if (is_in_task) fw_forks_suspend(seat);
    fw_workshares_urge(seat);
    if (!(is_in_task && seat->forks.peek(&seat->queues, false) == FW_STEALABLE) &&
        fw_worker_jobs(&seat->queues) == 0)
        return;
    fw_store(&seat->is_unattended, true, FW_RELAXED);
    fw_fetch_or(&seat->pool->attention, FW_HAS_UNATTENDED, FW_RELEASE);
}

/* Needs the lock, and releases it. If the last look finds work it usually wakes this thread. */
static void lie_down(fw_seat *seat) {
    int searchers = seat->is_searching;
    seat->is_searching = seat->was_woken = false;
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
    fw_seat_set_state(seat, FW_SEAT_RUNNING);
    if (fw_permits_free(seat->pool) >= 0) {
        fw_permits_unlock(seat->pool, 0);
        return false;
    }
    fw_leave_unattended(seat);
    lie_down(seat);
    return true;
}
