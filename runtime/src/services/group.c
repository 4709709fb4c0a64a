/* A group is a future that settles when a count of its members reaches zero. */
#include <forkwise/group.h>

#include "services/future.h"

#include <stdlib.h>

/* A verdict is an fw_status, or one of these. */
enum { UNDECIDED = -1, CANCELLED_BY_HAND = -2 };

struct fw_group {
    fw_future future;
    fw_scope scope; /* the future's stop flag, inside `badge` */
    fw_scope badge; /* group_badge, inside the pool's scope */
    fw_group *parent;
    fw_group_hook *on_complete;
    void *context;
    FW_ATOMIC(size_t) members; /* tasks and children, and one more while it is open */
    FW_ATOMIC(int) is_closed;
    /* Set once. A member that sets it to FW_FAILED writes the future's error before it leaves. */
    FW_ATOMIC(int) verdict;
    fw_lock lock;
    fw_list children;       /* under the lock */
    fw_link sibling;        /* under the parent's lock */
    fw_group *next_to_stop; /* belongs to whoever set the verdict */
};

/* Never requested. It shows which of a task's scopes belong to groups. */
static fw_stop group_badge;

typedef struct member_task {
    fw_work work;
    fw_group *group;
    fw_action action;
} member_task;

static fw_status check(const fw_group *group) {
    return group ? fw_future_check(&group->future) : FW_NULL_ARGUMENT;
}

static bool join(fw_group *group) {
    size_t members = fw_load(&group->members, FW_RELAXED);
    while (members > 0)
        if (fw_compare_exchange(&group->members, &members, members + 1, FW_RELAXED, FW_RELAXED))
            return true;
    return false;
}

static bool set_verdict(fw_group *group, int verdict) {
    int expected = UNDECIDED;
    return fw_compare_exchange(&group->verdict, &expected, verdict, FW_RELAXED, FW_RELAXED);
}

/* What a group's verdict means for its descendants. */
static int verdict_below(int verdict) {
    return verdict == CANCELLED_BY_HAND ? verdict : FW_CANCELLED;
}

/* Stops are pushed down, so that a task polls one flag however deep its group lies. Each group that
 * is yet to be stopped is locked, which keeps it from completing; parents are locked first. A
 * child that has a verdict already is being stopped by whoever gave it. */
static void stop_family(fw_group *eldest, int verdict) {
    fw_lock_acquire(&eldest->lock);
    eldest->next_to_stop = NULL;
    for (fw_group *pending = eldest, *group; (group = pending);) {
        pending = group->next_to_stop;
        fw_stop_request(&group->future.stop);
        for (fw_link *link = group->children.first; link; link = link->next) {
            fw_group *child = FW_CONTAINER_OF(link, fw_group, sibling);
            if (!set_verdict(child, verdict_below(verdict))) continue;
            fw_lock_acquire(&child->lock);
            child->next_to_stop = pending;
            pending = child;
        }
        fw_lock_release(&group->lock);
    }
}

/* For a member. True if this is the first verdict. */
static bool stop(fw_group *group, int verdict) {
    if (!set_verdict(group, verdict)) return false;
    stop_family(group, verdict);
    return true;
}

static void adopt(fw_group *parent, fw_group *child) {
    fw_lock_acquire(&parent->lock);
    fw_list_append(&parent->children, &child->sibling);
    int verdict = fw_load(&parent->verdict, FW_RELAXED);
    fw_lock_release(&parent->lock);
    if (verdict != UNDECIDED) stop(child, verdict_below(verdict));
}

static void disown(fw_group *parent, fw_group *child) {
    fw_lock_acquire(&parent->lock);
    fw_list_remove(&parent->children, &child->sibling);
    fw_lock_release(&parent->lock);
    fw_lock_acquire(&child->lock); /* waits for a stop_family that found it there */
    fw_lock_release(&child->lock);
}

static void complete(fw_group *group) {
    if (group->parent) disown(group->parent, group);
    set_verdict(group, FW_OK);
    int verdict = fw_load(&group->verdict, FW_RELAXED);
    fw_status outcome = verdict == CANCELLED_BY_HAND ? FW_CANCELLED : (fw_status)verdict;
    fw_future *future = &group->future;
    if (group->on_complete) {
        fw_future_observe(future);
        group->on_complete(group->context, outcome, outcome == FW_FAILED ? future->error : 0);
    }
    if (group->parent && verdict > FW_OK && stop(group->parent, verdict) && outcome == FW_FAILED)
        fw_future_take_error(&group->parent->future, future);
    fw_future_settle(future, outcome);
}

/* Each member releases its writes to the last one, which acquires them and completes the group. */
static void leave(fw_group *group) {
    while (group && fw_fetch_sub(&group->members, 1, FW_ACQ_REL) == 1) {
        fw_group *parent = group->parent;
        complete(group);
        fw_future_release(&group->future);
        group = parent;
    }
}

/* Tasks. */

static void end_task(member_task *task) {
    fw_group *group = task->group;
    if (task->action.cleanup) task->action.cleanup(task->action.arg);
    free(task);
    leave(group);
}

/* Only the first failure is the group's; nobody can observe a later one. After a cancellation an
 * error is how a task gives up. */
static void note_failure(fw_group *group, int error) {
    if (stop(group, FW_FAILED))
        group->future.error = error;
    else if (fw_load(&group->verdict, FW_RELAXED) != CANCELLED_BY_HAND)
        fw_report_failure(group->future.pool, error);
}

static void run_task(fw_work *work) {
    member_task *task = FW_CONTAINER_OF(work, member_task, work);
    fw_group *group = task->group;
    const fw_scope *callers = fw_scope_swap(&group->scope);
    void *dropped = NULL;
    int error = 0;
    if (fw_load(&group->verdict, FW_RELAXED) != UNDECIDED || fw_stop_requested())
        stop(group, FW_CANCELLED);
    else
        error = task->action.function(task->action.arg, &dropped);
    fw_scope_swap(callers);
    if (error) note_failure(group, error);
    end_task(task);
}

static bool drop_task(fw_work *work, fw_status why) {
    member_task *task = FW_CONTAINER_OF(work, member_task, work);
    stop(task->group, (int)why);
    end_task(task);
    return true;
}

fw_status fw_group_submit(fw_group *group, const fw_action *action) {
    static const fw_work_type type = {run_task, drop_task};
    fw_status status = action && action->function ? check(group) : FW_NULL_ARGUMENT;
    if (status != FW_OK) return status;
    if (!join(group)) return FW_CLOSED;
    member_task *task = malloc(sizeof *task);
    if (task) *task = (member_task){{&type, NULL}, group, *action};
    status =
        task ? fw_pool_submit(group->future.pool, &task->work, action->priority) : FW_NO_MEMORY;
    if (status != FW_OK) {
        free(task);
        leave(group);
    }
    return status;
}

/* The handle. */

fw_status fw_group_create(fw_group **group, fw_pool *pool, fw_group *parent,
                          fw_group_hook *on_complete, void *context) {
    static const fw_future_type type = {FW_FUTURE_WORK, .execute = NULL};
    fw_status status = group ? fw_pool_check(pool) : FW_NULL_ARGUMENT;
    if (status == FW_OK && parent) status = check(parent);
    if (status != FW_OK) return status;
    fw_group *made = fw_future_create(sizeof *made, &type, FW_HELD, pool, NULL);
    if (!made) return FW_NO_MEMORY;
    if (parent && !join(parent)) return fw_future_refuse(&made->future, NULL, FW_CLOSED);
    made->scope = (fw_scope){&made->future.stop, &made->badge};
    made->badge = (fw_scope){&group_badge, fw_pool_scope(pool)};
    fw_future_set_error(&made->future, 0); /* it may complete after its pool is gone */
    made->parent = parent;
    made->on_complete = on_complete;
    made->context = context;
    made->members = 1;
    made->is_closed = false;
    made->verdict = UNDECIDED;
    made->lock = (fw_lock){FW_UNLOCKED};
    made->children = (fw_list){NULL, NULL};
    fw_future_retain(&made->future);
    if (parent) adopt(parent, made);
    *group = made;
    return FW_OK;
}

fw_status fw_group_close(fw_group *group) {
    fw_status status = check(group);
    if (status == FW_OK && !fw_exchange(&group->is_closed, true, FW_RELAXED)) leave(group);
    return status;
}

static bool is_caller_within(const fw_group *wanted) {
    const fw_scope *scope = fw_this_waiter.scope;
    while (scope && scope->stop != &group_badge) scope = scope->outer;
    const fw_group *group = scope ? FW_CONTAINER_OF(scope, fw_group, badge) : NULL;
    while (group && group != wanted) group = group->parent;
    return group != NULL;
}

fw_status fw_group_wait(fw_group *group, fw_duration timeout) {
    if (is_caller_within(group)) return FW_OWN_WORKER;
    fw_status status = fw_group_close(group);
    return status == FW_OK ? fw_future_get(&group->future, NULL, timeout) : status;
}

int fw_group_error(fw_group *group) {
    return group ? fw_future_error(&group->future) : 0;
}

fw_status fw_group_cancel(fw_group *group) {
    fw_status status = check(group);
    if (status != FW_OK) return status;
    if (!join(group)) return FW_SETTLED; /* as a member it keeps the group alive while it stops */
    status = stop(group, CANCELLED_BY_HAND) ? FW_OK : FW_SETTLED;
    leave(group);
    return status;
}

void fw_group_release(fw_group *group) {
    if (!group) return;
    fw_group_close(group);
    fw_future_release(&group->future);
}
