#include "pool/loans.h"

#include "pool/line.h"
#include "pool/sleep.h"
#include "pool/stall.h"
#include "pool/threads.h"

/* --- These need the lock. --- */

/* With no permit free, the first caller takes one that a worker must then give up, and any other
 * runs beside the workers, so that callers never shut them out. */
static void lend(fw_seat *seat) {
    const fw_threads *threads = &seat->pool->threads;
    bool displaces = threads->callers == 0 && threads->permits > 1;
    fw_seat_lend(seat, threads->wakeable == 0 && !displaces);
    fw_permits_publish(seat->pool, 0);
}

/* True if the seat was taken. */
static bool recall(fw_seat *seat) {
    if (fw_load(&seat->loan, FW_RELAXED) == FW_NOT_OFFERED ||
        fw_exchange(&seat->loan, FW_NOT_OFFERED, FW_ACQUIRE) != FW_TAKEN)
        return false;
    fw_count(&seat->pool->threads.recalled, 1);
    lend(seat);
    return true;
}

void fw_loans_recall(fw_pool *pool) {
    for (uint64_t *offers = &pool->threads.offers; *offers; *offers &= *offers - 1)
        recall(fw_load(&pool->offered[__builtin_ctzll(*offers)], FW_RELAXED));
}

/* An executor makes none, since its runs keep their place among the submissions. */
static void offer(fw_seat *seat) {
    fw_pool *pool = seat->pool;
    if (!pool->scheduler->steal || fw_load(&pool->phase, FW_RELAXED) != FW_RUNNING) return;
    unsigned slot = fw_thread_number() % FW_OFFERS;
    if (pool->threads.offers >> slot & 1) recall(fw_load(&pool->offered[slot], FW_RELAXED));
    pool->threads.offers |= UINT64_C(1) << slot;
    fw_store(&pool->offered[slot], seat, FW_RELEASE);
    fw_store(&seat->loan, FW_OFFERED, FW_RELEASE);
}

/* --- Callers leave each other's offers alone, unless they need the seat. --- */

/* An executor keeps its order: there a run queues behind submissions, though never behind another
 * caller's run. */
fw_seat *fw_seat_borrow(fw_pool *pool) {
    if (pool->options.borrow_seats != FW_ON) return NULL;
    fw_threads *threads = &pool->threads;
    fw_lock_acquire(&threads->lock);
    fw_seat *seat = NULL;
    if (threads->wakeable > 0 || pool->scheduler->steal || threads->callers > 0)
        while ((seat = fw_seat_to_lend(pool)) && recall(seat)) continue;
    if (seat) lend(seat);
    bool wants_first = seat != pool->seats[0] && !pool->seats[0]->is_lent;
    fw_lock_release(&threads->lock);
    if (wants_first) fw_store(&pool->is_seat_wanted, true, FW_RELAXED);
    return seat;
}

/* Jobs that it leaves behind need a worker, and so the ordinary way. */
static bool returns_unseen(fw_seat *seat) {
    fw_loan loan = FW_TAKEN;
    if (!fw_is_lent_unseen(seat) || fw_worker_jobs(&seat->queues) > 0) return false;
    fw_quiescence_check_from(seat);
    fw_count(&seat->unseen_runs, 1);
    if (fw_compare_exchange(&seat->loan, &loan, FW_OFFERED, FW_RELEASE, FW_RELAXED)) return true;
    fw_count(&seat->unseen_runs, UINT64_MAX);
    return false;
}

void fw_seat_return(fw_seat *seat, bool keeps_offer) {
    if (returns_unseen(seat)) return;
    fw_pool *pool = seat->pool;
    fw_leave_unattended(seat);
    fw_lock_acquire(&pool->threads.lock);
    recall(seat);
    fw_seat_give_back(seat);
    bool needs_look = fw_permits_publish(pool, 0);
    if (keeps_offer) offer(seat);
    fw_lock_release(&pool->threads.lock);
    if (needs_look) fw_take_last_look(pool);
    fw_line_made_room(pool);
    fw_pool_end_hold(pool, FW_COMPLETED);
    fw_stalls_review(); /* it may have been the last to run */
}
