/* What a pool offers to the services above it, with visit.h and stall.h. The pool knows nothing of
 * the services. */
#ifndef FW_POOL_SERVICE_H
#define FW_POOL_SERVICE_H

#include "base/float_mode.h"
#include "base/generation.h"
#include "base/waiter.h"
#include "pool/visit.h"
#include "pool/work.h"

#include <forkwise/detail/fork.h>
#include <forkwise/pool.h>

/* As fw_pool_create. `origin` is for fw_pool_origin. The default pool takes the process's CPUs. */
fw_status fw_pool_create_from(fw_pool **created, const fw_pool_options *options, size_t size,
                              const void *origin, bool is_default);
const void *fw_pool_origin(const fw_pool *pool);

/* FW_NULL_ARGUMENT, FW_INHERITED or FW_OK. */
fw_status fw_pool_check(const fw_pool *pool);

/* The same, and FW_OWN_WORKER in one of the pool's tasks. */
fw_status fw_pool_check_outside(const fw_pool *pool);

/* The options, with every default filled in. Sizes are those at creation. */
const fw_pool_options *fw_pool_settings(const fw_pool *pool);

/* Shutdown-now stops this scope. Every task obeys it. */
const fw_scope *fw_pool_scope(const fw_pool *pool);

/* The mode in which the pool's submissions run. */
fw_float_mode fw_pool_float_mode(const fw_pool *pool);

/* For a new thread that serves the pool: gives it its name, and what the pool's creator had. */
void fw_pool_adopt_thread(const fw_pool *pool, const char *name_suffix);

/* Runs a task on the calling thread, if that may run the pool's tasks or can get a seat. Otherwise
 * returns FW_REJECTED, and the caller has a hold for queueing the run. */
fw_status fw_pool_run_here(fw_pool *pool, fw_stop *stop, fw_record *root);

typedef fw_status fw_call(void *arg);

/* As fw_pool_run_here, for any function, whose status it returns. A caller that `comes_again` soon
 * keeps an offer of the seat that it borrows; see loans.h. */
fw_status fw_pool_call_here(fw_pool *pool, fw_stop *stop, bool comes_again, fw_call *call,
                            void *arg);

/* --- Submissions --- */

/* Admits work as fw_execute does. After an error neither of its functions is called. */
fw_status fw_pool_submit(fw_pool *pool, fw_work *work);

/* Takes queued work back if that is cheap, which it always is on central. If so its submission
 * becomes the caller's hold. If not it stays behind, stale: call fw_pool_sweep once it has ended.
 */
bool fw_pool_withdraw(fw_pool *pool, fw_work *work);

/* Drops stale work from the queues, if the caller has left enough there. It must have a hold, or
 * be in one of the pool's tasks. */
void fw_pool_sweep(fw_pool *pool);

/* Has queued work, which a task is waiting for, taken before other work; see awaited.h. The caller
 * has a hold. `since` is when a task of this pool began that wait, or else 0. */
void fw_pool_prefer(fw_pool *pool, fw_work *work, fw_instant since);

/* Whether what the calling thread queues now goes before other work anyway, as in its own deque. */
bool fw_pool_prefers_own(const fw_pool *pool);

/* Before a task of the pool waits for its work. If the task has been found to wait for its
 * submissions oldest first, has thieves take them newest first. */
void fw_pool_keep_oldest(fw_pool *pool, fw_work *awaited, bool is_running);

/* Whether a worker takes its own submissions newest first. */
bool fw_pool_takes_newest(const fw_pool *pool);

/* --- Holds. A hold is an open submission that is in no queue: wait-idle and termination wait for
 * it. Each ends in fw_pool_submit_held or fw_pool_end_hold. --- */

/* Fails only as a submission does after shutdown. */
fw_status fw_pool_hold(fw_pool *pool);

/* For a caller that knows of another open submission, or that destruction is waiting for. */
void fw_pool_hold_more(fw_pool *pool);

/* Queues held work, which waits in line if the queue is full. After shutdown-now it is dropped.
 * Never blocks. False, and the hold is still the caller's, if the work is in line already. */
bool fw_pool_submit_held(fw_pool *pool, fw_work *work);

/* How the counts show a submission that has closed; an abandoned one does not show. */
typedef enum fw_ending { FW_COMPLETED, FW_ENDED_UNRUN, FW_ABANDONED } fw_ending;

/* It may be the caller's last touch of the pool. */
void fw_pool_end_hold(fw_pool *pool, fw_ending ending);

/* For a worker at the end of its task, with held work that is ready. True if that work would be
 * next anyway; it then counts as completed, and the caller runs it and abandons the hold. */
bool fw_pool_take_turn(fw_pool *pool);

/* --- A service's state for one pool. Callbacks run with no lock held. --- */

typedef struct fw_service fw_service;
typedef struct fw_service_type {
    /* After each shutdown call. Returns how many tasks it cancelled before their start. */
    size_t (*on_shutdown)(fw_service *service, bool now);
    void (*on_destroy)(fw_service *service); /* after the last task; must free the service */
} fw_service_type;

struct fw_service {
    const fw_service_type *type;
    fw_service *next; /* the pool's */
};

/* The attached service of that type, or NULL. Takes no lock. */
fw_service *fw_pool_find_service(fw_pool *pool, const fw_service_type *type);

/* Attaches `service` unless one of its type is there already; returns the one that is. A caller
 * that then sees fw_pool_is_shut_down false is sure to get on_shutdown. */
fw_service *fw_pool_attach_service(fw_pool *pool, fw_service *service);

#endif
