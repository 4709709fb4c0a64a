/* Lending seats to outside callers.
 *
 * A loan takes the threads' lock twice and opens a submission, which costs more than a short loop.
 * So a seat that such a caller gives back stays *offered* to its thread, which can then take it and
 * give it back with one atomic operation each, unseen by the pool. Whoever takes the threads' lock
 * recalls every offer, and turns those that are taken into ordinary loans. */
#ifndef FW_POOL_LOANS_H
#define FW_POOL_LOANS_H

#include "pool/counters.h"

/* For a caller with a hold. NULL if it must queue instead. */
fw_seat *fw_seat_borrow(fw_pool *pool);

/* Gives a borrowed seat back, and ends the hold. It may be the caller's last touch of the pool. */
void fw_seat_return(fw_seat *seat, bool keeps_offer);

/* The acquires and releases on a seat's `loan` pass its holder's fields on. */
static inline fw_seat *fw_offer_take(fw_pool *pool) {
    fw_seat *seat = fw_load(&pool->offered[fw_thread_number() % FW_OFFERS], FW_ACQUIRE);
    fw_loan loan = FW_OFFERED;
    return seat && fw_compare_exchange(&seat->loan, &loan, FW_TAKEN, FW_ACQUIRE, FW_RELAXED) ? seat
                                                                                             : NULL;
}

/* A hint. The pool then counts the seat's thread as wakeable. */
static inline bool fw_is_lent_unseen(fw_seat *seat) {
    return fw_load(&seat->loan, FW_RELAXED) == FW_TAKEN;
}

#endif
