/* Adds up what each seat and each set of counters has counted. */
#include "pool/backlog.h"
#include "pool/counters.h"

#include <string.h>

static void add_counters(fw_counts *counts, fw_counters *counters) {
    counts->completed += fw_load(&counters->completed, FW_RELAXED);
    counts->rejected += fw_load(&counters->rejected, FW_RELAXED);
    counts->discarded += fw_load(&counters->discarded, FW_RELAXED);
}

static void add_seat(fw_counts *counts, fw_seat *seat) {
    counts->active += fw_load(&seat->active, FW_RELAXED);
    counts->completed += fw_load(&seat->unseen_runs, FW_RELAXED);
    counts->steals += fw_load(&seat->steals, FW_RELAXED);
    counts->parks += fw_load(&seat->parks, FW_RELAXED);
    counts->lock_waits += fw_load(&seat->lock_waits, FW_RELAXED);
    counts->forks_recorded += fw_load(&seat->forks_recorded, FW_RELAXED);
}

fw_status fw_pool_counts_sized(fw_pool *pool, fw_counts *result, size_t size) {
    fw_status status = result ? fw_check(pool) : FW_NULL_ARGUMENT;
    if (status != FW_OK) return status;
    fw_counts counts = {.queued = fw_backlog_size(pool)};
    fw_counters *counters;
    for (unsigned number = 0; (counters = fw_counters_at(pool, number)); number++)
        add_counters(&counts, counters);
    for (int index = 0; index < fw_seat_count(pool); index++) add_seat(&counts, pool->seats[index]);
    fw_lock_acquire(&pool->threads.lock);
    counts.threads = (uint64_t)pool->threads.alive;
    counts.peak_threads = (uint64_t)pool->threads.peak;
    fw_lock_release(&pool->threads.lock);
    memset(result, 0, size);
    memcpy(result, &counts, size < sizeof counts ? size : sizeof counts);
    return FW_OK;
}
