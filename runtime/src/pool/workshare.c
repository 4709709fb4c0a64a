#include "pool/workshare.h"

#include "base/memory.h"
#include "pool/theft.h"
#include "pool/victims.h"

#include <stdlib.h>

/* Of one seat. Each takes a cache line for each thread. */
enum { MOST_WORKSHARES = 32 };

__attribute__((noinline)) static fw_workshare *create(fw_seat *seat, unsigned capacity,
                                                      bool is_for_hidden) {
    fw_workshare *loop = fw_allocate_lines(sizeof *loop + capacity * sizeof *loop->shares);
    if (!loop) return NULL;
    loop->owner = seat;
    loop->capacity = capacity;
    loop->is_for_hidden = is_for_hidden;
    fw_store(&loop->is_visible, !is_for_hidden, FW_RELAXED);
    return loop;
}

/* A pool that has grown gets larger ones, as long as there is room in the list. */
fw_workshare *fw_workshare_obtain(fw_seat *seat, unsigned capacity, bool is_for_hidden) {
    unsigned count = 0;
    FW_ATOMIC(fw_workshare *) *end = &seat->workshares;
    FW_FOR_EACH_WORKSHARE(loop, seat) {
        if (loop->is_for_hidden == is_for_hidden && loop->capacity >= capacity &&
            fw_workshare_state(loop) == FW_LOOP_OVER && fw_load(&loop->visitors, FW_SEQ_CST) == 0)
            return loop;
        end = &loop->next;
        count++;
    }
    fw_workshare *loop = count < MOST_WORKSHARES ? create(seat, capacity, is_for_hidden) : NULL;
    if (loop) fw_store(end, loop, FW_RELEASE);
    return loop;
}

void fw_workshares_destroy(fw_seat *seat) {
    for (fw_workshare *loop = fw_load(&seat->workshares, FW_RELAXED), *next; loop; loop = next) {
        next = fw_load(&loop->next, FW_RELAXED);
        free(loop);
    }
}

/* --- Urgent loops --- */

/* The acquire pairs with the owner's release of the state. */
void fw_workshare_urge(fw_workshare *loop) {
    fw_loop_state state = fw_workshare_state(loop);
    if (state == FW_LOOP_OVER || state == FW_LOOP_URGENT ||
        !fw_compare_exchange(&loop->state, &state, FW_LOOP_URGENT, FW_ACQUIRE, FW_RELAXED))
        return;
    fw_store(&loop->is_visible, true, FW_RELAXED);
    fw_store(&loop->owner->pool->latest_loop, loop, FW_RELEASE);
    fw_full_fence();
    if (fw_workshare_has_work(loop)) fw_announce_forks(&loop->owner->queues);
}

void fw_workshares_urge(fw_seat *seat) {
    FW_FOR_EACH_WORKSHARE(loop, seat) fw_workshare_urge(loop);
}

static bool has_work(fw_share *share) {
    return fw_span_length(fw_share_span(share)) > 0;
}

bool fw_workshare_has_work(fw_workshare *loop) {
    for (unsigned index = 0; index < loop->capacity; index++)
        if (has_work(&loop->shares[index])) return true;
    return false;
}

static bool is_visible(fw_workshare *loop) {
    return fw_load(&loop->is_visible, FW_RELAXED);
}

bool fw_seat_has_loop(fw_seat *seat, fw_loop_state least) {
    FW_FOR_EACH_WORKSHARE(loop, seat) {
        if (is_visible(loop) && fw_workshare_state(loop) >= least && fw_workshare_has_work(loop))
            return true;
    }
    return false;
}

bool fw_has_urgent_loop(fw_pool *pool) {
    for (int index = 0; index < fw_seat_count(pool); index++)
        if (fw_seat_has_loop(pool->seats[index], FW_LOOP_URGENT)) return true;
    return false;
}

/* --- Looking for work --- */

/* While the owner is still dealing, a thread waits for its own share. */
static bool find_in(fw_workshare *loop, fw_seat *seat, fw_opening *opening) {
    fw_share *home = fw_home_share(loop, seat);
    *opening = (fw_opening){loop, home};
    if (has_work(home)) return true;
    unsigned dealt = fw_load(&loop->dealt, FW_RELAXED);
    fw_share *other =
        &loop->shares[fw_random_below(seat, fw_random_below(seat, 2) ? dealt : loop->capacity)];
    if (!fw_is_worth_a_steal(other, fw_share_span(other)) ||
        (home < loop->shares + dealt &&
         fw_load(&home->round, FW_ACQUIRE) < fw_load(&loop->round, FW_RELAXED)))
        return false;
    if (!has_work(home)) opening->share = other;
    return true;
}

/* The acquire pairs with the release that posts it. */
bool fw_find_in_latest_loop(fw_seat *seat, fw_opening *opening) {
    fw_workshare *loop = fw_load(&seat->pool->latest_loop, FW_ACQUIRE);
    return loop && is_visible(loop) && find_in(loop, seat, opening);
}

bool fw_find_in_loops_of(fw_seat *victim, const fw_thief *thief, fw_opening *opening) {
    fw_seat *seat = fw_seat_of(thief->stack);
    fw_workshare *latest = fw_load(&seat->pool->latest_loop, FW_RELAXED);
    if (!latest) return false; /* the pool has never shared a loop */
    FW_FOR_EACH_WORKSHARE(loop, victim) {
        if ((loop != latest || thief->frame) && is_visible(loop) &&
            fw_workshare_state(loop) != FW_LOOP_OVER && find_in(loop, seat, opening) &&
            fw_may_take(thief, fw_load(&loop->parent, FW_ACQUIRE)))
            return true;
    }
    return false;
}
