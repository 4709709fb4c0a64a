/* One end of an item ring, with a lock of its own, so that a put and a take can go on at once.
 *
 * Each end counts the items that have passed it, and may run ahead of the other end's count by its
 * `reach`. It reads that count only when it has used up what it knew. Anything else that is done to
 * the ring needs both locks, and then sets the ends anew. */
#ifndef FW_QUEUES_RING_END_H
#define FW_QUEUES_RING_END_H

#include "base/lock.h"

/* As a reach: no item may pass with this end's lock alone. */
#define FW_NO_REACH (INT64_MIN / 2)

typedef struct fw_ring_end {
    FW_ALIGNED(FW_CACHE_LINE) fw_lock lock;
    size_t slot;    /* the next */
    uint64_t limit; /* the other end's count when last read, plus the reach */
    int64_t reach;
    bool has_to_wait;    /* at the limit; otherwise there may be another way with both locks */
    unsigned unlingered; /* the waits left before it lingers again */
    FW_ALIGNED(FW_CACHE_LINE) FW_ATOMIC(uint64_t) count; /* written under the lock */
} fw_ring_end;

/* Needs both locks. */
static inline void fw_ring_end_set(fw_ring_end *end, fw_ring_end *other, size_t slot, int64_t reach,
                                   bool has_to_wait) {
    end->slot = slot;
    end->reach = reach;
    end->limit = fw_load(&other->count, FW_RELAXED) + (uint64_t)reach;
    end->has_to_wait = has_to_wait;
}

/* Needs the lock. How many items may pass; none if it is not above 0. The acquire pairs with the
 * release of the other's count, which ends its use of a slot. */
static inline int64_t fw_ring_end_leeway(fw_ring_end *end, fw_ring_end *other) {
    uint64_t count = fw_load(&end->count, FW_RELAXED);
    if ((int64_t)(end->limit - count) <= 0)
        end->limit = fw_load(&other->count, FW_ACQUIRE) + (uint64_t)end->reach;
    return (int64_t)(end->limit - count);
}

/* Needs the lock, and releases it for a moment, unless that has not paid lately.
 *
 * An end that has caught up with a stream of items would take the other's cache lines from it for
 * each one. If it pauses instead, both then get through many items undisturbed. */
static inline void fw_ring_end_linger(fw_ring_end *end, fw_ring_end *other) {
    enum { PAUSES = 32, FEWEST_THAT_PAY = 4, WAITS_BETWEEN_TRIALS = 32 };
    if (end->unlingered > 0) {
        end->unlingered--;
        return;
    }
    fw_lock_release(&end->lock);
    fw_pause(PAUSES);
    fw_lock_acquire(&end->lock);
    if (fw_ring_end_leeway(end, other) < FEWEST_THAT_PAY) end->unlingered = WAITS_BETWEEN_TRIALS;
}

#endif
