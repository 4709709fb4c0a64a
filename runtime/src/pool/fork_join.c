/* Where a fork or a join goes when its guard sends it out of line. */
#include "pool/blocking.h"
#include "pool/sleep.h"
#include "pool/stacks.h"
#include "pool/theft.h"

static fw_fork_stack *stack_of(fw_seat *seat) {
    return &seat->queues.forks;
}

static bool is_adaptive(const fw_seat *seat) {
    return seat->adaptive.stack != NULL;
}

static bool runs_as_call(fw_seat *seat, fw_record *record) {
    fw_fork_stack *stack = stack_of(seat);
    if (!fw_fork_stack_is_asked(stack))
        return record >= stack->exposed_end && fw_adaptive_fork(&seat->adaptive, record);
    fw_adaptive_visit(&seat->adaptive);
    if (fw_has_wakeable(seat->pool)) fw_adaptive_forget(&seat->adaptive);
    return false;
}

fw_record *fw_fork_slow(fw_record *record) {
    fw_seat *seat = fw_this_thread.seat;
    fw_fork_stack *stack = stack_of(seat);
    if (record >= stack->end) {
        fw_thunk_at(fw_load(&record->task, FW_RELAXED))(record, stack->end);
        return stack->end;
    }
    if (is_adaptive(seat) && runs_as_call(seat, record)) return NULL;
    if (stack->diverts_all && seat->pool->options.count_forks == FW_ON)
        fw_count(&seat->forks_recorded, 1);
    if (!stack->barrier || fw_fork_stack_is_asked(stack))
        fw_wake_for_forks(seat, fw_fork_stack_offer(stack, record));
    return NULL;
}

/* --- Waiting for a thief --- */

static bool is_done(fw_record *record) {
    return fw_load(&record->marks, FW_SEQ_CST) & FW_DONE;
}

static bool run_own_fork(fw_seat *seat, fw_record *top) {
    fw_thunk *thunk;
    fw_record *record = fw_fork_stack_take_own(stack_of(seat), top, &thunk);
    if (!record) return false;
    thunk(record, top);
    fw_fetch_or(&record->marks, FW_DONE, FW_RELAXED);
    return true;
}

static bool steal_descendant(fw_seat *seat, const fw_thief *thief, fw_lineage *theft) {
    fw_victims victims = fw_victims_begin(seat);
    for (fw_seat *victim; (victim = fw_victims_next(&victims));)
        if (fw_fork_stack_steal(stack_of(victim), thief, theft)) return true;
    return false;
}

/* The thief's finish wakes it, and so does any fork of a descendant unless `thief` is NULL. */
__attribute__((noinline)) static void park_join(fw_seat *seat, fw_record *record,
                                                const fw_thief *thief) {
    /* The thief enters its lineage under this lock, and only then can its stack be watched. */
    fw_lock_acquire(stack_of(seat)->lock);
    fw_lock_release(stack_of(seat)->lock);
    fw_store(&seat->is_join_parked, true, FW_SEQ_CST);
    fw_stall stall = {.stolen = record};
    if (!(thief && fw_forks_may_be_waiting(seat->pool, thief)) && !is_done(record)) {
        fw_count(&seat->parks, 1);
        fw_report_activity(seat, FW_ASLEEP);
        const fw_scope *scope = fw_scope_swap(NULL); /* a stop request cannot end this wait */
        fw_stall_sleep(&stall, &seat->join_parker, FW_FOREVER, false);
        fw_scope_swap(scope);
        fw_report_activity(seat, FW_SEARCHING);
    }
    fw_store(&seat->is_join_parked, false, FW_RELAXED);
    fw_wait_settle(seat);
    if (stall.handed.work) fw_stall_run(&stall.handed);
}

/* Not inlined, so that joins that never wait do not carry its frame on a deep stack. */
__attribute__((noinline)) static void await_thief(fw_seat *seat, fw_record *record, fw_record *base,
                                                  fw_record *top) {
    bool helps = seat->helping_joins++ < fw_most_helping_joins(seat);
    while (helps && !is_done(record) && run_own_fork(seat, top)) continue;
    fw_report_activity(seat, FW_SEARCHING);
    for (fw_spin spin = {0}; !is_done(record);) {
        fw_thief thief = {stack_of(seat), top, base, fw_is_out_of_patience(&spin)};
        fw_lineage theft;
        if (helps && fw_may_steal_forks(seat) && steal_descendant(seat, &thief, &theft)) {
            fw_report_activity(seat, FW_WORKING);
            fw_theft_run(seat, &theft);
            fw_report_activity(seat, FW_SEARCHING);
            spin = (fw_spin){0};
        } else if (!fw_spin_again(&spin)) {
            park_join(seat, record, helps ? &thief : NULL);
            spin = (fw_spin){0};
        }
    }
    fw_report_activity(seat, FW_WORKING);
    seat->helping_joins--;
}

/* --- Joins --- */

static uint32_t reclaim(fw_seat *seat, fw_record *record, fw_record *top) {
    if (is_adaptive(seat)) fw_adaptive_visit(&seat->adaptive);
    fw_wake_hint hint;
    uint32_t marks = fw_fork_stack_reclaim(stack_of(seat), record, top, &hint);
    fw_wake_for_forks(seat, hint);
    return marks;
}

static bool is_with_thief(uint32_t marks) {
    return (marks & (FW_STOLEN | FW_DONE)) == FW_STOLEN;
}

/* The adaptive scheduler's marks need no lock while no thief has added its own. */
static uint32_t take_marks(fw_seat *seat, fw_record *record, fw_record *top) {
    uint32_t marks = fw_load(&record->marks, FW_RELAXED);
    if (is_with_thief(marks)) return marks;
    if (!(marks & FW_SHARED) &&
        fw_compare_exchange(&record->marks, &marks, 0, FW_RELAXED, FW_RELAXED))
        return marks;
    return reclaim(seat, record, top);
}

fw_join_outcome fw_join_slow(fw_record *record, fw_record *base, fw_record *top) {
    fw_seat *seat = fw_this_thread.seat;
    fw_record *end = stack_of(seat)->end;
    if (record == end) return FW_IN_HANDLE;
    fw_record *old_top = top < end ? top : end;
    fw_record *new_top = record + 1 == top ? record : old_top;
    uint32_t marks = take_marks(seat, record, new_top);
    if (is_with_thief(marks)) {
        await_thief(seat, record, base, old_top);
        marks = reclaim(seat, record, new_top);
    }
    if (marks & FW_ALARM) fw_adaptive_alarm(&seat->adaptive, new_top);
    if (marks & FW_DONE) return FW_IN_RECORD;
    if (!(marks & FW_TIMED)) return FW_CALL_IT;
    fw_adaptive_run_timed(&seat->adaptive, record, new_top);
    return FW_IN_RECORD;
}

__attribute__((noinline)) static fw_record *reclaim_holes(fw_record *top) {
    reclaim(fw_this_thread.seat, top, top);
    return top;
}

/* Thieves mark from the bottom up, so the lowest hole speaks for all. */
fw_record *fw_trim_holes(fw_record *base, fw_record *top) {
    fw_record *lowest = top;
    while (lowest > base && fw_load(&lowest[-1].task, FW_RELAXED) == FW_RECORD_HOLE)
        fw_store(&(--lowest)->task, FW_RECORD_FREE, FW_RELAXED);
    if (lowest == top) return top;
    return fw_withdraw(lowest, FW_RECORD_FREE) ? reclaim_holes(lowest) : lowest;
}

static fw_record *find_top(void) {
    return fw_fork_stack_top(stack_of(fw_this_thread.seat));
}

fw_record *fw_leave_plain(uint64_t depth) {
    fw_adaptive_leave_plain(&fw_this_thread.seat->adaptive, depth);
    return find_top();
}

/* A join for a caller that does not know the task's type. */
static void join_untyped(fw_frame *frame, fw_record *record) {
    uintptr_t task = fw_load(&record->task, FW_RELAXED);
    if (fw_join_record(frame, &record) == FW_CALL_IT) fw_thunk_at(task)(record, frame->top);
}

fw_join_outcome fw_join_late(fw_record *record, fw_record *base) {
    if (record == stack_of(fw_this_thread.seat)->end) return FW_IN_HANDLE;
    fw_frame frame = {.base = base, .top = find_top(), .after_hole = base};
    join_untyped(&frame, record);
    return FW_IN_RECORD;
}

void fw_join_all(fw_record *base) {
    fw_frame frame = {.base = base, .top = fw_trim_holes(base, find_top()), .after_hole = base};
    while (frame.top > base) join_untyped(&frame, frame.top - 1);
}
