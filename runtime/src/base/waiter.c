#include "base/waiter.h"

#include "base/spin.h"

#define RETRY_DELAY (5 * FW_MILLISECOND)

FW_THREAD_LOCAL void (*fw_on_blocking)(bool is_blocking);
FW_THREAD_LOCAL void (*fw_before_blocking)(void);
FW_THREAD_LOCAL uint64_t fw_news_heard;

typedef struct sleeper {
    fw_link link;
    const fw_scope *scope;
    fw_parker *parker;
} sleeper;

/* A stop flag does not know who obeys it, so a request looks here. Requests are rare, and a thread
 * that enters is about to make a system call anyway. */
static struct {
    fw_lock lock;
    fw_list sleepers, retries;
    FW_ATOMIC(fw_instant) retry_at; /* written under the lock; 0 while there are no retries */
    fw_lock attempting;             /* taken before `lock` */
    FW_ALIGNED(FW_CACHE_LINE) FW_ATOMIC(uint64_t) news; /* written under the lock */
} process;

void fw_stop_request(fw_stop *stop) {
    if (!stop || !fw_stop_raise(stop)) return;
    fw_lock_acquire(&process.lock);
    for (fw_link *link = process.sleepers.first; link; link = link->next) {
        sleeper *each = FW_CONTAINER_OF(link, sleeper, link);
        if (fw_scope_is_stopped(each->scope)) fw_nudge(each->parker);
    }
    fw_lock_release(&process.lock);
}

/* Needs the lock. */
static void nudge_sleepers(void) {
    for (fw_link *link = process.sleepers.first; link; link = link->next)
        fw_nudge(FW_CONTAINER_OF(link, sleeper, link)->parker);
}

/* --- News --- */

void fw_spread_news(void) {
    fw_lock_acquire(&process.lock);
    fw_count(&process.news, 1);
    nudge_sleepers();
    fw_lock_release(&process.lock);
}

/* The acquire pairs with the release in fw_count. */
uint64_t fw_latest_news(void) {
    return fw_load(&process.news, FW_ACQUIRE) + 1;
}

/* --- Retries --- */

static void postpone_retries(void) {
    fw_store(&process.retry_at, process.retries.first ? fw_deadline(RETRY_DELAY) : 0, FW_RELAXED);
}

void fw_retry_later(fw_retry *retry) {
    fw_lock_acquire(&process.lock);
    if (!retry->is_listed) fw_list_append(&process.retries, &retry->link);
    retry->is_listed = true;
    if (!fw_load(&process.retry_at, FW_RELAXED)) {
        postpone_retries();
        nudge_sleepers();
    }
    fw_lock_release(&process.lock);
}

void fw_retry_cancel(fw_retry *retry) {
    fw_lock_acquire(&process.attempting);
    fw_lock_acquire(&process.lock);
    if (retry->is_listed) fw_list_remove(&process.retries, &retry->link);
    retry->is_listed = false;
    fw_lock_release(&process.lock);
    fw_lock_release(&process.attempting);
}

static void attempt_one_retry(void) {
    if (!fw_lock_try(&process.attempting)) return;
    fw_lock_acquire(&process.lock);
    fw_link *link = fw_list_pop(&process.retries);
    fw_retry *retry = link ? FW_CONTAINER_OF(link, fw_retry, link) : NULL;
    if (retry) retry->is_listed = false;
    postpone_retries();
    fw_lock_release(&process.lock);
    if (retry) retry->attempt(retry);
    fw_lock_release(&process.attempting);
}

/* --- Waiting --- */

static fw_status sleep_until(fw_parker *parker, fw_instant deadline) {
    for (;;) {
        if (fw_stop_requested() || (fw_news_heard && fw_news_heard != fw_latest_news()))
            return FW_STOPPED;
        fw_instant retry_at = fw_load(&process.retry_at, FW_RELAXED);
        if (retry_at && fw_deadline_passed(retry_at)) {
            attempt_one_retry();
            retry_at = fw_deadline(RETRY_DELAY);
        }
        if (fw_park(parker, retry_at && retry_at < deadline ? retry_at : deadline)) return FW_OK;
        if (fw_deadline_passed(deadline)) return FW_TIMED_OUT;
    }
}

fw_status fw_wait_asleep(fw_parker *parker, fw_instant deadline) {
    sleeper self = {{NULL, NULL}, fw_this_scope, parker};
    fw_lock_acquire(&process.lock);
    fw_list_append(&process.sleepers, &self.link);
    fw_lock_release(&process.lock);
    fw_status status = sleep_until(parker, deadline);
    fw_lock_acquire(&process.lock);
    fw_list_remove(&process.sleepers, &self.link);
    fw_lock_release(&process.lock);
    return status;
}

bool fw_wait_spinning(fw_parker *parker, fw_instant deadline, fw_status *status) {
    fw_spin spin = {0};
    do {
        if (fw_parker_is_woken(parker) && fw_park(parker, deadline))
            *status = FW_OK;
        else if (fw_deadline_passed(deadline))
            *status = FW_TIMED_OUT;
        else if (fw_stop_requested())
            *status = FW_STOPPED;
        else
            continue;
        return true;
    } while (fw_spin_again(&spin));
    return false;
}

fw_status fw_wait(fw_parker *parker, fw_instant deadline) {
    fw_status status;
    if (fw_wait_spinning(parker, deadline, &status)) return status;
    fw_prepare_to_block();
    if (fw_on_blocking) fw_on_blocking(true);
    status = fw_wait_asleep(parker, deadline);
    if (fw_on_blocking) fw_on_blocking(false);
    return status;
}

fw_status fw_wait_in(fw_list *waiters, fw_lock *lock, fw_instant deadline) {
    fw_queued_waiter self = {{NULL, NULL}, {0}, false};
    fw_list_append(waiters, &self.link);
    fw_lock_release(lock);
    fw_status status = fw_wait(&self.parker, deadline);
    fw_lock_acquire(lock);
    if (self.chosen) return FW_OK;
    fw_list_remove(waiters, &self.link);
    return status;
}

void fw_wake_all(fw_list *waiters) {
    for (fw_link *link; (link = fw_list_pop(waiters));) {
        fw_queued_waiter *waiter = FW_CONTAINER_OF(link, fw_queued_waiter, link);
        waiter->chosen = true;
        fw_unpark(&waiter->parker);
    }
}

void fw_waiters_forget(void) {
    __builtin_memset(&process, 0, sizeof process);
    fw_this_scope = NULL;
    fw_on_blocking = NULL;
}
