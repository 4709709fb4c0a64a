/* Running a task on the calling thread: on the seat that it holds, on a lent one, or serially. */
#include "pool/loans.h"
#include "pool/stacks.h"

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
static fw_status call_in_visit(fw_pool *entered, fw_stop *stop, fw_call *call, void *arg) {
    const fw_scope *callers = fw_this_scope;
    fw_scope of_pool = {entered ? &entered->stop : NULL, callers};
    fw_scope of_run = {stop, entered ? &of_pool : callers};
    fw_scope_swap(stop ? &of_run : of_run.outer);
    fw_status status = call(arg);
    fw_scope_swap(callers);
    return status;
}

static fw_status call_on_borrowed(fw_seat *seat, fw_stop *stop, fw_call *call, void *arg) {
    fw_visit visit;
    fw_visit_begin(&visit, seat->pool, seat);
    fw_report_activity(seat, FW_WORKING);
    fw_store(&seat->active, 1, FW_RELAXED);
    seat->is_held_by_caller = true;
    fw_status status = call_in_visit(seat->pool, stop, call, arg);
    seat->is_held_by_caller = false;
    fw_store(&seat->active, 0, FW_RELAXED);
    fw_report_activity(seat, FW_ASLEEP);
    fw_visit_end(&visit);
    return status;
}

fw_status fw_pool_call_here(fw_pool *pool, fw_stop *stop, bool comes_again, fw_call *call,
                            void *arg) {
    fw_status status = fw_check(pool);
    if (status != FW_OK) return status;
    const fw_visit *earlier = fw_visit_to(fw_this_thread.visit, pool);
    if (earlier) {
        fw_pool *entered = earlier == fw_this_thread.visit ? NULL : pool;
        fw_visit visit;
        fw_visit_as_is(&visit, pool);
        status = call_in_visit(entered, stop, call, arg);
        fw_visit_end(&visit);
        return status;
    }
    fw_stack_announce(pool);
    fw_seat *seat = comes_again ? fw_offer_take(pool) : NULL;
    if (!seat && (status = fw_pool_hold(pool)) != FW_OK) return status;
    if (!seat && !(seat = fw_seat_borrow(pool))) return FW_REJECTED;
    status = call_on_borrowed(seat, stop, call, arg);
    fw_seat_return(seat, comes_again);
    return status;
}

static fw_status run_root(void *root) {
    run_on(fw_this_thread.seat, root);
    return FW_OK;
}

fw_status fw_pool_run_here(fw_pool *pool, fw_stop *stop, fw_record *root) {
    return fw_pool_call_here(pool, stop, false, run_root, root);
}
