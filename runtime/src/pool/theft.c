#include "pool/theft.h"

#include "pool/blocking.h"
#include "pool/sleep.h"

/* A steal costs its victim a cache miss, and several if the victim then has to wait for it. A task
 * eight times that long has clearly paid; one in between may only have met an interrupt. */
#define TINY_TASK (FW_MICROSECOND / 4)
#define TINY_AWAITED_TASK (3 * FW_MICROSECOND)
enum { CLEARLY_PAID = 8 };

/* Irregular trees have runs of tiny tasks between large ones; only a long run is a storm. Each
 * further tiny steal lengthens the rest before the next, which stays shorter than a search. */
enum { TINY_STEALS_ALLOWED = 32, LONGEST_REST = 32 };
#define REST_PER_TINY_STEAL FW_MICROSECOND

fw_victims fw_victims_begin(fw_seat *seat) {
    int count = fw_seat_count(seat->pool);
    seat->victim_seed = seat->victim_seed * 1664525U + 1013904223U;
    int start = seat->victims ? 0 : (int)((uint64_t)seat->victim_seed * (unsigned)count >> 32);
    return (fw_victims){seat, count, 0, start};
}

fw_seat *fw_victims_next(fw_victims *victims) {
    fw_seat *seat = victims->seat;
    while (victims->step < victims->count) {
        int index = victims->start + victims->step++;
        if (index >= victims->count) index -= victims->count;
        if (seat->victims && index < seat->pool->options.threads) index = seat->victims[index];
        if (index != seat->index) return seat->pool->seats[index];
    }
    return NULL;
}

/* Sequentially consistent, like the flag's store and the look at the record in park_join. */
static void wake_join(fw_fork_stack *stack) {
    fw_seat *seat = fw_seat_of(stack);
    if (!fw_load(&seat->is_join_parked, FW_SEQ_CST)) return;
    fw_permits_lock(seat->pool);
    if (fw_load(&seat->is_join_parked, FW_RELAXED))
        fw_seat_resume_and_unlock(seat);
    else
        fw_lock_release(&seat->pool->threads.lock);
    fw_unpark(&seat->join_parker);
}

static void pace(fw_seat *seat, fw_duration took, bool was_awaited) {
    fw_duration cost = was_awaited ? TINY_AWAITED_TASK : TINY_TASK;
    if (took < cost)
        seat->tiny_steals += seat->tiny_steals < TINY_STEALS_ALLOWED + LONGEST_REST;
    else if (took < CLEARLY_PAID * cost)
        seat->tiny_steals -= (seat->tiny_steals + 15) / 16;
    else
        seat->tiny_steals = 0;
    if (seat->tiny_steals > TINY_STEALS_ALLOWED)
        fw_cooldown_start(&seat->steal_rest,
                          (seat->tiny_steals - TINY_STEALS_ALLOWED) * REST_PER_TINY_STEAL);
}

void fw_theft_run(fw_seat *seat, fw_lineage *theft) {
    fw_record *record = theft->stolen;
    fw_count(&seat->steals, 1);
    const fw_scope *scope = fw_scope_swap(theft->run.scope);
    fw_float_mode float_mode = fw_float_mode_swap(theft->run.float_mode);
    fw_stopwatch stopwatch = fw_stopwatch_start();
    FW_CALLBACK(theft->thunk(record, theft->base));
    fw_duration took = fw_elapsed(stopwatch);
    fw_float_mode_swap(float_mode);
    fw_scope_swap(scope);
    fw_fork_stack_leave(&seat->queues.forks, theft);
    bool is_awaited = fw_load(&record->task, FW_RELAXED) <= FW_RECORD_HOLE;
    /* The last touch of the record. It pairs with the owner's acquire of the marks. */
    fw_fetch_or(&record->marks, FW_DONE, FW_SEQ_CST);
    wake_join(theft->victim);
    pace(seat, took, is_awaited);
}

static fw_peek watch_all(fw_pool *pool, const fw_thief *watcher) {
    fw_peek peek = FW_QUIET;
    for (int index = 0; peek != FW_STEALABLE && index < fw_seat_count(pool); index++) {
        fw_fork_stack *stack = &pool->seats[index]->queues.forks;
        if (stack == watcher->stack) continue;
        if (!watcher->frame && fw_fork_stack_peek(stack) == FW_QUIET) continue;
        fw_peek here = fw_fork_stack_watch(stack, watcher);
        if (here > peek) peek = here;
    }
    return peek;
}

bool fw_forks_may_be_waiting(fw_pool *pool, const fw_thief *watcher) {
    fw_peek peek = watch_all(pool, watcher);
    if (peek != FW_UNCONFIRMED) return peek == FW_STEALABLE;
    fw_barrier_run(&pool->barrier);
    return watch_all(pool, watcher) != FW_QUIET;
}

/* Joins go first, since each takes a permit back that would otherwise start a spare. */
void fw_wake_for_forks(fw_seat *seat, fw_wake_hint hint) {
    if (hint == FW_WAKE_NOBODY) return;
    fw_full_fence();
    const fw_lineage *lineage = fw_load(&seat->queues.forks.lineage, FW_RELAXED);
    for (; lineage && hint == FW_WAKE_JOINS_TOO; lineage = lineage->parent)
        if (lineage->victim) wake_join(lineage->victim);
    fw_notify(seat->pool);
}
