/* Where a fork or a join goes when its guard sends it out of line. */
#include "pool/join_wait.h"

static fw_fork_stack *stack_of(fw_seat *seat) {
    return &seat->queues.forks;
}

fw_record *fw_fork_slow(fw_record *record) {
    fw_seat *seat = fw_this_thread.seat;
    fw_record *end = stack_of(seat)->end;
    if (record >= end) {
        FW_CALLBACK(fw_thunk_at(fw_load(&record->task, FW_RELAXED))(record, end));
        return end;
    }
    seat->forks.fork(&seat->queues, record);
    if (FW_UNLIKELY(seat->pool->options.count_forks == FW_ON))
        fw_count(&seat->forks_recorded, fw_load(&record->task, FW_RELAXED) != FW_RECORD_BUSY);
    return NULL;
}

fw_join_outcome fw_join_slow(fw_record *record, fw_record *base, fw_record *top) {
    fw_seat *seat = fw_this_thread.seat;
    fw_record *end = stack_of(seat)->end;
    if (record == end) return FW_IN_HANDLE;
    fw_record *old_top = top < end ? top : end;
    fw_record *new_top = record + 1 == top ? record : old_top;
    uint32_t marks;
    while (fw_is_with_thief(marks = seat->forks.join(&seat->queues, record, new_top)))
        fw_await_thief(seat, record, base, old_top);
    return marks & FW_DONE ? FW_IN_RECORD : FW_CALL_IT;
}

__attribute__((noinline)) static fw_record *retract(fw_record *top) {
    fw_seat *seat = fw_this_thread.seat;
    seat->forks.retract(&seat->queues, top);
    return top;
}

/* Records are marked from the bottom up, so the lowest hole speaks for all. */
fw_record *fw_trim_holes(fw_record *base, fw_record *top) {
    fw_record *lowest = top;
    while (lowest > base && fw_load(&lowest[-1].task, FW_RELAXED) == FW_RECORD_HOLE)
        fw_store(&(--lowest)->task, FW_RECORD_FREE, FW_RELAXED);
    if (lowest == top) return top;
    return fw_withdraw(lowest, FW_RECORD_FREE) ? retract(lowest) : lowest;
}

static fw_record *find_top(void) {
    return fw_fork_stack_top(stack_of(fw_this_thread.seat));
}

fw_record *fw_leave_plain(uint64_t depth) {
    fw_seat *seat = fw_this_thread.seat;
    seat->forks.leave_plain(&seat->queues, depth);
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
