#include "pool/stall.h"

#include "pool/blocking.h"
#include "pool/permits.h"

/* Taken before the lock of any pool, future or group. */
static fw_lock lock;
static fw_list stalls; /* newest first */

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
        if (marks & FW_DONE) return NULL;
        stall = stall_on_seat(stall->visits->pool, (int)(marks >> FW_THIEF_SHIFT));
    }
    return stall;
}

fw_stall *fw_stall_holding_up(const fw_pool *pool, int worker) {
    return behind_joins(stall_on_seat(pool, worker));
}

/* --- Handing out work --- */

static bool is_needed(const fw_seat *seat, const fw_stall *stall, const fw_review *review) {
    fw_shortage shortage = fw_load(&seat->pool->threads.shortage, FW_RELAXED);
    return shortage >= (review->is_last_resort ? FW_NONE_RUNS : FW_TOO_FEW_RUN) &&
           fw_seat_may_help(seat, stall->stack, review->is_last_resort);
}

bool fw_stall_may_run(const fw_stall *stall, const fw_pool *pool, const fw_review *review) {
    const fw_seat *seat = fw_seat_held_in(stall->visits, pool);
    return seat && is_needed(seat, stall, review);
}

void fw_stall_hand(fw_stall *stall, const fw_pool *pool, fw_work *work) {
    fw_seat *seat = fw_seat_held_in(stall->visits, pool);
    stall->handed = work;
    fw_permits_lock(seat->pool);
    fw_seat_resume_and_unlock(seat);
    interrupt(stall);
}

static void hand_out_work(fw_review *review) {
    FOR_EACH_STALL(stall) {
        if (!stall->type || !stall->type->find_work || fw_scope_is_stopped(stall->scope)) continue;
        const fw_visit *visit = stall->visits;
        while (visit && !(visit->seat && is_needed(visit->seat, stall, review)))
            visit = visit->outer;
        if (visit) stall->type->find_work(stall, review);
    }
}

/* --- Starvation --- */

bool fw_is_pool_stuck(const fw_pool *pool) {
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
    bool is_stuck = on_permits >= locked->threads.permits || hopeless >= fw_seat_limit(locked);
    fw_lock_release(&locked->threads.lock);
    return is_stuck;
}

static bool is_any_pool_stuck(void) {
    FOR_EACH_STALL(stall) {
        for (const fw_visit *visit = stall->visits; visit; visit = visit->outer)
            if (visit->seat &&
                fw_load(&visit->pool->threads.shortage, FW_RELAXED) == FW_NONE_RUNS &&
                fw_is_pool_stuck(visit->pool))
                return true;
    }
    return false;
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
        bool has_cleared = false;
        FOR_EACH_STALL(stall) {
            if (!stall->is_hopeless) continue;
            fw_prospect prospect = prospect_of(stall, review);
            if (prospect == FW_WAITS_FOR_STARVED && !starved) starved = stall;
            if (prospect == FW_MAY_END) stall->is_hopeless = false, has_cleared = true;
        }
        if (!has_cleared) return starved;
    }
    return NULL;
}

/* --- Reviews --- */

/* Whoever caused a shortage reviews after it, so the lock orders that against a new stall. */
static void review_and_unlock(void) {
    fw_review review = {0};
    if (fw_load(&fw_short_pools, FW_RELAXED) > 0) {
        hand_out_work(&review);
        FOR_EACH_STALL(stall) stall->seen = NULL;
        review.is_last_resort = true;
        hand_out_work(&review);
        fw_stall *starved = find_starved(&review);
        if (starved) starved->is_starved = true, interrupt(starved);
    }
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
    if (stall->type) stall->stack = fw_stack_space();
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
    const fw_visit *visit = fw_this_thread.visit;
    if (!visit) return fw_wait_asleep(parker, deadline);
    bool is_timed = deadline != FW_FOREVER;
    if (visit->held) fw_wait_begin(visit->held, is_timed && is_for_own_pool);
    if (is_timed) fw_stalls_review();
    fw_status status = is_timed ? fw_wait_asleep(parker, deadline) : sleep_listed(stall, parker);
    if (visit->held) fw_wait_end(visit->held);
    return status;
}

void fw_stalls_forget(void) {
    lock = (fw_lock){FW_UNLOCKED};
    stalls = (fw_list){NULL, NULL};
    retry.is_listed = false;
    fw_store(&fw_short_pools, 0, FW_RELAXED);
}
