#include "services/cascade.h"

/* The loop that this thread runs or is about to, or NULL. */
static FW_THREAD_LOCAL fw_cascade *current;

/* They come newest first, so pushing each leaves the oldest on top. */
static void add_to(fw_cascade *cascade, fw_listener *listeners) {
    for (fw_listener *next; listeners; listeners = next) {
        next = listeners->next;
        if (listeners->notify) {
            listeners->next = cascade->stack;
            cascade->stack = listeners;
        } else {
            fw_urgent_listener *urgent = (fw_urgent_listener *)listeners;
            urgent->wake(urgent);
        }
    }
}

void fw_cascade_begin(fw_cascade *cascade, bool ends_task) {
    *cascade = (fw_cascade){NULL, current, ends_task};
    current = cascade;
}

void fw_cascade_end(fw_cascade *cascade) {
    for (fw_listener *listener; (listener = cascade->stack);) {
        cascade->stack = listener->next;
        listener->notify(listener);
    }
    current = cascade->outer;
}

void fw_cascade_notify(fw_listener *listeners) {
    if (current) {
        add_to(current, listeners);
        return;
    }
    fw_cascade cascade;
    fw_cascade_begin(&cascade, false);
    add_to(&cascade, listeners);
    fw_cascade_end(&cascade);
}

bool fw_cascade_leaves_thread_idle(void) {
    return current && current->ends_task && !current->stack;
}

fw_cascade *fw_cascade_suspend(void) {
    fw_cascade *suspended = current;
    current = NULL;
    return suspended;
}

void fw_cascade_resume(fw_cascade *suspended) {
    current = suspended;
}
