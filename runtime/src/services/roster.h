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

/* Under the roster's lock. An entry must leave before its future is freed. */
typedef struct fw_roster_entry {
    fw_link link;
    fw_future *future; /* NULL once it has left */
} fw_roster_entry;

/* The pool's service of that type, made as `size` zero bytes if need be. NULL without memory. */
fw_roster *fw_roster_obtain(fw_pool *pool, const fw_service_type *type, size_t size);

/* The pool's service of that type, which it has. */
fw_roster *fw_roster_of(fw_pool *pool, const fw_service_type *type);

/* Needs the lock. */
void fw_roster_add(fw_roster *roster, fw_roster_entry *entry, fw_future *future);

/* Takes the lock. Leaving twice is harmless. */
void fw_roster_leave(fw_roster *roster, fw_roster_entry *entry);

/* Empties the roster. Cancels the futures that are not running, and returns how many. */
size_t fw_roster_cancel(fw_roster *roster);

#endif
