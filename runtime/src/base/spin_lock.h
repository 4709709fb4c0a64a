/* A lock for sections of a few instructions that threads seldom contend for. Nobody sleeps on it,
 * so releasing it is a plain store, and a section costs half what it does under fw_lock. Zero is
 * unlocked. It may be freed by whoever acquires it next. */
#ifndef FW_BASE_SPIN_LOCK_H
#define FW_BASE_SPIN_LOCK_H

#include "base/spin.h"

typedef struct fw_spin_lock {
    FW_ATOMIC(uint32_t) is_held;
} fw_spin_lock;

static inline bool fw_spin_lock_try(fw_spin_lock *lock) {
    return !fw_exchange(&lock->is_held, true, FW_ACQUIRE);
}

static inline void fw_spin_lock_acquire(fw_spin_lock *lock) {
    for (unsigned round = 0; FW_UNLIKELY(!fw_spin_lock_try(lock));)
        while (fw_load(&lock->is_held, FW_RELAXED)) fw_await_holder(round++);
}

static inline void fw_spin_lock_release(fw_spin_lock *lock) {
    fw_store(&lock->is_held, false, FW_RELEASE);
}

#endif
