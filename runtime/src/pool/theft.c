#include "pool/theft.h"

#include "pool/blocking.h"
#include "pool/sleep.h"
#include "pool/workshare.h"

/* A steal costs its victim a few cache misses. A task eight times that long has clearly paid; one
 * in between may only have met an interrupt. */
#define TINY_TASK (FW_MICROSECOND / 4)
enum { CLEARLY_PAID = 8 };

/* Irregular trees have runs of tiny tasks between large ones; only a long run is a storm. Each
 * further tiny steal lengthens the rest before the next, which stays shorter than a search. */
enum { TINY_STEALS_ALLOWED = 32, LONGEST_REST = 32 };
#define REST_PER_TINY_STEAL FW_MICROSECOND

/* Sequentially consistent, like the flag's store in park_join and the is_with_thief after it. */
void fw_wake_join(fw_fork_stack *stack) {
    fw_seat *seat = fw_seat_of(stack);
    if (!fw_load(&seat->is_join_parked, FW_SEQ_CST)) return;
    fw_permits_lock(seat->pool);
    if (fw_exchange(&seat->is_join_parked, false, FW_RELAXED))
        fw_seat_resume_and_unlock(seat);
    else
        fw_lock_release(&seat->pool->threads.lock);
    fw_unpark(&seat->join_parker);
}

static void pace(fw_seat *seat, fw_duration took) {
    if (took < TINY_TASK)
        seat->tiny_steals += seat->tiny_steals < TINY_STEALS_ALLOWED + LONGEST_REST;
    else if (took < CLEARLY_PAID * TINY_TASK)
        seat->tiny_steals -= (seat->tiny_steals + 15) / 16;
    else
        seat->tiny_steals = 0;
    if (seat->tiny_steals > TINY_STEALS_ALLOWED)
        fw_cooldown_start(&seat->steal_rest,
                          (seat->tiny_steals - TINY_STEALS_ALLOWED) * REST_PER_TINY_STEAL);
}

void fw_theft_run(fw_seat *seat, const fw_theft *theft, fw_record *top) {
    fw_record *record = theft->record;
    fw_run_state run = theft->parent->run;
    fw_count(&seat->steals, 1);
    const fw_scope *scope = fw_scope_swap(run.scope);
    fw_float_mode float_mode = fw_float_mode_swap(run.float_mode);
    fw_task_begin(seat, top, theft, run);
    fw_stopwatch stopwatch = fw_stopwatch_start();
    FW_CALLBACK(theft->thunk(record, top));
    /* The last touch of the record. It pairs with the owner's acquire of the marks, and the fence
     * with a join that parks. */
    fw_store(&record->marks, theft->marks | FW_STOLEN | FW_DONE, FW_RELEASE);
    fw_full_fence();
    fw_wake_join(theft->victim);
    pace(seat, fw_elapsed(stopwatch));
    fw_task_end(seat);
    fw_float_mode_swap(float_mode);
    fw_scope_swap(scope);
}

/* --- Watching --- */

/* The flag's store pairs with the load in fw_announce_forks. */
static bool watches(const fw_thief *join, const fw_fork_stack *thief, fw_fork_stack *stack) {
    if (!join) return true;
    if (stack != thief && (join->stack == stack ||
                           fw_seat_of(stack)->pool->options.join_helps != FW_HELP_DESCENDANTS ||
                           !fw_may_take(join, fw_load(&stack->lineage, FW_ACQUIRE))))
        return false;
    fw_store(&stack->is_watched, true, FW_RELAXED);
    fw_full_fence();
    return true;
}

/* Returns a seat that has a fork. Failing that, leaves in *unconfirmed one that may have. */
static fw_seat *ask_all(fw_pool *pool, const fw_thief *join, const fw_fork_stack *thief,
                        fw_seat **unconfirmed) {
    *unconfirmed = NULL;
    for (int index = 0; index < fw_seat_count(pool); index++) {
        fw_seat *seat = pool->seats[index];
        if (!watches(join, thief, &seat->queues.forks)) continue;
        fw_peek seen = pool->scheduler->forks.peek(&seat->queues, true);
        if (seen == FW_STEALABLE || (join && fw_seat_has_loop(seat, FW_LOOP_OFFERED))) return seat;
        if (seen == FW_UNCONFIRMED) *unconfirmed = seat;
    }
    return NULL;
}

fw_seat *fw_find_forks(fw_pool *pool, const fw_thief *join, const fw_fork_stack *thief) {
    fw_seat *unconfirmed, *found = ask_all(pool, join, thief, &unconfirmed);
    if (found || !unconfirmed) return found;
    if (pool->host.barrier) fw_barrier_run(pool->host.barrier);
    found = ask_all(pool, join, thief, &unconfirmed);
    return found ? found : unconfirmed;
}

/* A thief may call this too, and then the lineages can be in reuse; see fw_may_take. */
static void wake_joins_above(fw_fork_stack *stack) {
    fw_lineage *lineage = fw_load(&stack->lineage, FW_ACQUIRE);
    for (size_t last = SIZE_MAX; lineage; lineage = fw_load(&lineage->parent, FW_ACQUIRE)) {
        size_t generation = fw_load(&lineage->generation, FW_RELAXED);
        if (generation >= last) break;
        last = generation;
        fw_fork_stack *victim = fw_load(&lineage->victim, FW_ACQUIRE);
        if (victim) fw_wake_join(victim);
    }
}

/* Joins go first, since each takes a permit back that would otherwise start a spare. */
void fw_announce_forks(fw_worker_queues *worker) {
    fw_fork_stack *stack = &worker->forks;
    if (fw_load(&stack->is_watched, FW_SEQ_CST) &&
        fw_exchange(&stack->is_watched, false, FW_SEQ_CST))
        wake_joins_above(stack);
    fw_notify(fw_seat_of(stack)->pool);
}

void fw_give_back_fork(fw_worker_queues *worker) {
    fw_wake_join(&worker->forks);
    fw_announce_forks(worker);
}
