/* Running a task on the calling thread: on the seat that it holds, on a lent one, or serially. */
#include "pool/counters.h"
#include "pool/line.h"
#include "pool/sleep.h"
#include "pool/stall.h"
#include "pool/threads.h"

/* False if it would need a lineage, and there is no memory for one. */
static bool run_in_place(fw_seat *seat, fw_record *root) {
    fw_fork_stack *stack = &seat->queues.forks;
    fw_record *top = fw_fork_stack_top(stack);
    fw_run_state run = {fw_this_scope, fw_float_mode_get()};
    const fw_lineage *enclosing = fw_load(&stack->lineage, FW_RELAXED);
    bool is_root = !enclosing || enclosing->run.scope != run.scope ||
                   enclosing->run.float_mode != run.float_mode;
    if (is_root && !fw_lineage_reserve(stack)) return false;
    if (is_root) fw_task_begin(seat, top, NULL, run);
    FW_CALLBACK(fw_thunk_at(root->task)(root, top));
    if (is_root) fw_task_end(seat);
    if (!enclosing) fw_announce_next(&seat->queues);
    return true;
}

/* A thread has one pair of guards, which passes from seat to seat. With no seat, every fork is a
 * call: a hook, or a task that its submitter runs, has none and must not wait for one. */
static void run_on(fw_seat *seat, fw_record *root) {
    fw_seat *outer = fw_this_thread.forking;
    if (seat && seat == outer && run_in_place(seat, root)) return;
    if (outer) fw_forks_suspend(outer);
    bool was_serial = fw_load(&fw_this_guards.depth_limit, FW_RELAXED) != 0;
    fw_guards_reset(false);
    fw_this_thread.forking = seat;
    if (seat && run_in_place(seat, root)) {
        fw_forks_suspend(seat);
    } else {
        fw_this_thread.forking = NULL;
        fw_guards_reset(true);
        FW_CALLBACK(fw_thunk_at(root->task)(root, NULL));
    }
    fw_this_thread.forking = outer;
    fw_guards_reset(was_serial);
}

/* For the innermost visit. A task that calls another pool stays within its own scope too. */
static void run_in_visit(fw_pool *entered, fw_stop *stop, fw_record *root) {
    const fw_scope *callers = fw_this_scope;
    fw_scope of_pool = {entered ? &entered->stop : NULL, callers};
    fw_scope of_run = {stop, entered ? &of_pool : callers};
    fw_scope_swap(stop ? &of_run : of_run.outer);
    run_on(fw_this_thread.seat, root);
    fw_scope_swap(callers);
}

/* With no permit free, the first caller takes one that a worker must then give up, and any other
 * runs beside the workers, so that callers never shut them out. An executor keeps its order: there
 * a run queues behind submissions, though never behind another caller's run. */
static fw_seat *borrow_seat(fw_pool *pool) {
    if (pool->options.borrow_seats != FW_ON) return NULL;
    fw_permits_lock(pool);
    const fw_threads *threads = &pool->threads;
    bool is_free = threads->wakeable > 0;
    bool lends = is_free || pool->scheduler->steal || threads->callers > 0;
    bool displaces = threads->callers == 0 && threads->permits > 1;
    fw_seat *seat = lends ? fw_seat_lend(pool, !is_free && !displaces) : NULL;
    bool wants_first = seat != pool->seats[0] && !pool->seats[0]->is_lent;
    fw_permits_unlock(pool, 0);
    if (wants_first) fw_store(&pool->is_seat_wanted, true, FW_RELAXED);
    return seat;
}

static void run_on_borrowed(fw_seat *seat, fw_stop *stop, fw_record *root) {
    fw_pool *pool = seat->pool;
    fw_visit visit;
    fw_visit_begin(&visit, pool, seat);
    fw_report_activity(seat, FW_WORKING);
    fw_store(&seat->active, 1, FW_RELAXED);
    run_in_visit(pool, stop, root);
    fw_store(&seat->active, 0, FW_RELAXED);
    fw_report_activity(seat, FW_ASLEEP);
    fw_visit_end(&visit);
    fw_leave_unattended(seat);
    fw_lie_down(seat);
    fw_line_made_room(pool);
    fw_pool_end_hold(pool, FW_COMPLETED);
    fw_stalls_review(); /* it may have been the last to run */
}

fw_status fw_pool_run_here(fw_pool *pool, fw_stop *stop, fw_record *root) {
    fw_status status = fw_check(pool);
    if (status != FW_OK) return status;
    const fw_visit *earlier = fw_visit_to(fw_this_thread.visit, pool);
    if (earlier) {
        fw_pool *entered = earlier == fw_this_thread.visit ? NULL : pool;
        fw_visit visit;
        fw_visit_as_is(&visit, pool);
        run_in_visit(entered, stop, root);
        fw_visit_end(&visit);
        return FW_OK;
    }
    if ((status = fw_pool_hold(pool)) != FW_OK) return status;
    fw_seat *seat = borrow_seat(pool);
    if (!seat) return FW_REJECTED;
    run_on_borrowed(seat, stop, root);
    return FW_OK;
}
