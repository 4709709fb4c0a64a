/* Notifies listeners in a loop. A listener that settles another future adds to the running loop
 * instead of starting one of its own, so a chain of any length needs no more stack than one link.
 */
#ifndef FW_SERVICES_TRAMPOLINE_H
#define FW_SERVICES_TRAMPOLINE_H

#include "services/completion.h"

/* A listener that only wakes a thread. It has no `notify`, and goes before those that run code. */
typedef struct fw_urgent_listener {
    fw_listener listener;
    void (*wake)(struct fw_urgent_listener *listener);
} fw_urgent_listener;

typedef struct fw_trampoline {
    fw_listener *stack; /* yet to be notified */
    struct fw_trampoline *outer;
    bool ends_task; /* it is the last thing that a pool's task does */
} fw_trampoline;

/* Listeners are collected from the first of these, and notified in the second. */
void fw_trampoline_begin(fw_trampoline *trampoline, bool ends_task);
void fw_trampoline_end(fw_trampoline *trampoline);

/* For a listener: after it, this thread would go back to its pool for a task. */
bool fw_trampoline_leaves_thread_idle(void);

/* Takes what fw_completion_settle returned. */
void fw_trampoline_notify(fw_listener *listeners);

/* Bracket the user's code, which may settle a future and then wait for what depends on it. */
fw_trampoline *fw_trampoline_suspend(void);
void fw_trampoline_resume(fw_trampoline *suspended);

#endif
