/* What a pool offers to the services above it. The pool knows nothing of them. */
#ifndef FW_POOL_SERVICE_H
#define FW_POOL_SERVICE_H

#include "base/generation.h"
#include "base/waiter.h"

#include <forkwise/pool.h>

/* A submission that must hear of its fate. Once it is accepted, exactly one of the two functions
 * is called, with no lock held, and that call is the pool's last touch of it. */
typedef struct fw_work fw_work;
typedef struct fw_work_type {
    void (*run)(fw_work *work); /* under the pool's scope */
    /* `why` is FW_DISCARDED or FW_CANCELLED. False if the task had started or ended some other way,
     * so that it is not counted as one that never started. */
    bool (*drop)(fw_work *work, fw_status why);
} fw_work_type;

struct fw_work {
    const fw_work_type *type;
    fw_work *next; /* the pool's, while it has the work */
};

/* FW_NULL_ARGUMENT, FW_INHERITED or FW_OK. */
fw_status fw_pool_check(const fw_pool *pool);

/* The same, and FW_OWN_WORKER in one of the pool's tasks. */
fw_status fw_pool_check_outside(const fw_pool *pool);

/* The options, with every default filled in. Sizes are those at creation. */
const fw_pool_options *fw_pool_settings(const fw_pool *pool);

/* Shutdown-now stops this scope. It is the outermost of every task's. */
const fw_scope *fw_pool_scope(const fw_pool *pool);

/* Admits work as fw_execute does. After an error neither of its functions is called. */
fw_status fw_pool_submit(fw_pool *pool, fw_work *work, int priority);

/* Takes queued work back if that is cheap, which it always is on central. True if the pool has let
 * go of it; it then counts as completed if `to_run`, and as discarded otherwise. */
bool fw_pool_withdraw(fw_pool *pool, fw_work *work, bool to_run);

/* Accepts a task that is not ready yet: wait-idle and termination wait for it. Fails only as a
 * submission does after shutdown. End each hold with exactly one of the two calls below. */
fw_status fw_pool_hold(fw_pool *pool);

/* Queues held work, even past the capacity. After shutdown-now it is dropped. Never blocks. */
void fw_pool_submit_held(fw_pool *pool, fw_work *work, int priority);
void fw_pool_drop_hold(fw_pool *pool);

/* For a worker at the end of its task, with held work that is ready. True if that work would be
 * next anyway; it then counts as completed, and the caller runs it and drops the hold. */
bool fw_pool_take_turn(fw_pool *pool);

/* Counts the calling worker as waiting for a queued task of its own pool. False, and not counted,
 * if that would leave no thread to run the task. */
bool fw_pool_stall_begin(fw_pool *pool);
void fw_pool_stall_end(fw_pool *pool);

/* A service's state for one pool. Callbacks run with no lock held. */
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
