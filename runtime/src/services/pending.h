/* A pool's service for futures that are accepted before they are ready. It lists them for a
 * shutdown to cancel, and keeps their number within the pool's capacity. Timers and continuations
 * each start their service with one.
 *
 * The list is made of pages, which are filled in order and have a bit for each future that is still
 * there. So a future leaves without the lock, and whoever empties a page frees it. */
#ifndef FW_SERVICES_PENDING_H
#define FW_SERVICES_PENDING_H

#include "services/future.h"

typedef struct fw_pending {
    fw_service service;
    FW_ALIGNED(FW_CACHE_LINE) fw_lock lock;
    fw_list pages;            /* under the lock */
    FW_ATOMIC(size_t) places; /* if the pool has a capacity: futures that have yet to start */
} fw_pending;

/* A future's place in the list. It must leave, once, before it is freed. */
typedef struct fw_pending_entry {
    char *page_plus_index;
} fw_pending_entry;

/* The pool's service of that type, made as `size` zero bytes if need be. NULL without memory. */
fw_pending *fw_pending_obtain(fw_pool *pool, const fw_service_type *type, size_t size);

/* The pool's service of that type, which it has. */
fw_pending *fw_pending_of(fw_pool *pool, const fw_service_type *type);

void fw_pending_free(fw_pending *pending);

/* Needs the lock. Takes a place and a hold for one more future; FW_REJECTED at the capacity. */
fw_status fw_pending_admit(fw_pending *pending, fw_pool *pool);

/* Gives up a future's place, once, when it starts or ends without a start. */
void fw_pending_vacate(fw_pool *pool, const fw_service_type *type);

/* These need the lock. The first makes room for the second, and is false without memory. */
bool fw_pending_reserve(fw_pending *pending);
fw_pending_entry fw_pending_add(fw_pending *pending, fw_future *future);

/* May take the lock. */
void fw_pending_leave(fw_pending_entry entry);

/* Cancels the futures that are not running, and returns how many. None may be added after it. */
size_t fw_pending_cancel(fw_pending *pending);

#endif
