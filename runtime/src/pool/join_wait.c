#include "pool/join_wait.h"

#include "base/spin.h"
#include "pool/blocking.h"
#include "pool/stacks.h"
#include "pool/stint.h"
#include "pool/theft.h"
#include "pool/victims.h"

/* A chain of thieves is rarely longer than the logarithm of their number. */
enum { MOST_HOPS = 12 };

#define BETWEEN_LOOKS (4 * FW_MICROSECOND / 5)

/* A join that keeps hearing of a fork and cannot get it is not allowed to. This outlasts every
 * other cause: a young fork, a thief's rest, an owner that does not answer. */
#define LONGEST_CHASE (500 * FW_MICROSECOND)
enum { FEWEST_CHASES = 8 };

static bool is_with_thief(fw_record *record) {
    return fw_is_with_thief(fw_load(&record->marks, FW_SEQ_CST));
}

static bool run_own_fork(fw_seat *seat, const fw_thief *self) {
    const fw_fork_calls *forks = &seat->pool->scheduler->forks;
    fw_theft theft;
    if (!forks->take_own || !forks->take_own(&seat->queues, self, &theft)) return false;
    FW_CALLBACK(theft.thunk(theft.record, self->top));
    fw_fetch_or(&theft.record->marks, FW_DONE, FW_RELAXED);
    return true;
}

/* --- Descendants. The thief of a fork has them, and so has each thief of one of those. --- */

/* NULL if no other seat has the record. */
static fw_seat *thief_in(fw_seat *seat, uint32_t marks) {
    int index = (int)(marks >> FW_THIEF_SHIFT);
    bool is_known = fw_is_with_thief(marks) && index < fw_seat_count(seat->pool);
    return is_known && index != seat->index ? seat->pool->seats[index] : NULL;
}

/* Of one of the stack's stolen records from `first` up, at random; or 0. */
static uint32_t marks_of_any_stolen(fw_seat *seat, fw_fork_stack *stack, const fw_record *first) {
    fw_record *head = fw_load(&stack->head, FW_RELAXED);
    if (head <= first) return 0;
    return fw_load(&(head - 1 - fw_random_below(seat, (size_t)(head - first)))->marks, FW_RELAXED);
}

/* Follows one chain of thieves, which is a guess until the scheduler has checked the lineage. */
static bool steal_along(fw_seat *seat, fw_record *awaited, uint32_t marks, const fw_thief *self,
                        fw_theft *theft) {
    fw_pool *pool = seat->pool;
    int hops = pool->options.join_helps == FW_HELP_THIEF ? 1 : MOST_HOPS;
    for (fw_seat *victim; hops-- > 0 && (victim = thief_in(seat, marks));) {
        if (pool->scheduler->forks.steal(&victim->queues, self, theft)) return true;
        if (!is_with_thief(awaited)) break;
        fw_fork_stack *stack = &victim->queues.forks;
        marks = marks_of_any_stolen(seat, stack,
                                    stack->bottom + (marks >> FW_BASE_SHIFT & FW_HIGHEST_BASE));
    }
    return false;
}

/* `known` is a seat that had one when this join was about to sleep, or NULL. */
static bool steal_descendant(fw_seat *seat, fw_record *record, fw_seat *known, const fw_thief *self,
                             fw_theft *theft) {
    fw_pool *pool = seat->pool;
    if (known && pool->scheduler->forks.steal(&known->queues, self, theft)) return true;
    if (steal_along(seat, record, fw_load(&record->marks, FW_RELAXED), self, theft)) return true;
    return self->frame + 1 < self->top && pool->options.join_helps == FW_HELP_DESCENDANTS &&
           is_with_thief(record) &&
           steal_along(seat, record, marks_of_any_stolen(seat, self->stack, self->frame), self,
                       theft);
}

/* --- Waiting --- */

/* The thief's finish wakes it, and so does a descendant's fork unless `self` is NULL. Returns a
 * seat that may have such a fork already, and then does not sleep. A misled join sleeps even so,
 * which frees its permit for a worker that may take anything. */
__attribute__((noinline)) static fw_seat *park_join(fw_seat *seat, fw_record *record,
                                                    const fw_thief *self, bool is_misled) {
    fw_prepare_to_block(); /* first, since it may come to another join */
    fw_store(&seat->is_join_parked, true, FW_SEQ_CST);
    fw_seat *thief = thief_in(seat, fw_load(&record->marks, FW_RELAXED));
    fw_seat *found = self && thief ? fw_find_forks(seat->pool, self, &thief->queues.forks) : NULL;
    if (is_misled) found = NULL;
    fw_stall stall = {.stolen = record};
    if (!found && is_with_thief(record)) {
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
    return found;
}

static bool find_loop(fw_seat *seat, fw_record *record, fw_seat *known, const fw_thief *self,
                      fw_opening *opening) {
    fw_pool *pool = seat->pool;
    fw_seat *thief = thief_in(seat, fw_load(&record->marks, FW_RELAXED));
    if (known && fw_find_in_loops_of(known, self, opening)) return true;
    if (thief && fw_find_in_loops_of(thief, self, opening)) return true;
    return pool->options.join_helps == FW_HELP_DESCENDANTS &&
           fw_find_in_loops_of(pool->seats[fw_random_below(seat, (size_t)fw_seat_count(pool))],
                               self, opening);
}

/* True if it has run a descendant: a fork, or a stint of a loop. */
static bool help(fw_seat *seat, fw_record *record, fw_seat *known, const fw_thief *self) {
    fw_theft theft;
    fw_opening opening;
    bool has_fork = fw_may_steal_forks(seat) && steal_descendant(seat, record, known, self, &theft);
    if (!has_fork && !find_loop(seat, record, known, self, &opening)) return false;
    fw_report_activity(seat, FW_WORKING);
    if (has_fork)
        fw_theft_run(seat, &theft, self->top);
    else
        fw_loop_help(seat, opening, self);
    fw_report_activity(seat, FW_SEARCHING);
    return true;
}

/* Each look at a thief costs it a cache miss, and it is the thread that the join waits for. */
static void await_briefly(fw_record *record) {
    for (fw_stopwatch since = fw_stopwatch_start();
         is_with_thief(record) && fw_elapsed(since) < BETWEEN_LOOKS;)
        fw_pause(1);
}

static void help_and_wait(fw_seat *seat, fw_record *record, fw_thief *self, bool steals) {
    fw_seat *known = NULL;
    unsigned chases = 0;
    fw_stopwatch chasing = {};
    for (fw_spin spin = {}; is_with_thief(record);) {
        self->is_hungry = spin.elapsed > 2 * BETWEEN_LOOKS || known;
        if (steals && help(seat, record, known, self)) {
            known = NULL;
        } else if (fw_spin_within(&spin, seat->pool->spin_limit)) {
            await_briefly(record);
            continue;
        } else {
            if (!known) chases = 0, chasing = fw_stopwatch_start();
            bool is_misled = ++chases > FEWEST_CHASES && fw_elapsed(chasing) > LONGEST_CHASE;
            known = park_join(seat, record, steals ? self : NULL, is_misled);
        }
        spin = (fw_spin){};
    }
}

/* The join has withdrawn the record. It is marked as in use again while tasks run above it. */
void fw_await_thief(fw_seat *seat, fw_record *record, fw_record *base, fw_record *top) {
    uintptr_t withdrawn = fw_load(&record->task, FW_RELAXED);
    fw_store(&record->task, FW_RECORD_BUSY, FW_RELAXED);
    fw_thief self = {&seat->queues.forks, top, base, false, base == top ? record : NULL};
    bool helps = seat->helping_joins++ < fw_most_helping_joins(seat);
    while (helps && base + 1 < top && is_with_thief(record) && run_own_fork(seat, &self)) continue;

    fw_report_activity(seat, FW_SEARCHING);
    help_and_wait(seat, record, &self,
                  helps && seat->pool->options.join_helps != FW_HELP_NOBODY &&
                      fw_lineage_reserve(self.stack));
    fw_report_activity(seat, FW_WORKING);
    seat->helping_joins--;
    fw_store(&record->task, withdrawn, FW_RELAXED);
}

void fw_await_loop(fw_seat *seat, fw_record *record) {
    fw_record *top = fw_fork_stack_top(&seat->queues.forks);
    fw_await_thief(seat, record, top, top);
}
