/* Adds up what each desk and seat has counted. */
#include "pool/backlog.h"
#include "pool/books.h"

#include <string.h>

static void add_desk(fw_counts *counts, fw_desk *desk) {
    counts->completed += fw_load(&desk->completed, FW_RELAXED);
    counts->rejected += fw_load(&desk->rejected, FW_RELAXED);
    counts->discarded += fw_load(&desk->discarded, FW_RELAXED);
}

static void add_seat(fw_counts *counts, fw_seat *seat) {
    counts->active += fw_load(&seat->active, FW_RELAXED);
    counts->steals += fw_load(&seat->steals, FW_RELAXED);
    counts->parks += fw_load(&seat->parks, FW_RELAXED);
    counts->lock_waits += fw_load(&seat->lock_waits, FW_RELAXED);
    counts->forks_recorded += fw_load(&seat->forks_recorded, FW_RELAXED);
}

fw_status fw_pool_counts_sized(fw_pool *pool, fw_counts *result, size_t size) {
    fw_status status = result ? fw_check(pool) : FW_NULL_ARGUMENT;
    if (status != FW_OK) return status;
    fw_counts counts = {.queued = fw_backlog_size(pool)};
    fw_desk *desk;
    for (unsigned number = 0; (desk = fw_desk_at(pool, number)); number++) add_desk(&counts, desk);
    for (int index = 0; index < fw_seat_count(pool); index++) add_seat(&counts, pool->seats[index]);
    fw_lock_acquire(&pool->crew.lock);
    counts.threads = (uint64_t)pool->crew.alive;
    counts.peak_threads = (uint64_t)pool->crew.peak;
    fw_lock_release(&pool->crew.lock);
    memset(result, 0, size);
    memcpy(result, &counts, size < sizeof counts ? size : sizeof counts);
    return FW_OK;
}
