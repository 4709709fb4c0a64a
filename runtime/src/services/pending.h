/* A pool's service for futures that are accepted before they are ready. It lists them for a
 * shutdown to cancel, and keeps their number within the pool's capacity. Timers and continuations
 * each start their service with one. */
#ifndef FW_SERVICES_PENDING_H
#define FW_SERVICES_PENDING_H

#include "services/future.h"

typedef struct fw_pending {
    fw_service service;
    fw_lock lock;
    fw_list entries;          /* under the lock */
    size_t count;             /* under the lock */
    FW_ATOMIC(size_t) places; /* if the pool has a capacity: futures that have yet to start */
} fw_pending;

/* A future's place in the list. It must leave before it is freed. */
typedef struct fw_pending_entry {
    fw_link link;      /* under the list's lock, as is */
    fw_future *future; /* which is NULL once it has left */
} fw_pending_entry;

/* The pool's service of that type, made as `size` zero bytes if need be. NULL without memory. */
fw_pending *fw_pending_obtain(fw_pool *pool, const fw_service_type *type, size_t size);

/* The pool's service of that type, which it has. */
fw_pending *fw_pending_of(fw_pool *pool, const fw_service_type *type);

/* Needs the lock. Takes a place and a hold for one more future; FW_REJECTED at the capacity. */
fw_status fw_pending_admit(fw_pending *pending, fw_pool *pool);

/* Gives up a future's place, once, when it starts or ends without a start. */
void fw_pending_vacate(fw_pool *pool, const fw_service_type *type);

/* Needs the lock. */
void fw_pending_add(fw_pending *pending, fw_pending_entry *entry, fw_future *future);

/* Takes the lock. Leaving twice is harmless. */
void fw_pending_leave(fw_pending *pending, fw_pending_entry *entry);

/* Empties the list. Cancels the futures that are not running, and returns how many. */
size_t fw_pending_cancel(fw_pending *pending);

#endif
