#include <forkwise/latch.h>

#include "base/generation.h"
#include "base/waiter.h"

#include <stdlib.h>

struct fw_latch {
    /* Reaches zero only under the lock, so no wait returns, and frees the latch, while the last
     * count-down still needs it. */
    FW_ATOMIC(size_t) count;
    unsigned generation;
    fw_lock lock;
    fw_list waiters; /* under the lock */
};

fw_status fw_latch_create(fw_latch **latch, size_t count) {
    if (!latch) return FW_NULL_ARGUMENT;
    fw_latch *made = malloc(sizeof *made);
    if (!made) return FW_NO_MEMORY;
    *made = (fw_latch){.count = count, .generation = fw_generation};
    *latch = made;
    return FW_OK;
}

void fw_latch_destroy(fw_latch *latch) {
    free(latch);
}

fw_status fw_latch_count_down(fw_latch *latch) {
    if (!latch) return FW_NULL_ARGUMENT;
    if (latch->generation != fw_generation) return FW_INHERITED;
    /* Each count-down releases its writes to the last one, which passes them on through the lock.
     */
    size_t count = fw_load(&latch->count, FW_RELAXED);
    while (count > 1)
        if (fw_compare_exchange(&latch->count, &count, count - 1, FW_RELEASE, FW_RELAXED))
            return FW_OK;
    fw_lock_acquire(&latch->lock);
    fw_exchange(&latch->count, 0, FW_ACQUIRE);
    fw_wake_all(&latch->waiters);
    fw_lock_release(&latch->lock);
    return FW_OK;
}

fw_status fw_latch_wait(fw_latch *latch, fw_duration timeout) {
    if (!latch) return FW_NULL_ARGUMENT;
    if (latch->generation != fw_generation) return FW_INHERITED;
    fw_instant deadline = fw_deadline(timeout);
    fw_lock_acquire(&latch->lock);
    fw_status status = FW_OK;
    if (fw_latch_count(latch) > 0) status = fw_wait_in(&latch->waiters, &latch->lock, deadline);
    fw_lock_release(&latch->lock);
    return status;
}

size_t fw_latch_count(fw_latch *latch) {
    return latch ? fw_load(&latch->count, FW_RELAXED) : 0;
}
