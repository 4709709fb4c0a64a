/* The thieves' side of a split stack: claiming shared forks, and getting private ones shared. */
#include "schedulers/announcing.h"
#include "schedulers/split_forks.h"

/* An owner that forks at all answers well within this. A heavy barrier costs about as much, and
 * interrupts every thread, so a larger pool waits longer before it does without the answer. */
#define PATIENCE (2 * FW_MICROSECOND)
#define PATIENCE_FOR_EACH_THREAD (FW_MICROSECOND / 8)

/* How long a thief leaves a young fork to its owner: about what a steal and its join take. */
#define YOUTH (4 * FW_MICROSECOND / 5)

/* --- Claims --- */

static bool is_claimable(uint32_t marks) {
    return (marks & (FW_SHARED | FW_PASSED | FW_STOLEN)) == FW_SHARED;
}

typedef enum claim_outcome { CLAIMED, TAKEN_ALREADY, REFUSED } claim_outcome;

/* The swap comes before any look at the record, which may have been joined and forked again since
 * the thief chose it. If its join has begun, or it is not this thief's to run, the claim is undone.
 * The acquires pair with the releases that share the record and that publish its arguments. */
static claim_outcome claim(fw_fork_stack *victim, fw_record *record, uint32_t marks,
                           const fw_thief *thief, fw_theft *theft) {
    bool must_check = thief->frame && victim != thief->stack;
    uint32_t added = fw_marks_of(thief) | (must_check ? FW_TENTATIVE : 0);
    do {
        if (!is_claimable(marks)) return TAKEN_ALREADY;
    } while (!fw_compare_exchange(&record->marks, &marks, marks | added, FW_ACQUIRE, FW_RELAXED));
    uintptr_t task = fw_load(&record->task, FW_ACQUIRE);
    *theft = (fw_theft){victim, record, fw_thunk_at(task), fw_lineage_at(victim, record),
                        marks & ~FW_PENDING};
    if (task > FW_RECORD_BUSY && (!must_check || fw_may_take(thief, theft->parent))) {
        if (must_check) fw_fetch_and(&record->marks, ~(uint32_t)FW_TENTATIVE, FW_RELAXED);
        return CLAIMED;
    }
    fw_fetch_and(&record->marks, ~added, FW_SEQ_CST);
    fw_worker_of(victim)->host->give_back(fw_worker_of(victim));
    return task > FW_RECORD_BUSY ? REFUSED : TAKEN_ALREADY;
}

/* Sequentially consistent for the sake of a batch, whose records the owner may be sharing anew. */
static uint32_t marks_of(fw_record *record) {
    return fw_load(&record->marks, FW_SEQ_CST);
}

/* A tentative claim may yet be undone, so it counts for none. */
static bool may_be_claimable(uint32_t marks) {
    return is_claimable(marks) || (marks & FW_TENTATIVE);
}

static bool has_claimable(fw_record *first, const fw_record *end) {
    for (; first < end; first++)
        if (may_be_claimable(marks_of(first))) return true;
    return false;
}

/* --- Batches. A thief that takes one of many forks also moves the head past the next few, and
 * comes back for those. They stay unclaimed, and other thieves find them through this one's stack.
 * --- */

/* A batch is its first record's address, plus the number of records. */
enum { COUNT_BITS = sizeof(fw_record) - 1 };

static fw_record *first_of(fw_fork_stack *victim, uintptr_t batch) {
    return victim->bottom + (batch - (uintptr_t)victim->bottom) / sizeof(fw_record);
}

/* NULL if there is none, or if the holder has just changed victims. */
static fw_fork_stack *batch_of(fw_fork_stack *holder, fw_record **first, fw_record **end) {
    uintptr_t batch = fw_load(&holder->batch, FW_SEQ_CST);
    if (!batch) return NULL;
    fw_fork_stack *victim = fw_load(&holder->batch_victim, FW_ACQUIRE);
    if (batch < (uintptr_t)victim->bottom || batch >= (uintptr_t)victim->end) return NULL;
    *first = first_of(victim, batch);
    *end = *first + (batch & COUNT_BITS);
    return victim;
}

static void set_batch(fw_fork_stack *holder, const fw_record *first, const fw_record *end) {
    fw_store(&holder->batch, first < end ? (uintptr_t)first + (uintptr_t)(end - first) : 0,
             FW_SEQ_CST);
}

/* The holder takes from the start of its batch, and keeps what another thief may yet give back. */
static bool take_from_own_batch(const fw_thief *holder, fw_theft *theft) {
    fw_record *record, *end, *kept = NULL;
    fw_fork_stack *victim = batch_of(holder->stack, &record, &end);
    if (!victim) return false;
    bool is_claimed = false;
    for (; record < end && !is_claimed; record++) {
        is_claimed = claim(victim, record, marks_of(record), holder, theft) == CLAIMED;
        if (!is_claimed && !kept && may_be_claimable(marks_of(record))) kept = record;
    }
    set_batch(holder->stack, kept ? kept : record, end);
    return is_claimed;
}

/* Any other thief takes from the end. A join may take its own task's forks back. */
static bool take_from_batch(fw_fork_stack *holder, const fw_thief *thief, fw_theft *theft) {
    fw_record *first, *end;
    fw_fork_stack *victim = batch_of(holder, &first, &end);
    if (!victim) return false;
    if (thief->frame && (victim != thief->stack || first < thief->frame)) return false;
    while (end-- > first)
        if (claim(victim, end, marks_of(end), thief, theft) == CLAIMED) return true;
    return false;
}

static ptrdiff_t batch_length(fw_worker_queues *victim, fw_record *claimed, const fw_thief *thief) {
    if (!fw_load(&victim->forks.is_wide, FW_RELAXED) || thief->frame ||
        fw_load(&thief->stack->batch, FW_RELAXED))
        return 1;
    ptrdiff_t shared = fw_split_of(victim) - claimed;
    if (shared < 2 * FW_BATCH_SHARE) return 1;
    ptrdiff_t most = victim->host->options->steal_batch;
    return shared / FW_BATCH_SHARE < most ? shared / FW_BATCH_SHARE : most;
}

/* While the thief has `claimed`, the records below it cannot be forked again, so what it sees of
 * them stays true. A store that comes late only makes another thief look at more records. */
static void advance_head(fw_worker_queues *victim, fw_record *claimed, const fw_thief *thief) {
    fw_fork_stack *stack = &victim->forks;
    fw_record *head = fw_load(&stack->head, FW_RELAXED);
    if (head > claimed || has_claimable(head, claimed)) return;
    fw_record *end = claimed + batch_length(victim, claimed, thief);
    if (end == claimed + 1) {
        fw_store(&stack->head, end, FW_RELAXED);
        return;
    }
    fw_store(&thief->stack->batch_victim, stack, FW_RELEASE);
    set_batch(thief->stack, claimed + 1, end);
    fw_store(&stack->head, end, FW_SEQ_CST);
    victim->host->announce(fw_worker_of(thief->stack));
}

/* A young fork that outlasts its youth has a sibling that is long enough. Starting its clock
 * costs the owner a miss, so that is left to hungry thieves. A late store only delays a steal. */
static bool is_too_young(fw_record *record, bool is_hungry) {
    uint32_t hint = fw_load(&record->hint, FW_RELAXED);
    if (!hint) return false;
    uint32_t now = (uint32_t)fw_rough_now() | 2;
    if (hint == FW_YOUNG && !is_hungry) return true;
    if (hint == FW_YOUNG) fw_store(&record->hint, hint = now, FW_RELAXED);
    return now - hint < YOUTH;
}

bool fw_split_take(fw_worker_queues *victim, fw_record *first, const fw_thief *thief,
                   fw_theft *theft) {
    fw_fork_stack *stack = &victim->forks;
    fw_lineage *lineage = fw_load(&stack->lineage, FW_RELAXED);
    if (!lineage) return false;
    bool is_own = stack == thief->stack;
    fw_record *head = fw_load(&stack->head, FW_RELAXED);
    uint32_t marks;
    for (fw_record *record = head > first ? head : first; (marks = marks_of(record)) & FW_SHARED;
         record++) {
        if (!is_claimable(marks)) continue;
        if (!is_own && is_too_young(record, thief->is_hungry)) break;
        __builtin_prefetch(lineage);
        claim_outcome outcome = claim(stack, record, marks, thief, theft);
        if (outcome == CLAIMED) advance_head(victim, record, thief);
        if (outcome != TAKEN_ALREADY) return outcome == CLAIMED;
        if (!is_own) break; /* the winner will have larger forks */
    }
    return false;
}

/* --- Private forks. These steps need the lock. --- */

/* The stamp is taken after the guards are zero, and the mode's release publishes it to a peek. */
static void ask(fw_worker_queues *victim) {
    fw_split *self = victim->state;
    if (!fw_split_is_private(victim)) return;
    fw_split_zero_guards(self);
    fw_barrier *barrier = victim->host->barrier;
    if (barrier) fw_store(&self->stamp, fw_barrier_stamp(barrier), FW_RELAXED);
    fw_store(&victim->forks.asked_at, fw_stopwatch_start().started, FW_RELAXED);
    fw_store(&victim->forks.mode, FW_ASKED, FW_RELEASE);
}

void fw_split_cancel_pending(fw_split *self) {
    for (fw_record *record = self->pending_begin; record != self->pending_end; record++)
        fw_fetch_and(&record->marks, ~(uint32_t)FW_PENDING, FW_RELAXED);
    self->pending_begin = self->pending_end = NULL;
}

static void mark_pending(fw_worker_queues *victim) {
    fw_split *self = victim->state;
    fw_record *split = fw_split_of(victim);
    size_t count = (size_t)(fw_fork_stack_top_from(&victim->forks, split) - split);
    self->pending_begin = split;
    self->pending_end = split + fw_split_share_of(victim, count);
    for (fw_record *record = split; record < self->pending_end; record++)
        fw_fetch_or(&record->marks, FW_PENDING, FW_RELAXED);
    self->pending_stamp = fw_barrier_stamp(victim->host->barrier);
}

/* After the barrier, the join of any record that is still in use is sure to see its mark. True if
 * that shared any. */
static bool share_pending(fw_worker_queues *victim) {
    fw_split *self = victim->state;
    fw_fork_stack *stack = &victim->forks;
    fw_record *first = self->pending_begin, *record = first;
    bool is_next = first == fw_split_of(victim);
    for (; is_next && record < self->pending_end && fw_record_is_used(stack, record); record++) {
        bool is_fork = fw_load(&record->task, FW_ACQUIRE) > FW_RECORD_BUSY;
        fw_fetch_or(&record->marks, FW_SHARED | (is_fork ? 0 : FW_PASSED), FW_RELEASE);
    }
    if (record > first) fw_split_raise(victim, first, record);
    fw_split_cancel_pending(self);
    return record > first;
}

/* For an owner that does not answer: it is blocked, or in a long leaf. */
static bool force(fw_worker_queues *victim) {
    fw_split *self = victim->state;
    if (fw_load(&victim->forks.mode, FW_RELAXED) != FW_ASKED) return false;
    if (self->pending_begin == self->pending_end) mark_pending(victim);
    return fw_barrier_has_passed(victim->host->barrier, self->pending_stamp) &&
           share_pending(victim);
}

/* --- Steals --- */

static bool try_lock(fw_worker_queues *victim) {
    fw_split *self = victim->state;
    return fw_load(&self->lock.state, FW_RELAXED) == FW_UNLOCKED && fw_lock_try(&self->lock);
}

static void unlock(fw_worker_queues *victim) {
    fw_lock_release(&((fw_split *)victim->state)->lock);
}

static bool try_force(fw_worker_queues *victim) {
    if (!try_lock(victim)) return false;
    bool has_shared = force(victim);
    unlock(victim);
    if (has_shared) victim->host->announce(victim);
    return has_shared;
}

static bool is_overdue(fw_worker_queues *victim) {
    fw_fork_stack *stack = &victim->forks;
    fw_stopwatch since_asked = {fw_load(&stack->asked_at, FW_RELAXED)};
    return victim->host->barrier &&
           fw_elapsed(since_asked) >
               PATIENCE + PATIENCE_FOR_EACH_THREAD * victim->host->options->threads &&
           fw_record_is_used(stack, fw_split_of(victim));
}

bool fw_split_steal(fw_worker_queues *victim, const fw_thief *thief, fw_theft *theft) {
    fw_fork_stack *stack = &victim->forks;
    if (stack == thief->stack) return take_from_own_batch(thief, theft);
    if (fw_split_take(victim, stack->bottom, thief, theft) || take_from_batch(stack, thief, theft))
        return true;
    int mode = fw_load(&stack->mode, FW_RELAXED);
    if (mode == FW_PRIVATE && try_lock(victim)) {
        ask(victim);
        unlock(victim);
    }
    if (mode != FW_ASKED || !is_overdue(victim)) return false;
    if (!try_force(victim)) {
        fw_barrier_try(victim->host->barrier);
        if (!try_force(victim)) return false;
    }
    return fw_split_take(victim, stack->bottom, thief, theft);
}

/* The loads pair with the stores that share forks. A broken barrier confirms nothing, and looking
 * again would only spin; the owner still answers, and shares all when it blocks. */
fw_peek fw_split_peek(fw_worker_queues *worker, bool asks) {
    fw_split *self = worker->state;
    fw_fork_stack *stack = &worker->forks;
    fw_record *first, *end;
    if (batch_of(stack, &first, &end) && has_claimable(first, end)) return FW_STEALABLE;
    if (asks && fw_split_is_private(worker)) {
        fw_lock_acquire(&self->lock);
        ask(worker);
        fw_lock_release(&self->lock);
    }
    int mode = fw_load(&stack->mode, FW_ACQUIRE);
    fw_barrier *barrier = worker->host->barrier;
    bool has_no_private = mode == FW_SHARING || !barrier;
    bool is_announcing =
        has_no_private ? fw_is_announcing(worker, asks)
                       : mode == FW_ASKED &&
                             (fw_barrier_has_passed(barrier, fw_load(&self->stamp, FW_RELAXED)) ||
                              fw_barrier_is_broken(barrier));
    fw_record *split = fw_load(&stack->head, FW_SEQ_CST);
    for (uint32_t marks; (marks = marks_of(split)) & FW_SHARED; split++)
        if (may_be_claimable(marks)) return FW_STEALABLE;
    if (!is_announcing) return FW_UNCONFIRMED;
    bool can_force = !has_no_private && !fw_barrier_is_broken(barrier);
    return can_force && fw_record_is_used(stack, split) ? FW_STEALABLE : FW_QUIET;
}
