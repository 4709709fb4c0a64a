/* Tells a pool of this process from one that fork() copied without its threads. */
#include "pool/pool.h"
#include "pool/stall.h"

static void after_fork_in_child(void) {
    fw_waiters_forget();
    fw_stalls_forget();
    fw_slabs_forget();
    fw_guards_reset(false);
    fw_lock_count_waits(NULL);
    fw_this_thread = (fw_thread_state){0};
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
    return fw_visit_to(fw_this_thread.visit, pool) ? FW_OWN_WORKER : FW_OK;
}
