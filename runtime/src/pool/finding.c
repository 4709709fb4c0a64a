#include "pool/finding.h"

#include "pool/awaited.h"
#include "pool/backlog.h"
#include "pool/line.h"
#include "pool/theft.h"

static bool steal_job(fw_seat *seat, fw_seat *victim, fw_job *job) {
    const fw_scheduler_table *scheduler = seat->pool->scheduler;
    if (!scheduler->steal || !scheduler->steal(&seat->queues, &victim->queues, job)) return false;
    fw_count(&seat->steals, 1);
    return true;
}

/* --- Patrols. Busy workers never search, so now and then they look at another's jobs. --- */

/* A patrol costs two workers a few cache misses each, so patrols are spaced in time. */
#define PATROL_EVERY (16 * FW_MICROSECOND)
enum { FEWEST_TAKES_TO_PATROL = 16, MOST_TAKES_TO_PATROL = 4096, PATROLS_TO_RELIEVE = 4 };

static void plan_patrol(struct fw_patrol *patrol) {
    bool is_early = fw_elapsed(patrol->since) < PATROL_EVERY;
    patrol->takes = is_early ? 2 * patrol->takes : patrol->takes / 2;
    if (patrol->takes < FEWEST_TAKES_TO_PATROL) patrol->takes = FEWEST_TAKES_TO_PATROL;
    if (patrol->takes > MOST_TAKES_TO_PATROL) patrol->takes = MOST_TAKES_TO_PATROL;
    patrol->due += patrol->takes;
    patrol->since = fw_stopwatch_start();
}

/* The jobs of a worker that is stuck in a task could wait for ever. This goes round the seats, and
 * takes from one that has finished nothing since the last look. */
static bool relieve(fw_seat *seat, fw_job *job) {
    fw_pool *pool = seat->pool;
    struct fw_patrol *patrol = &seat->patrol;
    fw_seat *other = pool->seats[patrol->seat];
    if (other != seat && fw_load(&other->counters.completed, FW_RELAXED) == patrol->completed &&
        steal_job(seat, other, job))
        return true;
    patrol->seat = (patrol->seat + 1) % fw_seat_count(pool);
    patrol->completed = fw_load(&pool->seats[patrol->seat]->counters.completed, FW_RELAXED);
    return false;
}

/* Chains of tasks on a crowded worker would fall behind, and end long after the others. */
static bool balance(fw_seat *seat, fw_job *job) {
    size_t own = fw_worker_jobs(&seat->queues);
    if (own == 0 || own >= FW_FEW_JOBS) return false;
    fw_pool *pool = seat->pool;
    fw_worker_queues *other =
        &pool->seats[fw_random_below(seat, (size_t)fw_seat_count(pool))]->queues;
    if (other == &seat->queues || fw_worker_jobs(other) <= own ||
        !(fw_deque_take(&other->intake, job, 1) || fw_deque_take(&other->local, job, 1)))
        return false;
    fw_count(&seat->steals, 1);
    return true;
}

fw_job fw_patrol(fw_seat *seat) {
    plan_patrol(&seat->patrol);
    fw_backlog_shrink(seat->pool, seat);
    fw_job job;
    bool is_found = (++seat->patrol.count % PATROLS_TO_RELIEVE == 0 && relieve(seat, &job)) ||
                    balance(seat, &job);
    return is_found ? job : FW_NO_JOB;
}

fw_job fw_take_from_lines(fw_pool *pool) {
    fw_job job = fw_line_take(pool, FW_FOR_WORKER);
    return fw_is_job(job) ? job : fw_line_take(pool, FW_FOR_ROOM);
}

/* --- Stealing --- */

static bool steal_fork(fw_seat *seat, fw_seat *victim, bool is_hungry, fw_found *found) {
    fw_thief thief = fw_idle_thief(seat, is_hungry);
    found->kind = FW_FOUND_FORK;
    return seat->forks.steal(&victim->queues, &thief, &found->theft);
}

static bool steal_from(fw_seat *seat, fw_seat *victim, bool is_hungry, fw_found *found) {
    if (fw_may_steal_forks(seat) && steal_fork(seat, victim, is_hungry, found)) return true;
    fw_thief thief = fw_idle_thief(seat, is_hungry);
    found->kind = FW_FOUND_LOOP;
    if (fw_find_in_loops_of(victim, &thief, &found->opening)) return true;
    found->kind = FW_FOUND_JOB;
    return steal_job(seat, victim, &found->job);
}

/* Loops often come back to back. A searcher would be slower to see the next, and would make its
 * owner miss the line of the searchers' count. The more threads, the further apart they end. */
#define LINGER (2 * FW_MICROSECOND)
#define LINGER_FOR_EACH_THREAD (FW_MICROSECOND / 8)

bool fw_await_next_loop(fw_seat *seat, fw_found *found) {
    const fw_duration longest = LINGER + LINGER_FOR_EACH_THREAD * seat->pool->options.threads,
                      spin = seat->pool->spin_limit;
    found->kind = FW_FOUND_LOOP;
    for (fw_stopwatch since = fw_stopwatch_start(); !fw_find_in_latest_loop(seat, &found->opening);
         fw_pause(1))
        if (fw_elapsed(since) >= (longest < spin ? longest : spin)) return false;
    return true;
}

bool fw_steal_again(fw_seat *seat, fw_found *found) {
    return (fw_may_steal_forks(seat) && steal_fork(seat, seat, false, found)) ||
           (seat->last_victim && steal_from(seat, seat->last_victim, false, found));
}

bool fw_steal(fw_victims *victims, unsigned count, fw_found *found) {
    fw_seat *seat = victims->seat;
    found->kind = FW_FOUND_LOOP;
    if (fw_find_in_latest_loop(seat, &found->opening)) return true;
    for (fw_seat *victim, *last = NULL; count-- > 0 && (victim = fw_victims_next(victims));
         last = victim) {
        if (victim == last || !steal_from(seat, victim, fw_is_hungry(victims), found)) continue;
        bool has_more =
            found->kind == FW_FOUND_JOB || fw_load(&victim->queues.forks.is_wide, FW_RELAXED);
        seat->last_victim = has_more ? victim : NULL;
        return true;
    }
    return false;
}

/* --- Urgent work --- */

/* A seat's flag is its holder's to clear, since a steal can fail with work still there. */
static bool steal_unattended(fw_seat *seat, fw_found *found) {
    fw_pool *pool = seat->pool;
    for (int index = 0; index < fw_seat_count(pool); index++) {
        fw_seat *victim = pool->seats[index];
        if (victim != seat && fw_load(&victim->is_unattended, FW_RELAXED) &&
            steal_from(seat, victim, true, found))
            return true;
    }
    return false;
}

/* The acquire pairs with the release in fw_leave_unattended, so the second look misses no seat. */
static bool take_unattended(fw_seat *seat, fw_found *found) {
    fw_pool *pool = seat->pool;
    if (fw_worker_jobs(&seat->queues) > 0) return false;
    if (steal_unattended(seat, found)) return true;
    fw_fetch_and(&pool->attention, ~(unsigned)FW_HAS_UNATTENDED, FW_ACQUIRE);
    if (!steal_unattended(seat, found)) return false;
    fw_fetch_or(&pool->attention, FW_HAS_UNATTENDED, FW_RELAXED);
    return true;
}

static bool take_awaited(fw_pool *pool, fw_found *found) {
    bool runs;
    fw_work *work = fw_awaited_take(pool, &runs);
    if (!work) return false;
    found->kind = runs ? FW_FOUND_AWAITED : FW_FOUND_UNWANTED;
    found->job = fw_job_of(work);
    return true;
}

/* The line for a worker has every other turn, and the queues keep one in FW_OUTSIDE_TURN. */
bool fw_find_urgent(fw_seat *seat, unsigned attention, fw_found *found) {
    if (attention & FW_ONLY_AWAITED) return take_awaited(seat->pool, found);
    unsigned turn = ++seat->urgent_takes;
    if (turn % FW_OUTSIDE_TURN == 0) return false;
    if ((attention & FW_HAS_READY) && turn % 2) {
        found->kind = FW_FOUND_JOB;
        found->job = fw_line_take(seat->pool, FW_FOR_WORKER);
        if (fw_is_job(found->job)) return true;
    }
    return ((attention & FW_HAS_AWAITED) && take_awaited(seat->pool, found)) ||
           ((attention & FW_HAS_UNATTENDED) && take_unattended(seat, found));
}
