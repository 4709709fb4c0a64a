/* A thread that the kernel does not run holds nobody else up. */
#include "process.h"

#include "base/spin_lock.h"

#include <pthread.h>

static atomic_int sleeps;
static _Atomic(gate *) holds_next_woken;

WRAPPER(void, fw_futex_wait, FW_ATOMIC(uint32_t) * word, uint32_t expected, fw_instant deadline) {
    sleeps++;
    __real_fw_futex_wait(word, expected, deadline);
    gate *held = atomic_exchange(&holds_next_woken, NULL);
    if (held) wait_at_gate(held);
}

static void await_parks(fw_pool *pool, uint64_t parks) {
    while (counts_of(pool).parks < parks) sleep_for(FW_MILLISECOND);
}

TEST(a_woken_worker_without_a_cpu_is_replaced_for_every_later_task) {
    fw_pool *pool = create_pool((fw_pool_options){.threads = 2});
    let_others_go_first();
    gate held = {0};
    atomic_int done = 0;
    int submitted = 0;
    for (holds_next_woken = &held; !held.arrived; sleep_for(FW_MILLISECOND))
        if (done == submitted) submitted += fw_execute(pool, increment, &done) == FW_OK;
    for (int round = 0; round < 3; round++) {
        let_others_go_first();
        uint64_t parks = counts_of(pool).parks;
        CHECK_OK(fw_execute(pool, increment, &done));
        await_at_least(&done, ++submitted);
        await_parks(pool, parks + 1);
    }
    open_gate(&held);
    CHECK_OK(fw_pool_destroy(pool));
}

static void *pass_through(void *lock) {
    fw_spin_lock_acquire(lock);
    fw_spin_lock_release(lock);
    return NULL;
}

/* A real-time thread's yield would never let a holder of lower priority run. */
TEST(a_thread_that_waits_long_for_a_spin_lock_sleeps) {
    fw_spin_lock lock = {0};
    fw_spin_lock_acquire(&lock);
    sleeps = 0;
    pthread_t waiter;
    CHECK(pthread_create(&waiter, NULL, pass_through, &lock) == 0);
    await_at_least(&sleeps, 1);
    fw_spin_lock_release(&lock);
    CHECK(pthread_join(waiter, NULL) == 0);
}
