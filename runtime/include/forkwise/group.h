/* Groups: tasks that complete, fail and are cancelled together. Any thread may call any of these.
 *
 * A group completes once it is closed and its last task and child group are over. A failed or
 * discarded task, or a cancellation, keeps its unstarted tasks from running, and shows to the
 * running ones, and those of its children, as a stop request. The first such event is the outcome.
 * A child's outcome passes to its parent, unless it is the child's own fw_group_cancel. */
#ifndef FORKWISE_GROUP_H
#define FORKWISE_GROUP_H

#include <forkwise/future.h>

typedef struct fw_group fw_group;

/* Runs once, on the thread that completes the group, before any wait returns and before the parent
 * can complete. It sees the tasks' writes, and counts as observing a failure. */
typedef void fw_group_hook(void *context, fw_status outcome, int error);

/* `parent` and `on_complete` may be NULL. FW_CLOSED if the parent has completed. */
FW_API fw_status fw_group_create(fw_group **group, fw_pool *pool, fw_group *parent,
                                 fw_group_hook *on_complete, void *context);

/* Queues the action on the group's pool; its value is dropped. The group's own tasks may go on
 * submitting after it is closed or released. FW_CLOSED once it has completed. */
FW_API fw_status fw_group_submit(fw_group *group, const fw_action *action);

/* Lets the group complete. Closing twice is harmless. */
FW_API fw_status fw_group_close(fw_group *group);

/* Closes the group, waits until it completes, and returns as fw_future_get does. FW_OWN_WORKER in
 * one of its own tasks or its descendants'. */
FW_API fw_status fw_group_wait(fw_group *group, fw_duration timeout);

/* The first failed task's own code once the group has completed with FW_FAILED, or else 0. */
FW_API int fw_group_error(fw_group *group);

/* Never waits. FW_SETTLED if the outcome is decided already. */
FW_API fw_status fw_group_cancel(fw_group *group);

/* Closes the group and gives up the handle; its tasks go on. NULL is fine. */
FW_API void fw_group_release(fw_group *group);

#endif
