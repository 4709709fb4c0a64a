#include "base/waiter.h"

#include "base/spin.h"

FW_THREAD_LOCAL fw_waiter fw_this_waiter;

/* Every sleeping thread that has a scope. A stop flag does not know who obeys it, so a request
 * looks here; requests are rare, and a thread that enters is about to make a system call anyway. */
typedef struct stoppable {
    fw_link link;
    const fw_scope *scope;
    fw_parker *parker;
} stoppable;

static fw_lock stoppables_lock;
static fw_list stoppables;

/* The acquire pairs with the release in fw_stop_request: a stopped task sees why. */
static bool is_stopped(const fw_scope *scope) {
    for (; scope; scope = scope->outer)
        if (fw_load(&scope->stop->requested, FW_ACQUIRE)) return true;
    return false;
}

bool fw_stop_requested(void) {
    return is_stopped(fw_this_waiter.scope);
}

void fw_stop_request(fw_stop *stop) {
    if (!stop || fw_exchange(&stop->requested, 1, FW_RELEASE)) return;
    fw_lock_acquire(&stoppables_lock);
    for (fw_link *link = stoppables.first; link; link = link->next) {
        stoppable *sleeper = FW_CONTAINER_OF(link, stoppable, link);
        if (is_stopped(sleeper->scope)) fw_nudge(sleeper->parker);
    }
    fw_lock_release(&stoppables_lock);
}

static fw_status sleep_until(fw_parker *parker, fw_instant deadline) {
    for (;;) {
        if (fw_stop_requested()) return FW_STOPPED;
        if (fw_park(parker, deadline)) return FW_OK;
        if (fw_deadline_passed(deadline)) return FW_TIMED_OUT;
    }
}

static fw_status sleep_stoppably(fw_parker *parker, fw_instant deadline) {
    if (!fw_this_waiter.scope) return sleep_until(parker, deadline);
    stoppable self = {{NULL, NULL}, fw_this_waiter.scope, parker};
    fw_lock_acquire(&stoppables_lock);
    fw_list_append(&stoppables, &self.link);
    fw_lock_release(&stoppables_lock);
    fw_status status = sleep_until(parker, deadline);
    fw_lock_acquire(&stoppables_lock);
    fw_list_remove(&stoppables, &self.link);
    fw_lock_release(&stoppables_lock);
    return status;
}

fw_status fw_wait(fw_parker *parker, fw_instant deadline) {
    fw_spin spin = {0, 0, 0, 0};
    do {
        if (fw_parker_is_woken(parker) && fw_park(parker, deadline)) return FW_OK;
        if (fw_deadline_passed(deadline)) return FW_TIMED_OUT;
        if (fw_stop_requested()) return FW_STOPPED;
    } while (fw_spin_again(&spin));

    void (*on_blocking)(bool) = fw_this_waiter.on_blocking;
    if (on_blocking) on_blocking(true);
    fw_status status = sleep_stoppably(parker, deadline);
    if (on_blocking) on_blocking(false);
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

void fw_wake_first(fw_list *waiters) {
    fw_link *link = fw_list_pop(waiters);
    if (!link) return;
    fw_queued_waiter *waiter = FW_CONTAINER_OF(link, fw_queued_waiter, link);
    waiter->chosen = true;
    fw_unpark(&waiter->parker);
}

void fw_wake_all(fw_list *waiters) {
    while (waiters->first) fw_wake_first(waiters);
}

void fw_waiters_forget(void) {
    fw_store(&stoppables_lock.state, FW_UNLOCKED, FW_RELAXED);
    stoppables.first = stoppables.last = NULL;
    fw_this_waiter.scope = NULL;
    fw_this_waiter.on_blocking = NULL;
}
