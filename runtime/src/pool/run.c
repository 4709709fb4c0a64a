/* FW_RUN: in place on a worker; from outside on a borrowed seat, or else through the queue. */
#include "pool/backlog.h"
#include "pool/books.h"
#include "pool/crew.h"

#include <forkwise/task.h>

static void run_in_place(fw_seat *seat, fw_stop *stop, fw_record *root) {
    fw_fork_stack *stack = &seat->station.forks;
    fw_thunk *thunk = fw_thunk_at(root->task);
    fw_record *top = fw_fork_stack_top(stack);
    const fw_scope *outer = fw_this_waiter.scope;
    const fw_lineage *enclosing = fw_load(&stack->lineage, FW_RELAXED);
    if (!stop && enclosing && enclosing->scope == outer) {
        thunk(root, top);
        return;
    }
    fw_scope scope = {stop, outer};
    if (stop) fw_scope_swap(&scope);
    fw_lineage lineage;
    fw_fork_stack_enter_root(stack, &lineage, top, fw_this_waiter.scope);
    thunk(root, top);
    fw_fork_stack_leave(stack, &lineage);
    fw_scope_swap(outer);
}

/* For a task that its submitter runs, and for a thread hook. They have no seat, and must not wait
 * for one, so every fork is a call. */
static void run_serially(fw_stop *stop, fw_record *root) {
    bool was_serial = fw_load(&fw_this_guards.depth_limit, FW_RELAXED) != 0;
    fw_scope scope = {stop, fw_this_waiter.scope};
    if (stop) fw_scope_swap(&scope);
    fw_guards_reset(true);
    fw_thunk_at(root->task)(root, NULL);
    fw_guards_reset(was_serial);
    fw_scope_swap(scope.outer);
}

/* A thread holds one seat at most, so another pool's worker queues. */
static fw_seat *borrow_seat(fw_pool *pool) {
    if (pool->options.borrow_seats != FW_ON || fw_this_thread.seat) return NULL;
    fw_sleeper *sleeper = fw_idle_borrow(&pool->idle);
    if (!sleeper || !sleeper->wakes_last) fw_store(&pool->is_seat_wanted, true, FW_RELAXED);
    return sleeper ? FW_CONTAINER_OF(sleeper, fw_seat, sleeper) : NULL;
}

static void run_on_borrowed(fw_seat *seat, fw_stop *stop, fw_record *root) {
    fw_pool *pool = seat->pool;
    const fw_scope *scope = fw_scope_swap(&pool->scope);
    bool was_serial = fw_load(&fw_this_guards.depth_limit, FW_RELAXED) != 0;
    fw_guards_reset(false);
    fw_crew_occupy(seat);
    fw_report_activity(seat, FW_WORKING);
    fw_store(&seat->active, 1, FW_RELAXED);
    run_in_place(seat, stop, root);
    fw_store(&seat->active, 0, FW_RELAXED);
    fw_report_activity(seat, FW_ASLEEP);
    fw_crew_occupy(NULL);
    fw_guards_reset(was_serial);
    fw_scope_swap(scope);
    fw_idle_lie_down(&pool->idle, &seat->sleeper);
    fw_backlog_made_room(pool);
    fw_books_close(pool, FW_COMPLETED);
}

/* On the waiting caller's stack. */
typedef struct queued_run {
    fw_work work;
    fw_stop *stop;
    fw_record *root;
    fw_status status;
    fw_parker parker;
} queued_run;

static bool finish_queued(fw_work *work, fw_status status) {
    queued_run *run = FW_CONTAINER_OF(work, queued_run, work);
    run->status = status;
    fw_unpark(&run->parker);
    return true;
}

static void start_queued(fw_work *work) {
    queued_run *run = FW_CONTAINER_OF(work, queued_run, work);
    run_in_place(fw_this_thread.seat, run->stop, run->root);
    finish_queued(work, FW_OK);
}

/* The overflow has no capacity: a run, like a fork, is never refused or discarded for room. */
static fw_status run_queued(fw_pool *pool, fw_stop *stop, fw_record *root) {
    static const fw_work_type type = {start_queued, finish_queued};
    queued_run run = {.work.type = &type, .stop = stop, .root = root};
    fw_desk *desk = fw_desk_enter(pool);
    fw_overflow_push(pool, &run.work);
    fw_desk_leave(desk);
    const fw_scope *scope = fw_scope_swap(NULL); /* the run uses this stack until it is over */
    fw_wait(&run.parker, FW_FOREVER);
    fw_scope_swap(scope);
    return run.status;
}

fw_status fw_run_record(fw_pool *pool, fw_stop *stop, fw_record *root) {
    fw_status status = fw_check(pool);
    if (status != FW_OK) return status;
    fw_seat *seat = fw_seat_in(pool);
    if (seat) {
        run_in_place(seat, stop, root);
        return FW_OK;
    }
    if (fw_this_thread.served == pool && !fw_this_thread.seat) {
        run_serially(stop, root);
        return FW_OK;
    }
    if ((status = fw_pool_hold(pool)) != FW_OK) return status;
    if (!(seat = borrow_seat(pool))) return run_queued(pool, stop, root);
    run_on_borrowed(seat, stop, root);
    return FW_OK;
}
