#include "pool/worker.h"

#include "pool/backlog.h"
#include "pool/books.h"
#include "pool/crew.h"
#include "pool/theft.h"

/* One take in this many prefers outside work, so that no chain of local submissions starves it. */
enum { OUTSIDE_TURN = 32, PATROL_TURN = 8 * OUTSIDE_TURN };

/* What a search brings back. */
typedef struct haul {
    fw_job job;
    fw_lineage theft;
    bool is_fork;
} haul;

/* Busy workers never search, so the jobs of one that is stuck in a task could wait for ever. Each
 * patrol looks at one seat, and takes from it if it has finished nothing since the last. */
static bool patrol(fw_seat *seat, fw_job *job) {
    fw_pool *pool = seat->pool;
    if (!pool->scheduler->steal) return false;
    fw_seat *other = pool->seats[seat->patrolled];
    if (other != seat && fw_load(&other->desk.completed, FW_RELAXED) == seat->patrolled_completed &&
        pool->scheduler->steal(&seat->station, &other->station, job)) {
        fw_count(&seat->steals, 1);
        return true;
    }
    seat->patrolled = (seat->patrolled + 1) % fw_seat_count(pool);
    seat->patrolled_completed = fw_load(&pool->seats[seat->patrolled]->desk.completed, FW_RELAXED);
    return false;
}

/* Work that the scheduler does not offer to this seat. */
__attribute__((noinline)) static fw_job take_aside(fw_seat *seat, bool patrols) {
    fw_job job;
    return (patrols && patrol(seat, &job)) || fw_overflow_take(seat->pool, &job) ? job : FW_NO_JOB;
}

static inline fw_job take_job(fw_pool *pool, fw_seat *seat) {
    unsigned turn = ++seat->takes;
    if (FW_UNLIKELY(turn % OUTSIDE_TURN == OUTSIDE_TURN / 2)) {
        fw_job job = take_aside(seat, turn % PATROL_TURN == OUTSIDE_TURN / 2);
        if (fw_is_job(job)) return job;
    }
    fw_job job = pool->scheduler->take(pool->queues, &seat->station, turn % OUTSIDE_TURN == 0);
    return FW_LIKELY(fw_is_job(job)) ? job : take_aside(seat, false);
}

static inline void run_job(fw_pool *pool, fw_seat *seat, fw_job job) {
    if (seat->station.took_batch) {
        seat->station.took_batch = false;
        fw_idle_notify(&pool->idle);
    }
    fw_backlog_made_room(pool);
    fw_store(&seat->active, 1, FW_RELAXED);
    fw_job_run(job);
    fw_store(&seat->active, 0, FW_RELAXED);
    fw_count(&seat->desk.completed, 1);
}

static bool steal(fw_seat *seat, bool insists, haul *found) {
    fw_pool *pool = seat->pool;
    fw_station *own = &seat->station;
    fw_thief thief = {&own->forks, own->forks.bottom, NULL, insists};
    bool wants_forks = fw_may_steal_forks(seat);
    found->is_fork = true;
    if (pool->queues->fork_list)
        return wants_forks && fw_fork_list_steal(pool->queues->fork_list, &thief, &found->theft);
    fw_tour tour = fw_tour_begin(seat);
    for (fw_seat *victim; (victim = fw_tour_next(&tour));) {
        if (wants_forks && fw_fork_stack_steal(&victim->station.forks, &thief, &found->theft))
            return true;
        if (pool->scheduler->steal(own, &victim->station, &found->job)) {
            fw_count(&seat->steals, 1);
            found->is_fork = false;
            return true;
        }
    }
    return false;
}

static bool must_leave(fw_pool *pool) {
    return fw_load(&pool->has_surplus, FW_RELAXED) || fw_load(&pool->is_dismissing, FW_RELAXED);
}

/* A borrower that found the first seat awake would like it asleep next time. */
static bool gives_way(fw_seat *seat) {
    return seat->index == 0 && fw_load(&seat->pool->is_seat_wanted, FW_RELAXED) &&
           fw_exchange(&seat->pool->is_seat_wanted, false, FW_RELAXED);
}

/* The first look is not announced, so a steal that succeeds at once writes no shared line. */
static bool search(fw_seat *seat, haul *found) {
    fw_pool *pool = seat->pool;
    fw_books_check(pool);
    if (steal(seat, false, found)) return true;
    fw_report_activity(seat, FW_SEARCHING);
    if (!fw_idle_begin_search(&pool->idle, &seat->sleeper)) return false;
    for (fw_spin spin = {0}; fw_spin_again(&spin) && !must_leave(pool) && !gives_way(seat);) {
        found->is_fork = false;
        found->job = take_job(pool, seat);
        if (fw_is_job(found->job) || steal(seat, fw_is_out_of_patience(&spin), found)) {
            fw_report_activity(seat, FW_WORKING);
            return true;
        }
    }
    return false;
}

static inline void stop_searching(fw_pool *pool, fw_seat *seat) {
    if (FW_UNLIKELY(seat->sleeper.is_searching)) fw_idle_end_search(&pool->idle, &seat->sleeper);
}

__attribute__((noinline)) static bool search_and_run(fw_pool *pool, fw_seat *seat) {
    haul found;
    if (!search(seat, &found)) return false;
    stop_searching(pool, seat);
    if (found.is_fork)
        fw_theft_run(seat, &found.theft);
    else
        run_job(pool, seat, found.job);
    return true;
}

/* False if the thread must exit. A borrower may hold the seat meanwhile, so this touches none of
 * the holder's fields. */
static bool await_wake(fw_seat *seat) {
    fw_pool *pool = seat->pool;
    for (;;) {
        if (fw_load(&pool->is_dismissing, FW_ACQUIRE)) return false;
        bool may_retire = fw_load(&pool->crew.is_above_core, FW_RELAXED);
        fw_duration keep_alive = pool->options.keep_alive;
        if (keep_alive < FW_MILLISECOND)
            keep_alive = FW_MILLISECOND; /* or a lent seat would spin */
        if (fw_park(&seat->sleeper.parker, may_retire ? fw_deadline(keep_alive) : FW_FOREVER))
            return true;
        if (may_retire && fw_crew_retire(seat)) return false;
    }
}

static bool go_to_sleep(fw_seat *seat) {
    fw_pool *pool = seat->pool;
    fw_count(&seat->parks, 1);
    fw_report_activity(seat, FW_ASLEEP);
    fw_idle_lie_down(&pool->idle, &seat->sleeper);
    fw_backlog_made_room(pool); /* a sleeper can be handed a job */
    return await_wake(seat);
}

/* Works until the thread has slept and been woken. False if it must exit instead. */
static bool work_one_shift(fw_seat *seat) {
    fw_pool *pool = seat->pool;
    fw_report_activity(seat, FW_WORKING);
    if (seat->sleeper.has_job) {
        seat->sleeper.has_job = false;
        run_job(pool, seat, seat->sleeper.job);
    }
    while (!must_leave(pool)) {
        fw_job job = take_job(pool, seat);
        if (FW_LIKELY(fw_is_job(job))) {
            stop_searching(pool, seat);
            run_job(pool, seat, job);
        } else if (!search_and_run(pool, seat) && !must_leave(pool)) {
            return go_to_sleep(seat);
        }
    }
    fw_idle_end_search(&pool->idle, &seat->sleeper);
    fw_books_check(pool);
    return !fw_load(&pool->is_dismissing, FW_RELAXED) && fw_crew_step_aside(seat);
}

void fw_work_at(fw_seat *seat) {
    fw_scope_swap(&seat->pool->scope);
    if (await_wake(seat))
        while (work_one_shift(seat)) continue;
    fw_scope_swap(NULL);
}

bool fw_pool_may_have_work(fw_idle *idle, bool is_final) {
    fw_pool *pool = FW_CONTAINER_OF(idle, fw_pool, idle);
    if (fw_load(&pool->has_surplus, FW_RELAXED) || fw_backlog_size(pool) > 0) return true;
    if (is_final) return fw_forks_may_be_waiting(pool, &(fw_thief){0});
    for (int index = 0; index < fw_seat_count(pool); index++)
        if (fw_fork_stack_peek(&pool->seats[index]->station.forks) != FW_QUIET) return true;
    return false;
}
