#include "pool/visit.h"

#include "base/minmax.h"
#include "pool/blocking.h"
#include "pool/stacks.h"

FW_THREAD_LOCAL fw_thread_state fw_this_thread;

/* Half of what a process's main thread usually has. */
#define LEAST_ON_A_CALLERS_STACK ((size_t)4 << 20)

static void make_innermost(const fw_visit *visit) {
    fw_seat *seat = visit ? visit->seat : NULL;
    fw_this_thread.visit = visit;
    fw_this_thread.seat = seat;
    fw_this_slab_cache = seat ? &seat->slabs : NULL;
    fw_on_blocking = visit && visit->held ? fw_wait_on_held_seat : NULL;
    fw_lock_count_waits(seat ? &seat->lock_waits : NULL);
}

static void change_seats(fw_seat *left, fw_seat *taken) {
    if (!left || !taken || left == taken) return;
    if (taken->wait_depth > 0) fw_wait_end(taken);
    fw_wait_begin(left, false);
    fw_stalls_review();
}

void fw_visit_begin(fw_visit *visit, fw_pool *pool, fw_seat *seat) {
    const fw_visit *outer = fw_this_thread.visit;
    fw_seat *held = outer ? outer->held : NULL;
    *visit = (fw_visit){pool, seat, seat ? seat : held, outer};
    change_seats(held, seat);
    make_innermost(visit);
}

void fw_visit_as_is(fw_visit *visit, fw_pool *pool) {
    const fw_visit *innermost = fw_this_thread.visit;
    if (innermost && innermost->pool == pool && innermost->seat)
        visit->pool = NULL;
    else
        fw_visit_begin(visit, pool, fw_seat_held_in(innermost, pool));
}

void fw_visit_end(const fw_visit *visit) {
    if (!visit->pool) return;
    make_innermost(visit->outer);
    fw_seat *taken = visit->outer ? visit->outer->held : NULL;
    if (fw_seat_held_in(visit->outer, visit->pool))
        change_seats(visit->seat, taken);
    else if (visit->seat && taken)
        fw_wait_end(taken);
}

const fw_visit *fw_visit_to(const fw_visit *visits, const fw_pool *pool) {
    while (visits && visits->pool != pool) visits = visits->outer;
    return visits;
}

fw_seat *fw_seat_held_in(const fw_visit *visits, const fw_pool *pool) {
    while (visits && !(visits->pool == pool && visits->seat)) visits = visits->outer;
    return visits ? visits->seat : NULL;
}

fw_pool *fw_current_pool(void) {
    return fw_this_thread.visit ? fw_this_thread.visit->pool : NULL;
}

const void *fw_worker_identity(void) {
    return fw_this_thread.seat ? (void *)fw_this_thread.seat : &fw_this_thread;
}

int fw_worker_index(void) {
    return fw_this_thread.seat ? fw_this_thread.seat->index : -1;
}

/* An outside caller's stack is usually smaller than a worker's. Most of it will do. */
bool fw_seat_may_help(const fw_seat *seat, fw_stack stack, bool is_last_resort) {
    const fw_pool *pool = seat->pool;
    if (pool->options.plain_blocking == FW_ON) return false;
    if (is_last_resort) return stack.left >= stack.size / 2;
    size_t enough = pool->options.stack_size + fw_stack_for_joins(pool);
    return stack.left >= fw_min(enough, stack.size - stack.size / 8) &&
           stack.left >= fw_min(enough, LEAST_ON_A_CALLERS_STACK);
}

bool fw_may_help(const fw_pool *pool) {
    const fw_seat *seat = fw_seat_held_in(fw_this_thread.visit, pool);
    return seat && fw_seat_may_help(seat, fw_stack_space(), false);
}
