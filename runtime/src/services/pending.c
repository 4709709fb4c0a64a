#include "services/pending.h"

#include "base/memory.h"

#include <stdlib.h>

fw_pending *fw_pending_of(fw_pool *pool, const fw_service_type *type) {
    return (fw_pending *)fw_pool_find_service(pool, type);
}

fw_pending *fw_pending_obtain(fw_pool *pool, const fw_service_type *type, size_t size) {
    fw_pending *pending = fw_pending_of(pool, type);
    if (pending) return pending;
    fw_pending *made = fw_allocate_lines(size);
    if (!made) return NULL;
    made->service.type = type;
    pending = (fw_pending *)fw_pool_attach_service(pool, &made->service);
    if (pending != made) free(made);
    return pending;
}

fw_status fw_pending_admit(fw_pending *pending, fw_pool *pool) {
    size_t capacity = fw_pool_settings(pool)->capacity;
    if (capacity > 0 && fw_load(&pending->places, FW_RELAXED) >= capacity)
        return fw_pool_is_shut_down(pool) ? FW_SHUT_DOWN : FW_REJECTED;
    fw_status status = fw_pool_hold(pool);
    if (status == FW_OK && capacity > 0) fw_fetch_add(&pending->places, 1, FW_RELAXED);
    return status;
}

void fw_pending_vacate(fw_pool *pool, const fw_service_type *type) {
    if (pool && fw_pool_settings(pool)->capacity > 0)
        fw_fetch_sub(&fw_pending_of(pool, type)->places, 1, FW_RELAXED);
}

void fw_pending_add(fw_pending *pending, fw_pending_entry *entry, fw_future *future) {
    entry->future = future;
    fw_list_append(&pending->entries, &entry->link);
    pending->count++;
}

static void remove_entry(fw_pending *pending, fw_pending_entry *entry) {
    fw_list_remove(&pending->entries, &entry->link);
    entry->future = NULL;
    pending->count--;
}

void fw_pending_leave(fw_pending *pending, fw_pending_entry *entry) {
    fw_lock_acquire(&pending->lock);
    if (entry->future) remove_entry(pending, entry);
    fw_lock_release(&pending->lock);
}

/* The newest future, with a reference; or NULL. A chain is then cancelled link by link from its
 * end, so that each link is counted. */
static fw_future *take_newest(fw_pending *pending) {
    fw_future *future = NULL;
    fw_lock_acquire(&pending->lock);
    if (pending->entries.last) {
        fw_pending_entry *entry = FW_CONTAINER_OF(pending->entries.last, fw_pending_entry, link);
        future = entry->future;
        fw_future_retain(future);
        remove_entry(pending, entry);
    }
    fw_lock_release(&pending->lock);
    return future;
}

/* Another canceller has a hold on the pool by the time that it unpins. */
size_t fw_pending_cancel(fw_pending *pending) {
    size_t cancelled = 0;
    for (fw_future *future; (future = take_newest(pending)); fw_future_release(future)) {
        cancelled += fw_future_cancel_unstarted(future);
        fw_completion_await_unpin(&future->completion);
    }
    return cancelled;
}
