/* A mutex for short sections: it spins with back-off, then sleeps. Zero is unlocked. It may be
 * freed by whoever acquires it next, even before fw_lock_release has returned. */
#ifndef FW_BASE_LOCK_H
#define FW_BASE_LOCK_H

#include "base/system.h"

enum { FW_UNLOCKED, FW_LOCKED, FW_LOCKED_WITH_SLEEPERS };

typedef struct fw_lock {
    FW_ATOMIC(uint32_t) state;
} fw_lock;

void fw_lock_acquire_contended(fw_lock *lock);

/* From now on, counts in *counter each time that this thread finds a lock taken. NULL stops it. */
void fw_lock_count_waits(FW_ATOMIC(uint64_t) * counter);

static inline bool fw_lock_try(fw_lock *lock) {
    uint32_t expected = FW_UNLOCKED;
    return fw_compare_exchange(&lock->state, &expected, FW_LOCKED, FW_ACQUIRE, FW_RELAXED);
}

static inline void fw_lock_acquire(fw_lock *lock) {
    if (!fw_lock_try(lock)) fw_lock_acquire_contended(lock);
}

static inline void fw_lock_release(fw_lock *lock) {
    if (fw_exchange(&lock->state, FW_UNLOCKED, FW_RELEASE) == FW_LOCKED_WITH_SLEEPERS)
        fw_futex_wake(&lock->state);
}

/* Adds to a counter that has one writer at a time and any number of readers. The release store
 * lets a reader that acquires the count see what it counts. */
static inline void fw_count(FW_ATOMIC(uint64_t) * counter, uint64_t amount) {
    fw_store(counter, fw_load(counter, FW_RELAXED) + amount, FW_RELEASE);
}

#endif
