/* Visits: whose task a thread is running. A worker visits its pool for life. A task that runs work
 * of another pool on its own thread begins a visit inside its own, and of the seats that a thread
 * then holds, all but the innermost count as blocked. */
#ifndef FW_POOL_VISIT_H
#define FW_POOL_VISIT_H

#include "base/stack.h"

#include <forkwise/options.h>

typedef struct fw_seat fw_seat;

/* On its thread's stack. */
typedef struct fw_visit {
    fw_pool *pool;
    fw_seat *seat; /* NULL for a hook, or for a task that its submitter runs */
    fw_seat *held; /* the innermost seat of this visit or an outer one; or NULL */
    const struct fw_visit *outer;
} fw_visit;

/* `seat` is one that the thread has just been given, or holds already; or NULL. */
void fw_visit_begin(fw_visit *visit, fw_pool *pool, fw_seat *seat);

/* Visits the pool on the seat that the thread holds there, if it holds one. */
void fw_visit_as_is(fw_visit *visit, fw_pool *pool);

void fw_visit_end(const fw_visit *visit);

/* The innermost of `visits` and those around it that is to the pool; or NULL. */
const fw_visit *fw_visit_to(const fw_visit *visits, const fw_pool *pool);

/* The seat that they hold in the pool, or NULL. Neither of these two touches the pool. */
fw_seat *fw_seat_held_in(const fw_visit *visits, const fw_pool *pool);

/* An address that stands for the calling thread's seat, or for the thread if it has none. Only once
 * that seat or thread is gone may it stand for another. */
const void *fw_worker_identity(void);

/* Whether a wait on the calling thread may run the pool's queued work: the thread holds a seat
 * there, the pool allows helping, and the work would have the stack that a worker gives it. */
bool fw_may_help(const fw_pool *pool);

/* The same for a seat's holder with that stack. As a last resort, half its stack will do. */
bool fw_seat_may_help(const fw_seat *seat, fw_stack stack, bool is_last_resort);

#endif
