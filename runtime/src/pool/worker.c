#include "pool/worker.h"

#include "base/spin.h"
#include "pool/backlog.h"
#include "pool/counters.h"
#include "pool/finding.h"
#include "pool/line.h"
#include "pool/settings.h"
#include "pool/sleep.h"
#include "pool/stacks.h"
#include "pool/stall.h"
#include "pool/stint.h"
#include "pool/theft.h"
#include "pool/threads.h"
#include "pool/watchdog.h"

#include <stdio.h>
#include <stdlib.h>

enum { THREADS_FOR_EACH_VICTIM = 32, ROUNDS_TO_ANNOUNCE = 6 };
enum { MUST_LEAVE = FW_HAS_SURPLUS | FW_MUST_EXIT };

/* --- Passing the seat to a thread with a larger stack; see stacks.h --- */

typedef struct succession {
    fw_seat *seat;
    fw_thread predecessor;
    size_t stack;
    fw_found first;
} succession;

static void *succeed(void *a_succession);

/* The successor waits for this thread to end. False if there is none, and this one must do. */
__attribute__((noinline)) static bool start_successor(fw_seat *seat, const fw_found *first) {
    fw_pool *pool = seat->pool;
    size_t wanted = fw_this_thread.stack = fw_load(&pool->callers_stack, FW_RELAXED);
    size_t size = fw_thread_stack_size(pool, fw_stack_to_match(&pool->options, wanted));
    succession *next = size > fw_stack_space().size ? malloc(sizeof *next) : NULL;
    if (!next) return false;
    *next = (succession){seat, fw_thread_self(), wanted, *first};
    fw_thread successor;
    fw_this_thread.has_successor = fw_thread_start(&successor, size, succeed, next) == FW_OK;
    if (!fw_this_thread.has_successor) free(next);
    return fw_this_thread.has_successor;
}

/* --- Running --- */

static inline void stop_searching(fw_seat *seat, bool has_fork) {
    if (FW_UNLIKELY(seat->is_searching)) fw_search_end(seat, has_fork);
}

static inline void run_job(fw_pool *pool, fw_seat *seat, fw_job job) {
    if (seat->queues.took_batch) {
        seat->queues.took_batch = false;
        fw_notify(pool);
    }
    fw_line_made_room(pool);
    fw_store(&seat->active, 1, FW_RELAXED);
    fw_job_run(job);
    fw_store(&seat->active, 0, FW_RELAXED);
    fw_count(&seat->counters.completed, 1);
}

/* What the worker's loop comes to while the jobs are its own, and nothing else has its turn. */
FW_ALWAYS_INLINE void run_own_jobs(fw_pool *pool, fw_seat *seat, bool takes_newest) {
    fw_deque *own = &seat->queues.local;
    unsigned left = fw_plain_takes(seat);
    seat->takes += left;
    for (fw_job job; left > 0 && FW_LIKELY(!fw_attention(pool)); left--) {
        if (FW_UNLIKELY(takes_newest ? !fw_deque_pop(own, &job) : !fw_deque_take_own(own, &job)))
            break;
        fw_store(&seat->active, 1, FW_RELAXED);
        fw_job_call(job);
        fw_store(&seat->active, 0, FW_RELAXED);
        fw_count(&seat->counters.completed, 1);
    }
    seat->takes -= left;
}

__attribute__((noinline)) static void run_streak(fw_pool *pool, fw_seat *seat) {
    if (pool->scheduler->takes_newest)
        FW_CALLBACK(run_own_jobs(pool, seat, true));
    else
        FW_CALLBACK(run_own_jobs(pool, seat, false));
}

/* The work's place in its queue may close meanwhile, so this run is a submission of its own. */
static void run_awaited(fw_seat *seat, fw_work *work, bool runs) {
    fw_count(&seat->counters.opened, 1);
    fw_store(&seat->active, runs, FW_RELAXED);
    work->type->end_preference(work, runs);
    fw_store(&seat->active, 0, FW_RELAXED);
    fw_count(&seat->counters.abandoned, 1);
}

static void help_with_loop(fw_seat *seat, fw_opening opening) {
    fw_thief thief = fw_idle_thief(seat, false);
    fw_loop_help(seat, opening, &thief);
    seat->has_helped = true;
}

static void run_found(fw_seat *seat, fw_found *found) {
    stop_searching(seat, found->kind == FW_FOUND_FORK);
    if (FW_UNLIKELY(fw_stack_is_outgrown(seat->pool)) && start_successor(seat, found)) return;
    if (found->kind == FW_FOUND_JOB)
        run_job(seat->pool, seat, found->job);
    else if (found->kind == FW_FOUND_FORK)
        fw_theft_run(seat, &found->theft, seat->queues.forks.bottom);
    else if (found->kind == FW_FOUND_LOOP)
        help_with_loop(seat, found->opening);
    else
        run_awaited(seat, found->job.arg, found->kind == FW_FOUND_AWAITED);
}

__attribute__((noinline)) static bool run_urgent(fw_seat *seat, unsigned attention) {
    fw_found found;
    if (!fw_find_urgent(seat, attention, &found)) return false;
    run_found(seat, &found);
    return true;
}

/* --- Searching --- */

/* A borrower that found the first seat awake would like it asleep next time. */
static bool gives_way(fw_seat *seat) {
    return seat->index == 0 && fw_load(&seat->pool->is_seat_wanted, FW_RELAXED) &&
           fw_exchange(&seat->pool->is_seat_wanted, false, FW_RELAXED);
}

/* Between pauses. If every searcher saw each new fork at once, they would all queue for its cache
 * line. */
static unsigned victims_at_once(const fw_pool *pool) {
    return 1 + (unsigned)pool->options.threads / THREADS_FOR_EACH_VICTIM;
}

static bool look_around(fw_victims *victims, unsigned attention, unsigned count, fw_found *found) {
    fw_seat *seat = victims->seat;
    if (attention && fw_find_urgent(seat, attention, found)) return true;
    if (attention & FW_ONLY_AWAITED) return false;
    found->kind = FW_FOUND_JOB;
    found->job = fw_take_job(seat->pool, seat);
    return fw_is_job(found->job) || fw_steal(victims, count, found);
}

static bool search(fw_seat *seat, fw_found *found) {
    fw_pool *pool = seat->pool;
    if (seat->has_helped && fw_await_next_loop(seat, found)) return true;
    seat->has_helped = false;
    fw_victims victims = fw_victims_begin(seat);
    unsigned at_once = victims_at_once(pool);
    if (fw_steal_again(seat, found) || fw_steal(&victims, at_once, found)) return true;
    fw_report_activity(seat, FW_SEARCHING);
    fw_search_announce(seat, 0);
    for (fw_spin spin = {};;) {
        if (victims.untried == 0 || spin.rounds >= ROUNDS_TO_ANNOUNCE)
            fw_quiescence_check_from(seat);
        bool stands_by = fw_stands_by(seat);
        if (stands_by) spin.started = fw_now(); /* the others will sleep first */
        if (!fw_spin_within(&spin, pool->spin_limit) && victims.untried == 0) return false;
        unsigned attention = fw_attention(pool);
        if ((attention & MUST_LEAVE) || gives_way(seat)) return false;
        if (look_around(&victims, attention, stands_by ? 0 : at_once, found)) {
            fw_report_activity(seat, FW_WORKING);
            return true;
        }
        if (spin.rounds % ROUNDS_TO_ANNOUNCE == 0) fw_search_announce(seat, spin.elapsed);
    }
}

__attribute__((noinline)) static bool search_and_run(fw_seat *seat) {
    fw_found found;
    if (!search(seat, &found)) return false;
    run_found(seat, &found);
    return true;
}

/* --- Sleeping --- */

static void prepare_to_sleep(fw_seat *seat) {
    fw_announce_next(&seat->queues);
    fw_quiescence_check_from(seat);
    fw_count(&seat->parks, 1);
    fw_report_activity(seat, FW_ASLEEP);
}

/* False if the thread has kept its seat after all. */
__attribute__((noinline)) static bool step_aside(fw_seat *seat) {
    prepare_to_sleep(seat);
    if (fw_step_aside(seat)) return true;
    fw_report_activity(seat, FW_WORKING);
    return false;
}

/* Works until the thread has given its seat back or passed it on, or must exit. */
static void work(fw_seat *seat, fw_found *inherited) {
    fw_pool *pool = seat->pool;
    fw_report_activity(seat, FW_WORKING);
    fw_store(&seat->is_unattended, false, FW_RELAXED);
    fw_note_awake(seat);
    seat->urgent_takes = 0;
    fw_job job = seat->first_job;
    seat->first_job = FW_NO_JOB;
    if (inherited) run_found(seat, inherited);
    if (fw_is_job(job)) run_found(seat, &(fw_found){.kind = FW_FOUND_JOB, .job = job});
    while (FW_LIKELY(!fw_this_thread.has_successor)) {
        unsigned attention = fw_attention(pool);
        if (FW_UNLIKELY(attention)) {
            if (attention & FW_MUST_EXIT) return;
            bool is_extra =
                (attention & FW_HAS_SURPLUS) || fw_load(&seat->is_displaced, FW_RELAXED);
            if (is_extra && step_aside(seat)) return;
            if (run_urgent(seat, attention) || (attention & (FW_ONLY_AWAITED | FW_HAS_SURPLUS)))
                continue;
        }
        job = fw_take_job(pool, seat);
        if (FW_LIKELY(fw_is_job(job) && !fw_stack_is_outgrown(pool))) {
            stop_searching(seat, false);
            run_job(pool, seat, job);
            if (fw_deque_may_have_jobs(&seat->queues.local)) run_streak(pool, seat);
        } else if (fw_is_job(job)) {
            run_found(seat, &(fw_found){.kind = FW_FOUND_JOB, .job = job});
        } else if (!search_and_run(seat)) {
            prepare_to_sleep(seat);
            fw_lie_down(seat);
            fw_line_made_room(pool); /* a sleeper can be handed a job */
            return;
        }
    }
}

/* A lent seat cannot retire, and its thread would spin on a shorter keep-alive. */
static fw_instant retirement_of(fw_seat *seat) {
    fw_pool *pool = seat->pool;
    if (seat->index < fw_load(&pool->threads.core, FW_RELAXED)) return FW_FOREVER;
    fw_duration keep_alive = pool->options.keep_alive;
    return fw_deadline(keep_alive < FW_MILLISECOND ? FW_MILLISECOND : keep_alive);
}

static fw_instant sooner(fw_instant a, fw_instant b) {
    return a < b ? a : b;
}

/* False if the thread must exit. A borrower may hold the seat meanwhile, so this touches none of
 * the holder's fields. */
static bool sleep_until_woken(fw_seat *seat, fw_watch *watch) {
    fw_pool *pool = seat->pool;
    for (fw_instant retires_at = FW_FOREVER;;) {
        if (fw_attention(pool) & FW_MUST_EXIT) return false;
        if (retires_at == FW_FOREVER) retires_at = retirement_of(seat);
        fw_instant due = sooner(retires_at, fw_watch_due(watch));
        fw_instant shrinks_at = fw_load(&pool->shrink_at, FW_RELAXED);
        if (fw_park(&seat->parker, shrinks_at ? sooner(shrinks_at, due) : due)) return true;
        fw_watch_look(watch);
        fw_backlog_shrink(pool, NULL);
        if (!fw_deadline_passed(retires_at)) continue;
        if (fw_thread_retires(seat)) return false;
        retires_at = FW_FOREVER;
    }
}

static bool await_wake(fw_seat *seat) {
    fw_watch watch = {.seat = seat};
    bool is_woken = sleep_until_woken(seat, &watch);
    fw_watch_end(&watch);
    return is_woken;
}

/* --- A thread's life --- */

/* A hook has no seat: it may neither run the pool's tasks nor wait for the pool. */
static void run_hook(fw_seat *seat, void (*hook)(void *context, int worker)) {
    if (!hook) return;
    fw_visit visit;
    fw_visit_begin(&visit, seat->pool, NULL);
    FW_CALLBACK(hook(seat->pool->options.context, seat->index));
    fw_visit_end(&visit);
}

static void serve(fw_seat *seat, size_t stack, fw_found *inherited) {
    fw_pool *pool = seat->pool;
    fw_this_thread.stack = stack;
    char number[12];
    snprintf(number, sizeof number, "%d", seat->index);
    fw_pool_adopt_thread(pool, number);
    if (pool->options.pin_threads == FW_ON &&
        seat->index < fw_load(&pool->threads.core, FW_RELAXED))
        fw_pinning_apply(&pool->pinning, seat->index);
    run_hook(seat, pool->options.on_thread_start);
    fw_thread_has_started(pool);

    fw_scope_swap(&pool->scope);
    fw_this_thread.forking = seat;
    for (; !fw_this_thread.has_successor && (inherited || await_wake(seat)); inherited = NULL) {
        fw_visit visit;
        fw_visit_begin(&visit, pool, seat);
        work(seat, inherited);
        fw_visit_end(&visit);
        fw_stalls_review(); /* it may have been the last to run */
    }
    fw_this_thread.forking = NULL;
    fw_scope_swap(NULL);

    run_hook(seat, pool->options.on_thread_exit);
    if (fw_this_thread.has_successor) return;
    if (fw_thread_frees_seat(seat)) fw_take_last_look(pool);
    fw_thread_exits(pool);
}

static void *succeed(void *a_succession) {
    succession self = *(succession *)a_succession;
    free(a_succession);
    fw_thread_join(self.predecessor);
    serve(self.seat, self.stack, &self.first);
    return NULL;
}

void *fw_worker_main(void *its_seat) {
    fw_seat *seat = its_seat;
    serve(seat, seat->pool->options.stack_size, NULL);
    return NULL;
}
