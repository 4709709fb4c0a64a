/* Notifies listeners in a loop. A listener that settles another future adds to the running loop
 * instead of starting one of its own, so a chain of any length needs no more stack than one link.
 */
#ifndef FW_SERVICES_CASCADE_H
#define FW_SERVICES_CASCADE_H

#include "services/completion.h"

/* A listener that only wakes a thread. It has no `notify`, and goes before those that run code. */
typedef struct fw_urgent_listener {
    fw_listener listener;
    void (*wake)(struct fw_urgent_listener *listener);
} fw_urgent_listener;

/* Takes what fw_completion_settle returned. */
void fw_cascade_notify(fw_listener *listeners);

/* Bracket the user's code, which may settle a future and then wait for what depends on it. */
fw_listener **fw_cascade_suspend(void);
void fw_cascade_resume(fw_listener **suspended);

#endif
