/* The pool's threads, and which seat each has: how they start, sleep in a list, and exit. The first
 * `core` seats keep their threads; any other's exits once it has slept for the keep-alive. */
#ifndef FW_POOL_THREADS_H
#define FW_POOL_THREADS_H

#include "pool/permits.h"

/* Starts the first threads, asleep, and waits for their start hooks. */
fw_status fw_threads_start(fw_pool *pool);

/* Ends and joins every thread. The pool must be idle. */
void fw_threads_stop(fw_pool *pool);

/* For a thread itself. After fw_thread_exits the pool may be gone. */
void fw_thread_has_started(fw_pool *pool);
bool fw_thread_retires(fw_seat *seat);    /* its keep-alive has passed; true if it must exit */
bool fw_thread_frees_seat(fw_seat *seat); /* returns as fw_permits_unlock does */
void fw_thread_exits(fw_pool *pool);

/* --- These need the lock. --- */

/* Sets the sizes, and starts the core threads that are missing. A failure changes no size. */
fw_status fw_threads_resize(fw_pool *pool, int core, int most);

/* Gives a permit to a sleeping thread or a new one, which the caller must unpark. FW_REJECTED if
 * every seat is occupied. */
fw_status fw_threads_activate(fw_pool *pool, fw_seat **seat);

/* The same, with a permit that it adds. FW_REJECTED at max_threads. */
fw_status fw_threads_grow(fw_pool *pool, fw_seat **seat);

/* For a holder that lets go of its seat. */
void fw_seat_give_back(fw_seat *seat);

/* A seat for an outside caller, the first if possible; or NULL. */
fw_seat *fw_seat_to_lend(fw_pool *pool);
void fw_seat_lend(fw_seat *seat, bool as_guest);

#endif
