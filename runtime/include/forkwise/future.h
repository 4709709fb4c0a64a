/* Futures: submissions whose outcome can be waited for, cancelled and built on. Any thread may call
 * any of these.
 *
 * Ownership, here and for timers and groups: a call that succeeds gives you a handle, which you
 * release once, whenever you like, and takes over the action's argument until its cleanup has run.
 * A call that fails gives and takes nothing. Pass NULL in place of &future to get no handle.
 *
 * A future settles once, after its task's code and cleanup have ended, with one of four outcomes:
 * FW_OK, FW_FAILED, FW_CANCELLED or FW_DISCARDED. It may outlive its pool. */
#ifndef FORKWISE_FUTURE_H
#define FORKWISE_FUTURE_H

#include <forkwise/task.h>

typedef struct fw_future fw_future;
typedef struct fw_promise fw_promise;

/* Returns 0, or an error code of your own to fail. May set *value, which starts as NULL. */
typedef int fw_callable(void *arg, void **value);

/* What to run. The library copies it. */
typedef struct fw_action {
    fw_callable *function;
    void *arg;
    fw_function *cleanup; /* optional; gets `arg` once, whether or not the function ran */
    int priority;         /* on a priority queue, higher runs first */
} fw_action;

/* Queues the action, as fw_execute does. */
FW_API fw_status fw_submit(fw_pool *pool, fw_future **future, const fw_action *action);

/* fw_status FW_SUBMIT(pool, &future, name, arguments...) queues an FW_TASK, which may fork. */
#define FW_SUBMIT(pool, future, ...) FW_SUBMIT_(pool, future, __VA_ARGS__, &fw_root_)

/* Waits, and returns the outcome; the task's writes are then visible. Once the future has settled,
 * the optional `value` receives what the task left in *value, whatever the outcome. Otherwise:
 * FW_TIMED_OUT, FW_STOPPED or FW_STARVED. With FW_FOREVER, a task first runs the queued work that
 * the future depends on, unless its pool has plain_blocking. */
FW_API fw_status fw_future_get(fw_future *future, void **value, fw_duration timeout);

/* fw_status FW_GET(future, &result, name, timeout) is fw_future_get for a future from FW_SUBMIT. It
 * writes the optional result if the task has run, even if it was cancelled meanwhile. FW_WRONG_TYPE
 * if the future is another task's. FW_OK is tested so that compilers see the result being set. */
#define FW_GET(future, result, name, timeout)                                                     \
    FW_STRICTLY_(                                                                                 \
        fw_record fw_root_;                                                                       \
        fw_status fw_status_ = fw_future_get_record(future, &fw_root_, name##_fw_thunk, timeout); \
        if (fw_status_ == FW_OK || fw_root_.task) name##_fw_unpack(result, &fw_root_); fw_status_)

/* Whether the future has settled. Never waits, and does not observe a failure. */
FW_API bool fw_future_poll(fw_future *future);

/* The task's own code if the outcome is FW_FAILED, or else 0. */
FW_API int fw_future_error(fw_future *future);

/* On FW_OK the outcome will be FW_CANCELLED: a task that has not started never does, and a running
 * one is asked to stop. FW_SETTLED if it is too late. Never waits for the task. */
FW_API fw_status fw_future_cancel(fw_future *future);

/* Gives up the handle; the task goes on. A failure that no get, fw_future_error or dependent future
 * observed goes to the pool's on_error once the handle and the task are both gone. NULL is fine. */
FW_API void fw_future_release(fw_future *future);

/* Runs the action once `input` has succeeded, with *value starting as the input's value. Any other
 * outcome passes on to `future` instead. With a NULL pool the action runs on the thread that
 * settles the input, or in this call; while that thread is blocked, a wait for it may run it. A
 * pool counts it as accepted from now on, and refuses it with FW_REJECTED if `capacity`
 * continuations have yet to start. */
FW_API fw_status fw_future_then(fw_future *input, fw_pool *pool, fw_future **future,
                                const fw_action *action);

/* As fw_future_then, but the action runs whatever the input's outcome. The action and its cleanup
 * may get the input to see that, even if its handle has been released. */
FW_API fw_status fw_future_after(fw_future *input, fw_pool *pool, fw_future **future,
                                 const fw_action *action);

/* As fw_future_then, once all the inputs have succeeded; *value starts as the first one's value.
 * Otherwise, once all have settled, passes on the outcome of the first that did not succeed. */
FW_API fw_status fw_future_then_all(fw_future *const *inputs, size_t count, fw_pool *pool,
                                    fw_future **future, const fw_action *action);

/* Settles when every input has: as the first in the array that did not succeed, or else FW_OK. */
FW_API fw_status fw_future_all_of(fw_future **future, fw_future *const *inputs, size_t count);

/* Settles as the first input to settle does, with its value. The others go on. */
FW_API fw_status fw_future_any_of(fw_future **future, fw_future *const *inputs, size_t count);

/* Submits the actions and waits for them all; FW_OK says only that each ran its course. On a
 * refusal, a timeout or a stop it cancels the rest, and waits until they have stopped. Even then
 * futures[i] is a settled future to release, or NULL if action i was not accepted. */
FW_API fw_status fw_invoke_all(fw_pool *pool, fw_future **futures, const fw_action *actions,
                               size_t count, fw_duration timeout);

/* As fw_invoke_all, but cancels the rest once one succeeds; the optional `winner` receives its
 * index. If none does, returns the outcome of the first. */
FW_API fw_status fw_invoke_any(fw_pool *pool, fw_future **futures, const fw_action *actions,
                               size_t count, size_t *winner, fw_duration timeout);

/* A future that is settled by hand, through its promise. Release both. */
FW_API fw_status fw_promise_create(fw_promise **promise, fw_future **future);

/* The first of these, or of fw_future_cancel, decides; the others get FW_SETTLED. */
FW_API fw_status fw_promise_complete(fw_promise *promise, void *value);
FW_API fw_status fw_promise_fail(fw_promise *promise, int error);

/* Cancels the future if it has not settled, so that nobody waits for ever. NULL is fine. */
FW_API void fw_promise_release(fw_promise *promise);

/* What the macros stand on. */
#define FW_SUBMIT_(pool, future, name, ...)                       \
    FW_STRICTLY_(fw_record fw_root_; name##_fw_pack(__VA_ARGS__); \
                 fw_submit_record(pool, future, &fw_root_))

FW_API fw_status fw_submit_record(fw_pool *pool, fw_future **future, const fw_record *root);
/* Leaves root->task 0 unless it has written the result. */
FW_API fw_status fw_future_get_record(fw_future *future, fw_record *root, fw_thunk *task,
                                      fw_duration timeout);

#endif
