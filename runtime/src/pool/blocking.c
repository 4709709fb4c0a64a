#include "pool/blocking.h"

#include "pool/line.h"
#include "pool/sleep.h"

static fw_seat_state running_state(const fw_seat *seat) {
    return seat->is_guest ? FW_SEAT_GUEST : FW_SEAT_RUNNING;
}

static fw_seat_state state_of(const fw_seat *seat) {
    if (seat->blocking_depth > 0) return FW_SEAT_BLOCKED;
    if (seat->wait_depth == 0) return running_state(seat);
    if (seat->pool->options.plain_blocking == FW_ON)
        return seat->is_guest ? FW_SEAT_GUEST : FW_SEAT_WAITING;
    return seat->is_wait_timed ? FW_SEAT_BLOCKED_TIMED : FW_SEAT_BLOCKED;
}

/* True if it has displaced a worker. */
static bool settle(fw_seat *seat, bool may_displace) {
    fw_pool *pool = seat->pool;
    bool is_away = seat->blocking_depth > 0 || seat->wait_depth > 0;
    if (is_away)
        fw_leave_unattended(seat);
    else
        fw_store(&seat->is_unattended, false, FW_RELAXED);
    fw_permits_lock(pool);
    fw_seat_set_state(seat, state_of(seat));
    bool displaces = may_displace && seat->state == FW_SEAT_RUNNING && fw_seat_displace(seat);
    if (fw_permits_unlock(pool, 0)) {
        fw_take_last_look(pool);
        fw_line_made_room(pool); /* a wakeable thread can be handed a job */
    }
    return displaces;
}

void fw_wait_settle(fw_seat *seat) {
    settle(seat, false);
}

void fw_seat_resume_and_unlock(fw_seat *seat) {
    fw_seat_set_state(seat, running_state(seat));
    if (fw_permits_unlock(seat->pool, 0)) fw_take_last_look(seat->pool);
}

void fw_wait_begin(fw_seat *seat, bool is_timed) {
    seat->wait_depth++;
    seat->is_wait_timed = is_timed;
    fw_wait_settle(seat);
}

void fw_wait_end(fw_seat *seat) {
    seat->wait_depth--;
    fw_wait_settle(seat);
}

void fw_wait_end_in_turn(fw_seat *seat) {
    seat->wait_depth--;
    if (settle(seat, true)) fw_yield();
}

static fw_seat *held_seat(void) {
    return fw_this_thread.visit ? fw_this_thread.visit->held : NULL;
}

void fw_wait_on_held_seat(bool is_blocking) {
    if (is_blocking) {
        fw_wait_begin(held_seat(), false);
        fw_stalls_review();
    } else {
        fw_wait_end(held_seat());
    }
}

void fw_blocking_begin(void) {
    fw_prepare_to_block();
    fw_seat *seat = held_seat();
    if (!seat || seat->blocking_depth++ > 0) return;
    fw_wait_settle(seat);
    fw_stalls_review();
}

void fw_blocking_end(void) {
    fw_seat *seat = held_seat();
    if (seat && seat->blocking_depth > 0 && --seat->blocking_depth == 0) fw_wait_settle(seat);
}
