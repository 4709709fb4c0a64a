#include "pool/seat.h"

#include "base/memory.h"
#include "pool/finding.h"
#include "pool/workshare.h"

#include <stdlib.h>

/* Batches wait outside the capacity, so together they stay a small part of it. */
static size_t batch_for(const fw_pool_options *options, int index) {
    if (options->capacity == 0) return FW_LARGEST_BATCH;
    size_t batch = index < options->threads ? options->capacity / 16 / (size_t)options->threads : 1;
    return batch > FW_LARGEST_BATCH ? FW_LARGEST_BATCH : batch < 1 ? 1 : batch;
}

static bool equip(fw_seat *seat) {
    const fw_pool_options *options = &seat->pool->options;
    fw_worker_queues *worker = &seat->queues;
    if (!fw_fork_stack_init(&worker->forks, (uint32_t)seat->index, options->max_forks) ||
        !(worker->state = fw_allocate_lines(seat->forks.worker_size)) || !seat->forks.init(worker))
        return false;
    return options->victims != FW_NEAREST_VICTIMS || seat->index >= options->threads ||
           (seat->victims = fw_victims_by_distance(options, seat->index));
}

fw_seat *fw_seat_create(fw_pool *pool, int index) {
    fw_seat *seat = fw_allocate_lines(sizeof *seat);
    if (!seat) return NULL;
    seat->pool = pool;
    seat->forks = pool->scheduler->forks;
    seat->index = index;
    seat->counters.worker = &seat->queues;
    seat->queues.host = &pool->host;
    seat->queues.shared = pool->queues;
    seat->queues.local.shrink_at = &pool->shrink_at;
    seat->queues.batch = batch_for(&pool->options, index);
    seat->patrol.due = FW_OUTSIDE_TURN / 2;
    seat->random = (uint32_t)index * 0x9e3779b9U;
    if (equip(seat)) return seat;
    fw_seat_destroy(seat);
    return NULL;
}

void fw_seat_destroy(fw_seat *seat) {
    if (seat->queues.state && seat->forks.destroy) seat->forks.destroy(&seat->queues);
    free(seat->queues.state);
    fw_fork_stack_destroy(&seat->queues.forks);
    fw_deque_destroy(&seat->queues.local);
    fw_deque_destroy(&seat->queues.intake);
    fw_slab_cache_flush(&seat->slabs);
    fw_workshares_destroy(seat);
    free(seat->victims);
    free(seat);
}
