/* Counting a task as blocked, while it declares so or sleeps in one of the library's waits. */
#ifndef FW_POOL_BLOCKING_H
#define FW_POOL_BLOCKING_H

#include "pool/pool.h"
#include "pool/stall.h"

/* For a seat's holder, around a wait. They nest. The first must be followed by fw_stalls_review. */
void fw_wait_begin(fw_seat *seat, bool is_timed);
void fw_wait_end(fw_seat *seat);

/* The same after a wait for the pool's own work. A worker whose CPU this thread has woken on may be
 * running what it needs next, and so gets the chance to finish that first. */
void fw_wait_end_in_turn(fw_seat *seat);

/* The same for the calling thread's innermost seat; it serves as fw_on_blocking. */
void fw_wait_on_held_seat(bool is_blocking);

/* For a thread that is about to wake the seat's holder from a wait, with the threads' lock, which
 * this releases. The holder counts as running from now, so that no spare is started in its place.
 */
void fw_seat_resume_and_unlock(fw_seat *seat);

/* For a holder that such a thread may have come to late: puts the seat's state right. */
void fw_wait_settle(fw_seat *seat);

#endif
