/* The stand-in for workloads that only submit: the peer supplies peer_execute. Its futures are what
 * a C programmer would put on top of a pool that has none, a semaphore beside the result. One
 * thread at a time may wait for one, without a timeout. */
#ifndef FORKWISE_STAND_IN_EXECUTING_H
#define FORKWISE_STAND_IN_EXECUTING_H

#include <forkwise/stand_in/executing_hooks.h>

#include <semaphore.h>
#include <stdlib.h>

static inline fw_status peer_execute_batch(fw_function *function, void *const *arguments,
                                           size_t count, size_t *accepted) {
    for (size_t i = 0; i < count; i++) peer_execute(function, arguments[i]);
    if (accepted) *accepted = count;
    return FW_OK;
}

struct fw_future {
    fw_action action;
    void *value;
    int error;
    bool is_held, is_seen_done;
    sem_t done;
};

static inline void peer_run_future(void *argument) {
    fw_future *future = (fw_future *)argument;
    future->error = future->action.function(future->action.arg, &future->value);
    if (future->action.cleanup) future->action.cleanup(future->action.arg);
    if (future->is_held)
        sem_post(&future->done);
    else
        free(future);
}

static inline fw_status peer_submit(fw_future **held, const fw_action *action) {
    fw_future *future = (fw_future *)malloc(sizeof *future);
    if (!future) return FW_NO_MEMORY;
    future->action = *action;
    future->value = NULL;
    future->is_held = held != NULL;
    future->is_seen_done = false;
    sem_init(&future->done, 0, 0);
    if (held) *held = future;
    peer_execute(peer_run_future, future);
    return FW_OK;
}

static inline fw_status peer_get(fw_future *future, void **value, fw_duration timeout) {
    if (timeout != FW_FOREVER) return FW_NULL_ARGUMENT;
    while (!future->is_seen_done) future->is_seen_done = sem_wait(&future->done) == 0;
    if (value) *value = future->value;
    return future->error ? FW_FAILED : FW_OK;
}

static inline void peer_release(fw_future *future) {
    if (future) peer_get(future, NULL, FW_FOREVER);
    free(future);
}

#define fw_execute(pool, ...) ((void)(pool), peer_execute(__VA_ARGS__), FW_OK)
#define fw_execute_batch(pool, ...) ((void)(pool), peer_execute_batch(__VA_ARGS__))
#define fw_submit(pool, ...) ((void)(pool), peer_submit(__VA_ARGS__))
#define fw_future_get peer_get
#define fw_future_release peer_release

#endif
