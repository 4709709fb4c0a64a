/* A group is a future that settles when a count of its members reaches zero. */
#include <forkwise/group.h>

#include "base/callback.h"
#include "services/failure.h"
#include "services/roll.h"
#include "services/search.h"
#include "services/trampoline.h"

/* A verdict is an fw_status, or one of these. */
enum { UNDECIDED = -1, CANCELLED_BY_HAND = -2 };

struct fw_group {
    fw_future future;
    fw_group *parent;
    fw_group_hook *on_complete;
    void *context;
    FW_ATOMIC(int) is_closed;
    /* Set once. A member that sets it to FW_FAILED writes the future's error before it leaves. */
    FW_ATOMIC(int) verdict;
    fw_lock lock;
    fw_roll roll;     /* its members are its tasks and children, and one more while it is open */
    fw_list children; /* under the lock */
    fw_link sibling;  /* under the parent's lock */
    fw_group *next_to_stop; /* belongs to whoever set the verdict */
};

/* Never requested. It shows which of a task's scopes belong to groups. */
static fw_stop group_badge;

typedef struct badge {
    fw_scope scope;
    const fw_group *group;
} badge;

typedef struct member_task {
    fw_rolled_task rolled;
    fw_group *group;
} member_task;

static fw_status check(const fw_group *group) {
    return group ? fw_future_check(&group->future) : FW_NULL_ARGUMENT;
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
    fw_completion_mark(&child->future.completion, fw_completion_state(&parent->future.completion) &
                                                      (FW_IS_AWAITED | FW_IS_AWAITED_TIMED));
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
        fw_trampoline *trampoline = fw_trampoline_suspend();
        FW_CALLBACK(
            group->on_complete(group->context, outcome, outcome == FW_FAILED ? future->error : 0));
        fw_trampoline_resume(trampoline);
    }
    if (group->parent && verdict > FW_OK && stop(group->parent, verdict) && outcome == FW_FAILED)
        fw_future_take_error(&group->parent->future, future);
    fw_future_settle(future, outcome);
}

/* `task` is the member that leaves, if that is a task. */
static void leave(fw_group *group, fw_rolled_task *task) {
    for (; group && fw_roll_leave(&group->roll, task); task = NULL) {
        fw_group *parent = group->parent;
        complete(group);
        fw_future_release(&group->future);
        group = parent;
    }
}

/* Tasks. */

static member_task *task_of(fw_future *future) {
    return FW_CONTAINER_OF(future, member_task, rolled.future);
}

/* Nothing waits for the task's own future. It settles only to tell others that it is stale. */
static void end_task(member_task *task) {
    leave(task->group, &task->rolled);
    if (fw_load(&task->rolled.future.completion.references, FW_RELAXED) > 1)
        fw_future_settle(&task->rolled.future, FW_OK);
}

/* Only the first failure is the group's; nobody can observe a later one. After a cancellation an
 * error is how a task gives up. */
static void note_failure(fw_group *group, int error) {
    if (stop(group, FW_FAILED))
        group->future.error = error;
    else if (fw_load(&group->verdict, FW_RELAXED) != CANCELLED_BY_HAND)
        fw_report_failure(group->future.pool, error);
}

static void execute_task(fw_future *future) {
    fw_group *group = task_of(future)->group;
    badge own = {{&group_badge, fw_this_scope}, group};
    fw_scope scope = {&group->future.stop, &own.scope};
    fw_scope_swap(&scope);
    bool runs = fw_load(&group->verdict, FW_RELAXED) == UNDECIDED && !fw_stop_requested();
    void *dropped = NULL;
    int error = runs ? fw_future_call(future, &dropped) : 0;
    fw_scope_swap(own.scope.outer);
    if (!runs || fw_load(&future->stop.requested, FW_RELAXED))
        stop(group, FW_CANCELLED);
    else if (error)
        note_failure(group, error);
    fw_future_clean_up(future);
    end_task(task_of(future));
    fw_future_release(future);
}

static bool drop_task(fw_work *work, fw_status why) {
    member_task *task = FW_CONTAINER_OF(work, member_task, rolled.future.work);
    bool is_dropped = fw_completion_advance(&task->rolled.future.completion, FW_QUEUED, FW_DECIDED);
    if (is_dropped) {
        stop(task->group, (int)why);
        fw_future_clean_up(&task->rolled.future);
        end_task(task);
    }
    fw_future_release(&task->rolled.future);
    return is_dropped;
}

/* A wait for the group can claim the task before the pool refuses it. Then it is accepted. */
static fw_status take_back(member_task *task, fw_status refusal) {
    bool is_refused = fw_completion_advance(&task->rolled.future.completion, FW_QUEUED, FW_DECIDED);
    if (is_refused) end_task(task);
    fw_future_release(&task->rolled.future);
    return is_refused ? refusal : FW_OK;
}

fw_status fw_group_submit(fw_group *group, const fw_action *action) {
    static const fw_future_type type = {
        {fw_future_run_work, drop_task, fw_future_is_stale, fw_future_end_preference, false},
        .execute = execute_task};
    fw_status status = action && action->function ? check(group) : FW_NULL_ARGUMENT;
    if (status != FW_OK) return status;
    fw_pool *pool = group->future.pool;
    member_task *task = fw_future_create(sizeof *task, &type, FW_QUEUED, pool, action);
    if (!task) return FW_NO_MEMORY;
    task->group = group;
    if (!fw_roll_join(&group->roll, &task->rolled))
        return fw_future_refuse(&task->rolled.future, NULL, FW_CLOSED);
    bool prefers = fw_future_begin_preferring(&task->rolled.future, &group->future);
    status = fw_pool_submit(pool, &task->rolled.future.work);
    if (status != FW_OK) status = take_back(task, status);
    if (prefers) fw_future_end_preferring(&task->rolled.future, status == FW_OK);
    return status;
}

/* What a wait for the group depends on. */

/* A task may submit more, so a thread that runs them comes back to the group after each. */
static void add_inputs(fw_future *future, fw_search *search) {
    fw_group *group = FW_CONTAINER_OF(future, fw_group, future);
    if (search->group_turns > 0 && fw_may_help(future->pool) && !fw_stop_requested() &&
        fw_roll_add_next(&group->roll, search, fw_pool_takes_newest(future->pool))) {
        search->group_turns--;
        fw_search_come_back(search);
        return;
    }
    fw_lock_acquire(&group->lock);
    for (fw_link *link = group->children.last; link; link = link->previous)
        fw_search_add(search, &FW_CONTAINER_OF(link, fw_group, sibling)->future, false);
    fw_lock_release(&group->lock);
    if (search->is_survey) fw_roll_add_all(&group->roll, search);
}

/* The handle. */

static void destroy(fw_future *future) {
    fw_roll_free(&FW_CONTAINER_OF(future, fw_group, future)->roll);
}

fw_status fw_group_create(fw_group **group, fw_pool *pool, fw_group *parent,
                          fw_group_hook *on_complete, void *context) {
    static const fw_future_type type = {FW_FUTURE_WORK, .add_inputs = add_inputs,
                                        .destroy = destroy};
    fw_status status = group ? fw_pool_check(pool) : FW_NULL_ARGUMENT;
    if (status == FW_OK && parent) status = check(parent);
    if (status != FW_OK) return status;
    fw_group *made = fw_future_create(sizeof *made, &type, FW_HELD, pool, NULL);
    if (!made) return FW_NO_MEMORY;
    if (parent && !fw_roll_join(&parent->roll, NULL))
        return fw_future_refuse(&made->future, NULL, FW_CLOSED);
    fw_future_set_error(&made->future, 0); /* it may complete after its pool is gone */
    made->parent = parent;
    made->on_complete = on_complete;
    made->context = context;
    made->roll = (fw_roll){.members = 1};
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
    if (status == FW_OK && !fw_exchange(&group->is_closed, true, FW_RELAXED)) leave(group, NULL);
    return status;
}

static bool is_caller_within(const fw_group *wanted) {
    const fw_scope *scope = fw_this_scope;
    while (scope && scope->stop && scope->stop != &group_badge) scope = scope->outer;
    const fw_group *group =
        scope && scope->stop ? FW_CONTAINER_OF(scope, badge, scope)->group : NULL;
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
    if (!fw_roll_join(&group->roll, NULL))
        return FW_SETTLED; /* as a member it keeps the group alive while it stops */
    status = stop(group, CANCELLED_BY_HAND) ? FW_OK : FW_SETTLED;
    leave(group, NULL);
    return status;
}

void fw_group_release(fw_group *group) {
    if (!group) return;
    fw_group_close(group);
    fw_future_release(&group->future);
}
