#include "pool/seat.h"

#include "base/memory.h"

#include <stdlib.h>

/* 16 MiB of address space. The 17,844 levels of the UTS tree T3L hold up to 90,000 forks. */
#ifndef FW_RECORDS_PER_SEAT
#define FW_RECORDS_PER_SEAT (1 << 17)
#endif

static int compare_keys(const void *left, const void *right) {
    uint64_t a = *(const uint64_t *)left, b = *(const uint64_t *)right;
    return (a > b) - (a < b);
}

/* Equally distant seats are tried from the next index on, so that thieves start on different ones.
 */
static uint16_t *order_victims(const unsigned *distances, int count, int self) {
    uint64_t *keys = malloc((size_t)count * sizeof *keys);
    uint16_t *victims = keys ? malloc((size_t)count * sizeof *victims) : NULL;
    if (victims) {
        for (int step = 0; step < count; step++)
            keys[step] = (uint64_t)distances[(self + step) % count] << 16 | (uint64_t)step;
        qsort(keys, (size_t)count, sizeof *keys, compare_keys);
        for (int i = 0; i < count; i++) victims[i] = (uint16_t)((self + (uint16_t)keys[i]) % count);
    }
    free(keys);
    return victims;
}

/* Batches wait outside the capacity, so together they stay a small part of it. */
static size_t batch_for(const fw_pool_options *options, int index) {
    if (options->capacity == 0) return FW_LARGEST_BATCH;
    size_t batch = index < options->threads ? options->capacity / 16 / (size_t)options->threads : 1;
    return batch > FW_LARGEST_BATCH ? FW_LARGEST_BATCH : batch < 1 ? 1 : batch;
}

static bool equip(fw_seat *seat) {
    fw_pool *pool = seat->pool;
    const fw_pool_options *options = &pool->options;
    fw_fork_stack *forks = &seat->queues.forks;
    if (!fw_fork_stack_init(forks, FW_RECORDS_PER_SEAT, pool->has_barrier ? &pool->barrier : NULL,
                            pool->queues->fork_list))
        return false;
    if (options->count_forks == FW_ON) forks->diverts_all = true;
    if (options->scheduler == FW_ADAPTIVE &&
        !fw_adaptive_init(&seat->adaptive, forks, options->threads > 1))
        return false;
    if (!options->distances || seat->index >= options->threads) return true;
    seat->victims = order_victims(options->distances + (size_t)seat->index * options->threads,
                                  options->threads, seat->index);
    return seat->victims != NULL;
}

fw_seat *fw_seat_create(fw_pool *pool, int index) {
    fw_seat *seat = fw_allocate_lines(sizeof *seat);
    if (!seat) return NULL;
    seat->pool = pool;
    seat->index = index;
    seat->counters.worker = &seat->queues;
    seat->queues.forks.number = (uint32_t)index;
    seat->queues.local.shrink_at = &pool->shrink_at;
    seat->queues.batch = batch_for(&pool->options, index);
    seat->victim_seed = (unsigned)index;
    if (equip(seat)) return seat;
    fw_seat_destroy(seat);
    return NULL;
}

void fw_seat_destroy(fw_seat *seat) {
    fw_adaptive_destroy(&seat->adaptive);
    fw_fork_stack_destroy(&seat->queues.forks);
    fw_deque_destroy(&seat->queues.local);
    fw_deque_destroy(&seat->queues.intake);
    free(seat->victims);
    free(seat);
}
