/* Scopes: the chain of stop flags that a running task obeys. */
#ifndef FW_BASE_SCOPE_H
#define FW_BASE_SCOPE_H

#include <forkwise/stop.h>

/* Scopes live on stacks, or in objects that outlive the tasks that run under them. */
typedef struct fw_scope {
    fw_stop *stop; /* NULL in a relay */
    const struct fw_scope *outer;
} fw_scope;

/* The link between a task that a wait runs and the task that waits. A stop request from beyond it
 * sets the flag `to` once it is seen, so a task that never looks is not taken for a stopped one.
 * Waits nest deeply, so it also remembers when it last found no request. */
typedef struct fw_relay {
    fw_scope scope;
    fw_stop *to;
    FW_ATOMIC(uint64_t) clear_at; /* the number of stop requests in the process then */
} fw_relay;

/* The innermost, or NULL. */
extern FW_THREAD_LOCAL const fw_scope *fw_this_scope;

/* Makes `scope` the calling thread's, and returns the one to restore. */
static inline const fw_scope *fw_scope_swap(const fw_scope *scope) {
    const fw_scope *previous = fw_this_scope;
    fw_this_scope = scope;
    return previous;
}

/* Links the relay to the calling thread's scope. */
void fw_relay_init(fw_relay *relay, fw_stop *to);

bool fw_scope_is_stopped(const fw_scope *scope);

/* Sets the flag and wakes nobody. False if it was set already. */
bool fw_stop_raise(fw_stop *stop);

#endif
