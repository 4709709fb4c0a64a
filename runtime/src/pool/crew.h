/* The pool's threads: how many there are, and how they come and go.
 *
 * A thread is enlisted, or in reserve. The crew keeps `enlisted - blocked` at `allowed`: it enlists
 * a thread when one blocks or the pool grows, and a surplus thread steps aside between tasks. One
 * that stays in reserve for the keep-alive exits. */
#ifndef FW_POOL_CREW_H
#define FW_POOL_CREW_H

#include "pool/pool.h"

/* Starts the first threads, asleep, and waits for their start hooks. */
fw_status fw_crew_start(fw_pool *pool);

/* Ends and joins every thread. The pool must be idle. */
void fw_crew_dismiss(fw_pool *pool);

/* Adds a thread that begins with `job`. FW_REJECTED at the maximum. */
fw_status fw_crew_grow(fw_pool *pool, fw_job job);

/* For a worker that has seen `has_surplus`. False if its thread must exit. */
bool fw_crew_step_aside(fw_seat *seat);

/* For a sleeper whose keep-alive has passed. True if its thread must exit. */
bool fw_crew_retire(fw_seat *seat);

/* Makes the calling thread the seat's holder, with a spare for whenever it blocks. */
void fw_crew_occupy(fw_seat *seat);

#endif
