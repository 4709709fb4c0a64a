#include "services/roster.h"

#include "base/memory.h"

#include <stdlib.h>

fw_roster *fw_roster_of(fw_pool *pool, const fw_service_type *type) {
    return (fw_roster *)fw_pool_find_service(pool, type);
}

fw_roster *fw_roster_obtain(fw_pool *pool, const fw_service_type *type, size_t size) {
    fw_roster *roster = fw_roster_of(pool, type);
    if (roster) return roster;
    fw_roster *made = fw_allocate_lines(size);
    if (!made) return NULL;
    made->service.type = type;
    roster = (fw_roster *)fw_pool_attach_service(pool, &made->service);
    if (roster != made) free(made);
    return roster;
}

void fw_roster_add(fw_roster *roster, fw_listed_future *entry) {
    fw_list_append(&roster->entries, &entry->link);
    roster->count++;
}

static void remove_entry(fw_roster *roster, fw_listed_future *entry) {
    fw_list_remove(&roster->entries, &entry->link);
    entry->link.next = &entry->link;
    roster->count--;
}

void fw_roster_leave(fw_roster *roster, fw_listed_future *entry) {
    fw_lock_acquire(&roster->lock);
    if (entry->link.next != &entry->link) remove_entry(roster, entry);
    fw_lock_release(&roster->lock);
}

/* The newest future, with a reference; or NULL. A chain is then cancelled link by link from its
 * end, so that each link is counted. */
static fw_future *take_newest(fw_roster *roster) {
    fw_future *future = NULL;
    fw_lock_acquire(&roster->lock);
    if (roster->entries.last) {
        fw_listed_future *entry = FW_CONTAINER_OF(roster->entries.last, fw_listed_future, link);
        future = &entry->future;
        fw_future_retain(future);
        remove_entry(roster, entry);
    }
    fw_lock_release(&roster->lock);
    return future;
}

size_t fw_roster_cancel(fw_roster *roster) {
    size_t cancelled = 0;
    for (fw_future *future; (future = take_newest(roster)); fw_future_release(future))
        cancelled += fw_future_cancel_unstarted(future);
    return cancelled;
}
