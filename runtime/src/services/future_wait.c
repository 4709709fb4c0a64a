/* Waiting for a future, which is also how groups, invocations and queued runs are waited for. A
 * task first runs the queued work that the future depends on. It has the rest preferred, and sleeps
 * as a stall. */
#include "services/continuation.h"
#include "services/rescue.h"
#include "services/search.h"
#include "services/trampoline.h"

/* A group's tasks can resubmit themselves for ever. After this many the waiter leaves them to the
 * pool, where other work has its turn too. If the pool hands them back, it takes twice as many. */
enum { MOST_GROUP_TURNS = 4096 };

/* A larger backlog is quicker to take from where it is. That may need a spare which is kept back
 * during a timed wait for the pool's own work, so such a wait prefers it all. */
enum { MOST_PREFERRED = 1024 };

/* --- Helping --- */

static bool run_if_queued(fw_future *future) {
    if (fw_future_stage(future) != FW_QUEUED || !fw_may_help(future->pool) || fw_stop_requested() ||
        !fw_completion_advance(&future->completion, FW_QUEUED, FW_STARTED))
        return false;
    fw_future_run_claimed(future);
    return true;
}

/* Not inlined, so that a chain of plain gets does not carry a search in each frame. */
__attribute__((noinline)) static bool run_inputs(fw_future *future, size_t group_turns) {
    bool has_run = false;
    for (bool goes_on = true; goes_on && !fw_future_is_settled(future);) {
        goes_on = false;
        fw_search search = {.group_turns = group_turns};
        fw_search_add(&search, future, false);
        for (fw_future *leaf; (leaf = fw_search_next(&search));) goes_on |= run_if_queued(leaf);
        group_turns = search.group_turns;
        fw_search_free(&search);
        has_run |= goes_on;
    }
    return has_run;
}

static bool help(fw_future *future, size_t group_turns) {
    if (run_if_queued(future)) return true;
    return fw_future_type_of(future)->add_inputs && fw_current_pool() &&
           run_inputs(future, group_turns);
}

bool fw_future_help(fw_future *future) {
    return help(future, MOST_GROUP_TURNS);
}

/* No spare can stand in for a thread that has deferred a continuation, so even its timed waits run
 * those that they depend on. False if one of its own has no room on its stack. */
__attribute__((noinline)) static bool run_deferred_inputs(fw_future *future) {
    fw_stack stack = fw_stack_space();
    bool has_room = stack.left >= stack.size / 4, is_stuck = false;
    fw_search search = {.is_survey = true, .yields_deferred = true};
    fw_search_add(&search, future, false);
    for (fw_future *leaf; !fw_future_is_settled(future) && (leaf = fw_search_next(&search));) {
        if (!search.current.is_expanded) continue;
        if (has_room) fw_continuation_run_early(leaf);
        is_stuck |= !has_room && !search.current.is_optional && fw_has_own_deferrals();
    }
    fw_search_free(&search);
    return !is_stuck;
}

/* --- Sleeping --- */

/* While it is queued and locked, its pool cannot end. */
static bool prefer_if_queued(fw_future *future, fw_instant since) {
    if (fw_future_stage(future) != FW_QUEUED || !fw_completion_lock(&future->completion))
        return false;
    bool is_queued = fw_future_stage(future) == FW_QUEUED;
    if (is_queued) fw_pool_hold_more(future->pool);
    fw_completion_unlock(&future->completion);
    if (!is_queued) return false;
    fw_future_retain(future);
    fw_pool_prefer(future->pool, &future->work, since);
    fw_pool_end_hold(future->pool, FW_ABANDONED);
    return true;
}

typedef struct survey {
    bool has_own_work, has_own_queued; /* of the waiting task's pool */
} survey;

static survey take_survey(fw_future *future, bool is_timed) {
    survey found = {false, false};
    const fw_pool *own = fw_current_pool();
    fw_instant now = fw_now();
    size_t preferred = 0;
    fw_search search = {.is_survey = true, .is_timed = is_timed};
    fw_search_add(&search, future, false);
    for (fw_future *leaf; (leaf = fw_search_next(&search));) {
        bool is_own = leaf->pool == own;
        bool prefers = preferred < MOST_PREFERRED || (is_own && is_timed);
        bool is_queued = prefers && prefer_if_queued(leaf, is_own ? now : 0);
        preferred += is_queued;
        found.has_own_work |= is_own;
        found.has_own_queued |= is_own && is_queued;
    }
    fw_search_free(&search);
    return found;
}

typedef struct waiter {
    fw_urgent_listener urgent;
    fw_parker parker;
} waiter;

static void wake(fw_urgent_listener *urgent) {
    fw_unpark(&FW_CONTAINER_OF(urgent, waiter, urgent)->parker);
}

/* Work that is queued here needs this thread's permit, so spinning would only hold it up. */
static fw_status sleep_as_task(fw_future_stall *stall, fw_parker *parker, fw_instant deadline) {
    survey found = take_survey(stall->awaited, deadline != FW_FOREVER);
    fw_status status;
    if (!found.has_own_queued && fw_wait_spinning(parker, deadline, &status)) return status;
    return fw_stall_sleep(&stall->stall, parker, deadline, found.has_own_work);
}

/* Leaves in *handed any work that a review has claimed for this thread. That, and news, end the
 * sleep as a stop request does. */
__attribute__((noinline)) static fw_status block(fw_future *future, fw_instant deadline,
                                                 uint64_t news, fw_handed *handed) {
    waiter self = {.urgent.wake = wake};
    if (!fw_completion_listen(&future->completion, &self.urgent.listener)) return FW_OK;
    fw_future_stall stall = {.stall.type = &fw_future_stall_type, .awaited = future};
    fw_news_heard = news;
    fw_status status = fw_current_pool() ? sleep_as_task(&stall, &self.parker, deadline)
                                         : fw_wait(&self.parker, deadline);
    fw_news_heard = 0;
    *handed = stall.stall.handed;
    if (status == FW_OK || fw_completion_unlisten(&future->completion, &self.urgent.listener))
        return status;
    while (!fw_park(&self.parker, FW_FOREVER)) continue; /* the settler has yet to touch `self` */
    return FW_OK;
}

/* --- The wait --- */

static void keep_oldest(fw_future *future) {
    fw_stage stage = fw_future_stage(future);
    if ((stage == FW_QUEUED || stage == FW_STARTED) && future->pool &&
        future->pool == fw_current_pool())
        fw_pool_keep_oldest(future->pool, &future->work, stage == FW_STARTED);
}

/* A timed wait runs no task, since that could outlast its timeout. */
fw_status fw_future_await(fw_future *future, fw_instant deadline) {
    bool has_helped = false;
    fw_trampolines_catch_up();
    if (deadline == FW_FOREVER) keep_oldest(future);
    for (size_t group_turns = MOST_GROUP_TURNS; !fw_future_is_settled(future);) {
        if (fw_deadline_passed(deadline)) return FW_TIMED_OUT;
        uint64_t news = fw_latest_news();
        if ((fw_has_own_deferrals() || (deadline == FW_FOREVER && fw_are_deferrals_offered())) &&
            !run_deferred_inputs(future))
            return FW_STARVED;
        if (deadline == FW_FOREVER && help(future, group_turns)) has_helped = true;
        if (fw_future_is_settled(future)) break;
        fw_handed handed = {0};
        fw_status status = block(future, deadline, news, &handed);
        bool goes_on = status == FW_OK || (status == FW_STOPPED && !fw_stop_requested());
        if (!handed.work && !goes_on) return status;
        if (!handed.work) continue;
        fw_stall_run(&handed);
        has_helped = true;
        if (group_turns <= SIZE_MAX / 2) group_turns *= 2;
    }
    bool was_stopped =
        has_helped && fw_future_outcome(future) == FW_CANCELLED && fw_stop_requested();
    return was_stopped ? FW_STOPPED : FW_OK;
}

fw_status fw_future_await_end(fw_future *future) {
    const fw_scope *callers = fw_scope_swap(NULL);
    fw_status status = fw_future_await(future, FW_FOREVER);
    fw_scope_swap(callers);
    return status;
}

fw_status fw_future_get(fw_future *future, void **value, fw_duration timeout) {
    fw_status status = fw_future_check(future);
    if (status == FW_OK && !fw_future_is_settled(future))
        status = fw_future_await(future, fw_deadline(timeout));
    if (status != FW_OK) return status;
    if (value) *value = future->value;
    status = fw_future_outcome(future);
    if (status == FW_FAILED) fw_future_observe(future);
    return status;
}

bool fw_future_poll(fw_future *future) {
    return future && fw_future_is_settled(future);
}

int fw_future_error(fw_future *future) {
    return fw_future_get(future, NULL, FW_NO_WAIT) == FW_FAILED ? future->error : 0;
}
