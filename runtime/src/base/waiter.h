/* How a library call waits: it spins briefly, tells the thread's pool, and sleeps. A stop request
 * ends the wait. */
#ifndef FW_BASE_WAITER_H
#define FW_BASE_WAITER_H

#include "base/list.h"
#include "base/lock.h"
#include "base/parker.h"
#include "base/scope.h"

#include <forkwise/status.h>

/* Called around each sleep in fw_wait. A pool sets it on the threads that run its tasks. */
extern FW_THREAD_LOCAL void (*fw_on_blocking)(bool is_blocking);

/* Set while the thread has put off work that others may need. It may run the user's code. */
extern FW_THREAD_LOCAL void (*fw_before_blocking)(void);

/* Before the thread sleeps in any wait, or declares that it blocks. */
static inline void fw_prepare_to_block(void) {
    if (fw_before_blocking) fw_before_blocking();
}

/* News is a rare event that sleepers may want to hear of. It is numbered from 1, and whoever reads
 * a number sees what its spreader had written. While fw_news_heard is not 0, later news ends the
 * thread's sleep with FW_STOPPED. */
void fw_spread_news(void);
uint64_t fw_latest_news(void);
extern FW_THREAD_LOCAL uint64_t fw_news_heard;

/* Waits for fw_unpark: FW_OK, FW_TIMED_OUT or FW_STOPPED. After an error a waker may still be on
 * its way, so withdraw the parker from wherever wakers find it. */
fw_status fw_wait(fw_parker *parker, fw_instant deadline);

/* The two halves of fw_wait, without fw_on_blocking. The first is true if it has ended the wait. */
bool fw_wait_spinning(fw_parker *parker, fw_instant deadline, fw_status *status);
fw_status fw_wait_asleep(fw_parker *parker, fw_instant deadline);

/* A thread in a queue of waiters, which is an fw_list under a lock. */
typedef struct fw_queued_waiter {
    fw_link link;
    fw_parker parker;
    bool chosen; /* under the lock */
} fw_queued_waiter;

/* As a condition variable, with a token for each waiter: releases `lock`, waits in `waiters`, and
 * takes the lock again. FW_OK exactly when fw_wake_all chose this waiter. */
fw_status fw_wait_in(fw_list *waiters, fw_lock *lock, fw_instant deadline);

/* Needs the lock. */
void fw_wake_all(fw_list *waiters);

/* A step that failed for want of memory or a thread. There may be no way to start a thread for it,
 * so the threads that sleep in the library's waits try it again. */
typedef struct fw_retry {
    void (*attempt)(struct fw_retry *retry);
    fw_link link;
    bool is_listed;
} fw_retry;

/* Has it attempted once, in a few milliseconds, with no lock held. */
void fw_retry_later(fw_retry *retry);

/* After this no attempt runs. */
void fw_retry_cancel(fw_retry *retry);

/* For the child of a fork(), where the other threads are gone. */
void fw_waiters_forget(void);

#endif
