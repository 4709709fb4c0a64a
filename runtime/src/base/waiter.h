/* How library calls wait: spin briefly, tell the thread's pool, sleep, and honour stop requests. */
#ifndef FW_BASE_WAITER_H
#define FW_BASE_WAITER_H

#include "base/list.h"
#include "base/lock.h"
#include "base/parker.h"

#include <forkwise/status.h>
#include <forkwise/stop.h>

/* One stop flag that the running task obeys. Scopes live on stacks, or in objects that outlive the
 * tasks that run under them. */
typedef struct fw_scope {
    fw_stop *stop;
    const struct fw_scope *outer;
} fw_scope;

typedef struct fw_waiter {
    const fw_scope *scope;              /* the innermost, or NULL */
    void (*on_blocking)(bool blocking); /* set by a pool on its threads, or NULL */
} fw_waiter;

extern FW_THREAD_LOCAL fw_waiter fw_this_waiter;

/* Makes `scope` the calling thread's, and returns the one to restore. */
static inline const fw_scope *fw_scope_swap(const fw_scope *scope) {
    const fw_scope *previous = fw_this_waiter.scope;
    fw_this_waiter.scope = scope;
    return previous;
}

/* Waits for fw_unpark: FW_OK, FW_TIMED_OUT or FW_STOPPED. After an error a waker may still be on
 * its way, so withdraw the parker from wherever wakers find it. */
fw_status fw_wait(fw_parker *parker, fw_instant deadline);

/* A thread in a queue of waiters, which is an fw_list under a lock. */
typedef struct fw_queued_waiter {
    fw_link link;
    fw_parker parker;
    bool chosen; /* under the lock */
} fw_queued_waiter;

/* As a condition variable, with a token for each waiter: releases `lock`, waits in `waiters`, and
 * takes the lock again. FW_OK exactly when a wake call chose this waiter. */
fw_status fw_wait_in(fw_list *waiters, fw_lock *lock, fw_instant deadline);

/* Both need the lock. */
void fw_wake_first(fw_list *waiters);
void fw_wake_all(fw_list *waiters);

/* For the child of a fork(), where the other threads are gone. */
void fw_waiters_forget(void);

#endif
