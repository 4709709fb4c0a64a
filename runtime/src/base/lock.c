#include "base/lock.h"

#include "base/stopwatch.h"

/* Doubling pauses; together they last about as long as a sleep and a wake would. */
enum { SHORTEST_PAUSE = 2, LONGEST_FIRST_PAUSE = 256, LAST_PAUSE = 512 };

/* Threads that collide again this soon do little but take the lock. They get through more if each
 * leaves it, and its cache lines, to the other for a long turn. */
#define SOON (2 * FW_MICROSECOND)

static FW_THREAD_LOCAL fw_stopwatch since_last_wait;
static FW_THREAD_LOCAL unsigned first_pause;
static FW_THREAD_LOCAL FW_ATOMIC(uint64_t) * wait_counter;

void fw_lock_count_waits(FW_ATOMIC(uint64_t) * counter) {
    wait_counter = counter;
}

static bool spin_for(fw_lock *lock) {
    first_pause = fw_elapsed(since_last_wait) < SOON ? first_pause * 4 : first_pause / 2;
    if (first_pause < SHORTEST_PAUSE) first_pause = SHORTEST_PAUSE;
    if (first_pause > LONGEST_FIRST_PAUSE) first_pause = LONGEST_FIRST_PAUSE;
    for (unsigned pause = first_pause; pause <= LAST_PAUSE; pause *= 2) {
        fw_pause(pause);
        if (fw_load(&lock->state, FW_RELAXED) == FW_UNLOCKED && fw_lock_try(lock)) return true;
    }
    return false;
}

void fw_lock_acquire_contended(fw_lock *lock) {
    if (wait_counter) fw_count(wait_counter, 1);
    if (!spin_for(lock)) {
        while (fw_exchange(&lock->state, FW_LOCKED_WITH_SLEEPERS, FW_ACQUIRE) != FW_UNLOCKED)
            fw_futex_wait(&lock->state, FW_LOCKED_WITH_SLEEPERS, FW_FOREVER);
    }
    since_last_wait = fw_stopwatch_start();
}
