#include "pool/stall.h"

#include "pool/blocking.h"
#include "pool/permits.h"

/* Taken before the lock of any pool, future or group. */
static fw_lock lock;
static fw_list stalls; /* newest first */

/* A review goes through all that the stalls depend on, and one may follow every task. So once large
 * ones have used up a burst, they get one part of the time in REVIEW_SHARE. */
enum { LARGE_REVIEW_STEPS = 1024, REVIEW_SHARE = 8 };
#define REVIEW_BURST (10 * FW_MILLISECOND)
#define SLOWEST_STEP FW_MICROSECOND /* any more time was spent without a CPU */
static fw_instant rests_until;

static fw_stall *stall_of(fw_link *link) {
    return link ? FW_CONTAINER_OF(link, fw_stall, link) : NULL;
}

#define FOR_EACH_STALL(stall)                                  \
    for (fw_stall * (stall) = stall_of(stalls.first); (stall); \
         (stall) = stall_of((stall)->link.next))

/* The link keeps its `next`, so a review can go on from it. */
static void unlist(fw_stall *stall) {
    fw_list_remove(&stalls, &stall->link);
    stall->is_listed = false;
}

static void interrupt(fw_stall *stall) {
    unlist(stall);
    fw_store(&stall->interruption.requested, 1, FW_RELAXED);
    fw_nudge(stall->parker);
}

/* --- Who waits for whom --- */

static fw_stall *stall_on_seat(const fw_pool *pool, int worker) {
    FOR_EACH_STALL(stall) {
        const fw_seat *seat = fw_seat_held_in(stall->visits, pool);
        if (seat && seat->index == worker) return stall;
    }
    return NULL;
}

static fw_stall *behind_joins(fw_stall *stall) {
    while (stall && !stall->type) {
        uint32_t marks = fw_load(&stall->stolen->marks, FW_RELAXED);
        bool is_parked = fw_load(&stall->visits->seat->is_join_parked, FW_RELAXED);
        if (!is_parked || !fw_is_with_thief(marks)) return NULL;
        stall = stall_on_seat(stall->visits->pool, (int)(marks >> FW_THIEF_SHIFT));
    }
    return stall;
}

fw_stall *fw_stall_holding_up(const fw_pool *pool, int worker) {
    return behind_joins(stall_on_seat(pool, worker));
}

/* --- Starvation --- */

/* Whether every thread that the pool can have is in a hopeless wait. A join that has been woken to
 * help counts as running, though it is still listed. */
static bool is_pool_stuck(const fw_pool *pool) {
    fw_pool *locked = NULL;
    int hopeless = 0, on_permits = 0;
    FOR_EACH_STALL(stall) {
        fw_seat *seat = stall->is_hopeless ? fw_seat_held_in(stall->visits, pool) : NULL;
        if (!seat) continue;
        if (!locked) fw_permits_lock(locked = seat->pool);
        hopeless++;
        on_permits += seat->state == FW_SEAT_WAITING;
    }
    if (!locked) return false;
    bool is_stuck = fw_load(&locked->threads.shortage, FW_RELAXED) == FW_NONE_RUNS &&
                    (on_permits >= locked->threads.permits || hopeless >= fw_seat_limit(locked));
    fw_lock_release(&locked->threads.lock);
    return is_stuck;
}

static bool is_on_stuck_pool(const fw_stall *stall) {
    for (const fw_visit *visit = stall->visits; visit; visit = visit->outer)
        if (visit->seat && fw_load(&visit->pool->threads.shortage, FW_RELAXED) == FW_NONE_RUNS &&
            is_pool_stuck(visit->pool))
            return true;
    return false;
}

static bool is_any_pool_stuck(void) {
    FOR_EACH_STALL(stall) {
        if (is_on_stuck_pool(stall)) return true;
    }
    return false;
}

fw_prospect fw_prospect_of_queued(const fw_stall *stall, const fw_pool *pool) {
    if (!is_pool_stuck(pool)) return FW_MAY_END;
    if (fw_seat_held_in(stall->visits, pool)) return FW_STARVES_ITSELF;
    return is_on_stuck_pool(stall) ? FW_STARVES_A_POOL : FW_WAITS_FOR_STARVED;
}

static fw_prospect prospect_of(fw_stall *stall, fw_review *review) {
    if (fw_scope_is_stopped(stall->scope)) return FW_MAY_END;
    if (stall->type) return stall->type->prospect(stall, review);
    const fw_stall *behind = behind_joins(stall);
    return behind && behind->is_hopeless ? FW_WAITS_FOR_HOPELESS : FW_MAY_END;
}

/* Takes every wait for hopeless, and clears those that may end until none is left to clear. */
static fw_stall *find_starved(fw_review *review) {
    FOR_EACH_STALL(stall) stall->is_hopeless = true;
    while (is_any_pool_stuck()) {
        fw_stall *starved = NULL;
        fw_prospect worst = FW_WAITS_FOR_HOPELESS;
        bool has_cleared = false;
        FOR_EACH_STALL(stall) {
            if (!stall->is_hopeless) continue;
            fw_prospect prospect = prospect_of(stall, review);
            if (prospect > worst) worst = prospect, starved = stall;
            if (prospect == FW_MAY_END) stall->is_hopeless = false, has_cleared = true;
        }
        if (!has_cleared) return starved;
    }
    return NULL;
}

/* --- Handing out work --- */

static bool may_run_on(const fw_seat *seat, const fw_stall *stall, const fw_review *review) {
    bool is_last_resort = review->urgency >= FW_LAST_RESORT;
    return seat &&
           fw_load(&seat->pool->threads.shortage, FW_RELAXED) >=
               (is_last_resort ? FW_NONE_RUNS : FW_TOO_FEW_RUN) &&
           fw_seat_may_help(seat, stall->stack, is_last_resort);
}

static bool takes_work(const fw_stall *stall) {
    return stall->type && stall->type->find_work && !fw_scope_is_stopped(stall->scope);
}

/* A task then lies beneath one that started later, as it does when it waits for a descendant. So
 * among tasks that wait only for those, no cycle can form. A join is the last choice, since it
 * otherwise runs no stranger; it is needed if its task has come from this pool to another. */
static fw_stall *any_runner(const fw_pool *pool, const fw_review *review) {
    fw_stall *join = NULL;
    FOR_EACH_STALL(stall) {
        if (!stall->is_hopeless || !may_run_on(fw_seat_held_in(stall->visits, pool), stall, review))
            continue;
        if (takes_work(stall)) return stall;
        if (!join && !stall->type && stall->visits->pool != pool) join = stall;
    }
    return join;
}

fw_stall *fw_stall_runner(fw_stall *stall, const fw_pool *pool, const fw_review *review) {
    bool is_deadlock = review->urgency == FW_DEADLOCK;
    if (is_deadlock && !is_pool_stuck(pool)) return NULL;
    if (may_run_on(fw_seat_held_in(stall->visits, pool), stall, review)) return stall;
    return is_deadlock ? any_runner(pool, review) : NULL;
}

void fw_stall_hand(fw_stall *runner, const fw_pool *pool, fw_handed handed) {
    fw_seat *seat = fw_seat_held_in(runner->visits, pool);
    runner->handed = handed;
    fw_permits_lock(seat->pool);
    fw_seat_resume_and_unlock(seat);
    interrupt(runner);
}

/* A stop request for this thread's task must not reach work that it runs for another. */
void fw_stall_run(const fw_handed *handed) {
    const fw_scope *own = fw_scope_swap(handed->is_for_another ? NULL : fw_this_scope);
    handed->run(handed->work);
    fw_scope_swap(own);
}

static void hand_out_work(fw_review *review, fw_urgency urgency) {
    review->urgency = urgency;
    FOR_EACH_STALL(stall) {
        review->steps++;
        stall->seen = NULL;
    }
    FOR_EACH_STALL(stall) {
        const fw_visit *visit = takes_work(stall) ? stall->visits : NULL;
        while (visit && !may_run_on(visit->seat, stall, review)) visit = visit->outer;
        if (visit) stall->type->find_work(stall, review);
    }
}

static bool break_deadlock(fw_review *review) {
    review->urgency = FW_DEADLOCK;
    FOR_EACH_STALL(stall) {
        if (stall->is_hopeless && takes_work(stall) && stall->type->find_work(stall, review))
            return true;
    }
    return false;
}

/* --- Reviews --- */

static void review_stalls(fw_review *review) {
    fw_instant began = fw_now();
    if (began < rests_until) {
        fw_stalls_review_later();
        return;
    }
    hand_out_work(review, FW_TOO_FEW_THREADS);
    hand_out_work(review, FW_LAST_RESORT);
    for (fw_stall *starved; (starved = find_starved(review));) {
        /* Work may have been queued, or cancelled, since the review began. */
        if (break_deadlock(review) || prospect_of(starved, review) < FW_WAITS_FOR_STARVED) continue;
        starved->is_starved = true;
        interrupt(starved);
    }
    if (review->steps < LARGE_REVIEW_STEPS) return;
    if (rests_until < began - REVIEW_BURST) rests_until = began - REVIEW_BURST;
    fw_duration took = fw_now() - began, most = (fw_duration)review->steps * SLOWEST_STEP;
    rests_until += REVIEW_SHARE * (took < most ? took : most);
}

/* Whoever caused a shortage reviews after it, so the lock orders that against a new stall. */
static void review_and_unlock(void) {
    fw_review review = {0};
    if (fw_load(&fw_short_pools, FW_RELAXED) > 0 && stalls.first) review_stalls(&review);
    fw_lock_release(&lock);
    for (fw_link *link; (link = fw_list_pop(&review.unwanted));) {
        fw_work *work = FW_CONTAINER_OF(link, fw_work, link);
        work->type->drop(work, FW_CANCELLED);
    }
}

/* A caller that has queued work has been to that pool's lock since, so it sees the shortage, or
 * whoever causes one sees the work. */
void fw_stalls_review(void) {
    if (fw_load(&fw_short_pools, FW_RELAXED) == 0) return;
    fw_lock_acquire(&lock);
    review_and_unlock();
}

static void review_again(fw_retry *retry) {
    (void)retry;
    fw_stalls_review();
}

static fw_retry retry = {.attempt = review_again};

void fw_stalls_review_later(void) {
    fw_retry_later(&retry);
}

static fw_status sleep_listed(fw_stall *stall, fw_parker *parker) {
    stall->visits = fw_this_thread.visit;
    stall->scope = fw_this_scope;
    stall->parker = parker;
    if (stall->type || stall->visits->outer) stall->stack = fw_stack_space();
    fw_lock_acquire(&lock);
    fw_list_insert_before(&stalls, stalls.first, &stall->link);
    stall->is_listed = true;
    review_and_unlock();

    fw_scope scope = {&stall->interruption, fw_this_scope};
    fw_scope_swap(&scope);
    fw_status status = fw_wait_asleep(parker, FW_FOREVER);
    fw_scope_swap(scope.outer);

    fw_lock_acquire(&lock);
    if (stall->is_listed) unlist(stall);
    fw_lock_release(&lock);
    return status != FW_OK && stall->is_starved ? FW_STARVED : status;
}

fw_status fw_stall_sleep(fw_stall *stall, fw_parker *parker, fw_instant deadline,
                         bool is_for_own_pool) {
    fw_prepare_to_block();
    const fw_visit *visit = fw_this_thread.visit;
    if (!visit) return fw_wait_asleep(parker, deadline);
    bool is_timed = deadline != FW_FOREVER;
    if (visit->held) fw_wait_begin(visit->held, is_timed && is_for_own_pool);
    if (is_timed) fw_stalls_review();
    fw_status status = is_timed ? fw_wait_asleep(parker, deadline) : sleep_listed(stall, parker);
    if (visit->held && is_for_own_pool && !is_timed)
        fw_wait_end_in_turn(visit->held);
    else if (visit->held)
        fw_wait_end(visit->held);
    return status;
}

void fw_stalls_forget(void) {
    lock = (fw_lock){FW_UNLOCKED};
    stalls = (fw_list){NULL, NULL};
    retry.is_listed = false;
    fw_store(&fw_short_pools, 0, FW_RELAXED);
}
