#include "services/trampoline.h"

/* The loop that this thread runs or is about to, or NULL. */
static FW_THREAD_LOCAL fw_trampoline *current;

/* They come newest first, so pushing each leaves the oldest on top. */
static void add_to(fw_trampoline *trampoline, fw_listener *listeners) {
    for (fw_listener *next; listeners; listeners = next) {
        next = listeners->next;
        if (listeners->notify) {
            listeners->next = trampoline->stack;
            trampoline->stack = listeners;
        } else {
            fw_urgent_listener *urgent = (fw_urgent_listener *)listeners;
            urgent->wake(urgent);
        }
    }
}

void fw_trampoline_begin(fw_trampoline *trampoline, bool ends_task) {
    *trampoline = (fw_trampoline){NULL, current, ends_task};
    current = trampoline;
}

void fw_trampoline_end(fw_trampoline *trampoline) {
    for (fw_listener *listener; (listener = trampoline->stack);) {
        trampoline->stack = listener->next;
        listener->notify(listener);
    }
    current = trampoline->outer;
}

void fw_trampoline_notify(fw_listener *listeners) {
    if (current) {
        add_to(current, listeners);
        return;
    }
    fw_trampoline trampoline;
    fw_trampoline_begin(&trampoline, false);
    add_to(&trampoline, listeners);
    fw_trampoline_end(&trampoline);
}

bool fw_trampoline_leaves_thread_idle(void) {
    return current && current->ends_task && !current->stack;
}

fw_trampoline *fw_trampoline_suspend(void) {
    fw_trampoline *suspended = current;
    current = NULL;
    return suspended;
}

void fw_trampoline_resume(fw_trampoline *suspended) {
    current = suspended;
}
