/* A pool's service that lists futures for a shutdown to cancel. Timers and continuations each start
 * their service with one. */
#ifndef FW_SERVICES_ROSTER_H
#define FW_SERVICES_ROSTER_H

#include "services/future.h"

typedef struct fw_roster {
    fw_service service;
    fw_lock lock;
    fw_list entries; /* under the lock */
    size_t count;    /* under the lock */
} fw_roster;

/* A future that can be listed. It must leave before it is freed. */
typedef struct fw_listed_future {
    fw_future future;
    fw_link link; /* under the roster's lock; points to itself once it has left */
} fw_listed_future;

/* The pool's service of that type, made as `size` zero bytes if need be. NULL without memory. */
fw_roster *fw_roster_obtain(fw_pool *pool, const fw_service_type *type, size_t size);

/* The pool's service of that type, which it has. */
fw_roster *fw_roster_of(fw_pool *pool, const fw_service_type *type);

/* Needs the lock. */
void fw_roster_add(fw_roster *roster, fw_listed_future *entry);

/* Takes the lock. Leaving twice is harmless. */
void fw_roster_leave(fw_roster *roster, fw_listed_future *entry);

/* Empties the roster. Cancels the futures that are not running, and returns how many. */
size_t fw_roster_cancel(fw_roster *roster);

#endif
