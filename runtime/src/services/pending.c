#include "services/pending.h"

#include "base/memory.h"

#include <stdlib.h>

#ifndef FW_PAGE_FUTURES
#define FW_PAGE_FUTURES 59
#endif

/* A canceller has been through the page. It retains what it finds there before it unlocks. */
#define IS_READ (UINT64_C(1) << 63)

/* Under the lock. Its alignment leaves room in its address for an index. */
typedef struct page {
    FW_ATOMIC(uint64_t) present; /* a bit for each future that has not left, or has yet to come */
    fw_pending *pending;
    fw_link link;
    size_t used;
    fw_future *futures[FW_PAGE_FUTURES];
} page;

static page *page_at(fw_link *link) {
    return link ? FW_CONTAINER_OF(link, page, link) : NULL;
}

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

void fw_pending_free(fw_pending *pending) {
    for (fw_link *link; (link = fw_list_pop(&pending->pages));) free(page_at(link));
    free(pending);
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
    if (fw_pool_settings(pool)->capacity > 0)
        fw_fetch_sub(&fw_pending_of(pool, type)->places, 1, FW_RELAXED);
}

bool fw_pending_reserve(fw_pending *pending) {
    page *last = page_at(pending->pages.last);
    if (last && last->used < FW_PAGE_FUTURES) return true;
    page *made = fw_allocate_lines(sizeof *made);
    if (!made) return false;
    made->present = (UINT64_C(1) << FW_PAGE_FUTURES) - 1;
    made->pending = pending;
    fw_list_append(&pending->pages, &made->link);
    return true;
}

fw_pending_entry fw_pending_add(fw_pending *pending, fw_future *future) {
    page *last = page_at(pending->pages.last);
    last->futures[last->used] = future;
    return (fw_pending_entry){(char *)last + last->used++};
}

/* Each future releases its use of the page to the last one, which acquires it. */
void fw_pending_leave(fw_pending_entry entry) {
    size_t index = (uintptr_t)entry.page_plus_index % FW_CACHE_LINE;
    page *left = (page *)(entry.page_plus_index - index);
    fw_pending *pending = left->pending;
    uint64_t bit = UINT64_C(1) << index;
    uint64_t others = fw_fetch_sub(&left->present, bit, FW_ACQ_REL) - bit;
    bool is_empty = (others & ~IS_READ) == 0;
    if (!is_empty && !(others & IS_READ)) return;
    fw_lock_acquire(&pending->lock);
    if (is_empty) fw_list_remove(&pending->pages, &left->link);
    fw_lock_release(&pending->lock);
    if (is_empty) free(left);
}

/* Needs the lock. */
static fw_future *take_newest_of(page *read) {
    uint64_t present = read->used > 0 ? fw_fetch_or(&read->present, IS_READ, FW_RELAXED) : 0;
    while (read->used > 0)
        if (present >> --read->used & 1) return read->futures[read->used];
    return NULL;
}

/* The newest future that no canceller has taken, with a reference; or NULL. A chain is then
 * cancelled link by link from its end, so that each link is counted. */
static fw_future *take_newest(fw_pending *pending) {
    fw_future *future = NULL;
    fw_lock_acquire(&pending->lock);
    for (fw_link *link = pending->pages.last; link && !future; link = link->previous)
        future = take_newest_of(page_at(link));
    if (future) fw_future_retain(future);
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
