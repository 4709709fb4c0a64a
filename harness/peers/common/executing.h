/* The stand-in for workloads that only submit: the peer supplies peer_execute. Its futures are what
 * a C programmer would put on top of a pool that has none, a semaphore beside the result. */
#ifndef PEERS_EXECUTING_H
#define PEERS_EXECUTING_H

#include <forkwise.h>

FW_EXTERN void peer_execute(fw_function *function, void *argument);

#ifndef __cplusplus
#include <semaphore.h>
#include <stdlib.h>

static inline fw_status peer_execute_batch(fw_function *function, void *const *arguments,
                                           size_t count, size_t *accepted) {
    for (*accepted = 0; *accepted < count; ++*accepted)
        peer_execute(function, arguments[*accepted]);
    return FW_OK;
}

struct fw_future {
    fw_action action;
    void *value;
    sem_t done;
};

static inline void peer_run_future(void *argument) {
    fw_future *future = argument;
    future->action.function(future->action.arg, &future->value);
    sem_post(&future->done);
}

static inline fw_status peer_submit(fw_future **future, const fw_action *action) {
    if (!(*future = malloc(sizeof **future))) return FW_NO_MEMORY;
    (*future)->action = *action;
    (*future)->value = NULL;
    sem_init(&(*future)->done, 0, 0);
    peer_execute(peer_run_future, *future);
    return FW_OK;
}

static inline fw_status peer_get(fw_future *future, void **value) {
    while (sem_wait(&future->done) != 0) continue;
    *value = future->value;
    return FW_OK;
}

#define fw_execute(pool, ...) ((void)(pool), peer_execute(__VA_ARGS__), FW_OK)
#define fw_execute_batch(pool, ...) ((void)(pool), peer_execute_batch(__VA_ARGS__))
#define fw_submit(pool, ...) ((void)(pool), peer_submit(__VA_ARGS__))
#define fw_future_get(future, value, forever) peer_get(future, value)
#define fw_future_release free
#endif

#endif
