/* Tells a pool of this process from one that fork() copied without its threads. */
#include "pool/seat.h"

static void after_fork_in_child(void) {
    fw_waiters_forget();
    fw_guards_reset(false);
    fw_seat_occupy(NULL, NULL);
    fw_this_thread.served = NULL;
}

/* At load time, so that no fork() can come between a first use and the handler. */
__attribute__((constructor)) static void watch_forks(void) {
    fw_thread_on_fork(after_fork_in_child);
}

fw_status fw_pool_check(const fw_pool *pool) {
    return fw_check(pool);
}

fw_status fw_pool_check_outside(const fw_pool *pool) {
    fw_status status = fw_check(pool);
    if (status != FW_OK) return status;
    return fw_seat_in(pool) || fw_this_thread.served == pool ? FW_OWN_WORKER : FW_OK;
}
