#include "services/cascade.h"

/* The listeners that this thread's loop has yet to notify, or NULL outside a loop. */
static FW_THREAD_LOCAL fw_listener **backlog;

/* They come newest first, so pushing each leaves the oldest on top. */
static void add_to(fw_listener **stack, fw_listener *listeners) {
    for (fw_listener *next; listeners; listeners = next) {
        next = listeners->next;
        if (!listeners->notify) {
            fw_urgent_listener *urgent = (fw_urgent_listener *)listeners;
            urgent->wake(urgent);
        } else {
            listeners->next = *stack;
            *stack = listeners;
        }
    }
}

void fw_cascade_notify(fw_listener *listeners) {
    if (backlog) {
        add_to(backlog, listeners);
        return;
    }
    fw_listener *stack = NULL;
    add_to(&stack, listeners);
    backlog = &stack;
    for (fw_listener *listener; (listener = stack);) {
        stack = listener->next;
        listener->notify(listener);
    }
    backlog = NULL;
}

fw_listener **fw_cascade_suspend(void) {
    fw_listener **suspended = backlog;
    backlog = NULL;
    return suspended;
}

void fw_cascade_resume(fw_listener **suspended) {
    backlog = suspended;
}
