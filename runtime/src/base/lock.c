#include "base/lock.h"

/* Doubling pauses leave the line with the holder, who then gets through many sections for each
 * transfer. Together they last about as long as a sleep and a wake would. */
enum { FIRST_PAUSE = 2, LAST_PAUSE = 512 };

static FW_THREAD_LOCAL FW_ATOMIC(uint64_t) * wait_counter;

void fw_lock_count_waits(FW_ATOMIC(uint64_t) * counter) {
    wait_counter = counter;
}

void fw_lock_acquire_contended(fw_lock *lock) {
    if (wait_counter) fw_count(wait_counter, 1);
    for (unsigned pause = FIRST_PAUSE; pause <= LAST_PAUSE; pause *= 2) {
        fw_pause(pause);
        if (fw_load(&lock->state, FW_RELAXED) == FW_UNLOCKED && fw_lock_try(lock)) return;
    }
    while (fw_exchange(&lock->state, FW_LOCKED_WITH_SLEEPERS, FW_ACQUIRE) != FW_UNLOCKED)
        fw_futex_wait(&lock->state, FW_LOCKED_WITH_SLEEPERS, FW_FOREVER);
}
