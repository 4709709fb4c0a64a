/* Notifies listeners in a loop. A listener that settles another future adds to the running loop
 * instead of starting one of its own, so a chain of any length needs no more stack than one link.
 *
 * A continuation that runs on this thread may wait for any other dependent of its input. So it is
 * deferred until every listener has been notified, and a wait can run a deferred one ahead of its
 * turn: a wait of this thread at any time, and one of another once this thread has blocked. */
#ifndef FW_SERVICES_TRAMPOLINE_H
#define FW_SERVICES_TRAMPOLINE_H

#include "base/memory.h"
#include "services/completion.h"

/* A listener that only wakes a thread. It has no `notify`, and goes before those that run code. */
typedef struct fw_urgent_listener {
    fw_listener listener;
    void (*wake)(struct fw_urgent_listener *listener);
} fw_urgent_listener;

typedef struct fw_trampoline {
    fw_listener *stack;                    /* yet to be notified */
    fw_listener *deferred, *last_deferred; /* oldest first */
    struct fw_trampoline *outer;
    struct fw_trampoline *next_behind; /* among those suspended with listeners on their stack */
    bool ends_task;                    /* it is the last thing that a pool's task does */
    bool is_catching_up;
} fw_trampoline;

/* The loop that this thread runs or is about to, or NULL. */
extern FW_THREAD_LOCAL fw_trampoline *fw_this_trampoline;

/* Listeners are collected from the first of these, and notified in the second. */
static inline void fw_trampoline_begin(fw_trampoline *trampoline, bool ends_task) {
    *trampoline = (fw_trampoline){.outer = fw_this_trampoline, .ends_task = ends_task};
    fw_this_trampoline = trampoline;
}

void fw_trampoline_run(fw_trampoline *trampoline);

static inline void fw_trampoline_end(fw_trampoline *trampoline) {
    if (trampoline->stack || trampoline->deferred) fw_trampoline_run(trampoline);
    fw_this_trampoline = trampoline->outer;
}

/* Those of one future, linked from the oldest. The newest has `is_last` set. */
typedef struct fw_listeners {
    fw_listener *oldest, *newest;
} fw_listeners;

/* Takes what fw_completion_settle returned, and wakes the urgent ones. Returns the rest. */
static inline fw_listeners fw_wake_urgent(fw_listener *newest_first) {
    fw_listeners rest = {NULL, NULL};
    for (fw_listener *each = newest_first, *next; each; each = next) {
        next = each->next;
        if (!each->notify) {
            ((fw_urgent_listener *)each)->wake((fw_urgent_listener *)each);
            continue;
        }
        for (int line = 0; line < 3; line++) /* while this waits for the next listener */
            fw_prefetch_for_write((char *)each->owner + 64 * line);
        each->is_last = !rest.newest;
        if (!rest.newest) rest.newest = each;
        each->next = rest.oldest;
        rest.oldest = each;
    }
    return rest;
}

void fw_trampoline_notify_alone(fw_listeners listeners);

/* There must be some. */
static inline void fw_trampoline_notify(fw_listeners listeners) {
    fw_trampoline *current = fw_this_trampoline;
    if (!current) {
        fw_trampoline_notify_alone(listeners);
        return;
    }
    listeners.newest->next = current->stack;
    current->stack = listeners.oldest;
}

/* For a listener: nothing else is left to do, so it may run a continuation at once. */
static inline bool fw_trampoline_is_clear(void) {
    const fw_trampoline *current = fw_this_trampoline;
    return !current || !(current->stack || current->deferred || current->is_catching_up);
}

/* The same, and after it this thread would go back to its pool for a task. */
static inline bool fw_trampoline_leaves_thread_idle(void) {
    return fw_this_trampoline && fw_this_trampoline->ends_task && fw_trampoline_is_clear();
}

/* --- Around the user's code, which may settle a future and then wait for what depends on it --- */

void fw_trampoline_fall_behind(fw_trampoline *suspended);
void fw_trampoline_come_back(fw_trampoline *suspended);

static inline fw_trampoline *fw_trampoline_suspend(void) {
    fw_trampoline *suspended = fw_this_trampoline;
    if (suspended && suspended->stack) fw_trampoline_fall_behind(suspended);
    fw_this_trampoline = NULL;
    return suspended;
}

static inline void fw_trampoline_resume(fw_trampoline *suspended) {
    if (suspended && suspended->stack) fw_trampoline_come_back(suspended);
    fw_this_trampoline = suspended;
}

/* Before a wait. A cleanup or an error handler is not deferred, so listeners may be left to notify.
 */
void fw_trampolines_catch_up(void);

/* --- Deferring --- */

/* One for each thread. It lasts until the thread's last deferred listener has had its turn. */
typedef struct fw_deferrals fw_deferrals;

/* For a listener, if the trampoline is not clear. Has `listener` notified when its turn comes. */
const fw_deferrals *fw_trampoline_defer(fw_listener *listener);

/* Whether the calling thread may run what these deferrals hold. */
bool fw_deferrals_are_open(const fw_deferrals *deferrals);

/* Whether the calling thread has deferred any, and whether another has opened some to all. Opening
 * them is news; see waiter.h. */
bool fw_has_own_deferrals(void);
bool fw_are_deferrals_offered(void);

#endif
