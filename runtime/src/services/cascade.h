/* Notifies listeners in a loop. A listener that settles another future adds to the running loop
 * instead of starting one of its own, so a chain of any length needs no more stack than one link.
 */
#ifndef FW_SERVICES_CASCADE_H
#define FW_SERVICES_CASCADE_H

#include "services/completion.h"

/* Takes what fw_completion_settle returned. */
void fw_cascade_notify(fw_listener *listeners);

/* Bracket the user's code, which may settle a future and then wait for what depends on it. */
fw_listener **fw_cascade_suspend(void);
void fw_cascade_resume(fw_listener **suspended);

#endif
