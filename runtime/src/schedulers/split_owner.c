/* The owner's side of a split stack: when it shares forks, and how it takes them back. */
#include "schedulers/announcing.h"
#include "schedulers/split_forks.h"

/* A worker that has met a thief shares up to this many forks as it makes them. That is the first
 * descents of a tree, which other thieves then find without asking, for a few microseconds. */
#ifndef FW_CREDIT
#define FW_CREDIT 256
#endif
enum { CREDIT_FOR_EACH_THREAD = 32 };

/* Forks this far apart do not notice the cost of sharing, so it goes on. */
#define COARSE_FORK (4 * FW_MICROSECOND)

/* Sharing touches each record, so one answer shares no more than this many for each thread. */
enum { SHARED_FOR_EACH_THREAD = 16, FEWEST_SHARED = 128 };

/* How many forks deep the plain copy may go. Each hides the rest of its task from thieves. */
enum { PLAIN_DEPTH = 32 };

bool fw_split_init(fw_worker_queues *worker) {
    fw_split *self = worker->state;
    fw_store(&self->split, worker->forks.bottom, FW_RELAXED);
    self->most_recorded = fw_fork_stack_capacity(&worker->forks);
    self->depth_limit = UINT64_C(1) << 63;
    return true;
}

size_t fw_split_share_of(const fw_worker_queues *worker, size_t private_forks) {
    size_t half = (private_forks + 1) / 2;
    size_t most = SHARED_FOR_EACH_THREAD * (size_t)worker->host->options->threads;
    if (most < FEWEST_SHARED) most = FEWEST_SHARED;
    return half < most ? half : most;
}

static int mode_of(fw_worker_queues *worker) {
    return fw_load(&worker->forks.mode, FW_RELAXED);
}

static unsigned full_credit(const fw_worker_queues *worker) {
    unsigned credit = CREDIT_FOR_EACH_THREAD * (unsigned)worker->host->options->threads;
    return credit < FW_CREDIT ? credit : FW_CREDIT;
}

static void give_credit(fw_split *self, unsigned credit) {
    self->credit = credit;
    self->since_credited = credit > 1 ? fw_stopwatch_start() : (fw_stopwatch){0};
}

/* --- Sharing. No thief marks a private record meanwhile: the mode is FW_SHARING, the lock is held,
 * or there is no heavy barrier. --- */

/* A thief that reserves a batch can leave the head above records that are then forked again; the
 * fence pairs with that thief's stores. True if it ends with that fence. */
static inline bool raise_split(fw_worker_queues *worker, fw_record *first, fw_record *split) {
    fw_fork_stack *stack = &worker->forks;
    fw_store(&((fw_split *)worker->state)->split, split, FW_RELAXED);
    if (!fw_load(&stack->is_wide, FW_RELAXED)) {
        if (split < stack->bottom + 2 * FW_BATCH_SHARE) return false;
        fw_store(&stack->is_wide, true, FW_RELAXED);
    }
    fw_full_fence();
    if (FW_LIKELY(fw_load(&stack->head, FW_RELAXED) <= first)) return true;
    fw_store(&stack->head, first, FW_RELAXED);
    return false;
}

void fw_split_raise(fw_worker_queues *worker, fw_record *first, fw_record *split) {
    raise_split(worker, first, split);
}

/* The release pairs with a thief's claim. */
static inline void mark_shared(fw_record *record, bool is_fork, bool is_young) {
    uint32_t marks = fw_load(&record->marks, FW_RELAXED);
    fw_store(&record->hint, is_young ? FW_YOUNG : 0, FW_RELAXED);
    fw_store(&record->marks, marks | FW_SHARED | (is_fork ? 0 : FW_PASSED), FW_RELEASE);
}

/* The last `young` records are young. */
static void share_up_to(fw_worker_queues *worker, fw_record *limit, ptrdiff_t young) {
    fw_record *first = fw_split_of(worker);
    for (fw_record *record = first; record < limit; record++)
        mark_shared(record, fw_load(&record->task, FW_RELAXED) > FW_RECORD_BUSY,
                    limit - record <= young);
    raise_split(worker, first, limit);
}

/* For a new fork at the split. Returns as raise_split does. */
static inline bool share_newest(fw_worker_queues *worker, fw_record *record) {
    if (record >= worker->forks.bottom + FW_FORKS_TO_MATURE)
        fw_store(&record[-FW_FORKS_TO_MATURE].hint, 0, FW_RELAXED);
    mark_shared(record, true, true);
    return raise_split(worker, record, record + 1);
}

/* --- Changes of mode, which need the lock --- */

void fw_split_zero_guards(fw_split *self) {
    fw_store(&self->guards->record_limit, 0, FW_RELAXED);
    fw_store(&self->guards->depth_limit, 0, FW_RELAXED);
}

static void open_guards(fw_worker_queues *worker) {
    fw_split *self = worker->state;
    fw_fork_stack *stack = &worker->forks;
    fw_record *head = fw_load(&stack->head, FW_RELAXED);
    bool fits = self->most_recorded < (size_t)(stack->end - head);
    self->recorded_end = fits ? head + self->most_recorded : stack->end;
    self->guards = &fw_this_guards;
    bool diverts_all = worker->host->options->count_forks == FW_ON || !worker->host->barrier;
    fw_store(&fw_this_guards.record_limit, diverts_all ? 0 : (uintptr_t)self->recorded_end,
             FW_RELAXED);
    fw_store(&fw_this_guards.depth_limit, self->depth_limit, FW_RELAXED);
    fw_this_guards.entry_depth = self->depth_limit - PLAIN_DEPTH;
}

/* Lowers the limit below the depth of every running plain frame, so that each records from now on,
 * while frames entered later run plain. */
static void expire_plain_frames(fw_split *self) {
    self->depth_limit -= 2 * PLAIN_DEPTH;
}

/* An announcement must follow: then a sleeper's peek sees the new mode, or that wakes it. */
static void go_private(fw_worker_queues *worker) {
    expire_plain_frames(worker->state);
    open_guards(worker);
    fw_store(&worker->forks.mode, FW_PRIVATE, FW_RELAXED);
}

/* Shares all forks below `top` if they are few or if `shares_all`, and otherwise the older ones.
 * True if it shared any. */
static bool share_locked(fw_worker_queues *worker, fw_record *top, bool shares_all) {
    fw_split *self = worker->state;
    fw_split_cancel_pending(self);
    fw_record *split = fw_split_of(worker);
    size_t count = top > split ? (size_t)(top - split) : 0;
    if (count > full_credit(worker) && !shares_all) {
        go_private(worker);
        share_up_to(worker, split + fw_split_share_of(worker, count), 0);
        return true;
    }
    if (mode_of(worker) == FW_PRIVATE) fw_split_zero_guards(self);
    if (count > 0) share_up_to(worker, top, shares_all ? 0 : FW_FORKS_TO_MATURE);
    fw_store(&worker->forks.mode, FW_SHARING, FW_RELEASE); /* pairs with the load in a peek */
    give_credit(self, full_credit(worker));
    return count > 0;
}

static void share(fw_worker_queues *worker, fw_record *top, bool shares_all) {
    fw_split *self = worker->state;
    fw_lock_acquire(&self->lock);
    self->was_robbed |= mode_of(worker) == FW_ASKED;
    bool has_shared = share_locked(worker, top, shares_all);
    fw_lock_release(&self->lock);
    if (has_shared)
        fw_announce(worker);
    else
        fw_announce_next(worker); /* the question stays open */
}

void fw_split_retune(fw_worker_queues *worker, bool expires) {
    fw_split *self = worker->state;
    fw_lock_acquire(&self->lock);
    if (expires) expire_plain_frames(self);
    if (mode_of(worker) == FW_PRIVATE) open_guards(worker);
    fw_lock_release(&self->lock);
}

/* --- Forks --- */

/* A root that follows an unrobbed one shares just its first fork, which is enough to wake a thief.
 */
void fw_split_begin(fw_worker_queues *worker, fw_record *top, bool is_stolen) {
    fw_split *self = worker->state;
    if (top == worker->forks.bottom && fw_load(&worker->forks.is_wide, FW_RELAXED))
        fw_store(&worker->forks.is_wide, false, FW_RELAXED);
    if (is_stolen && mode_of(worker) != FW_SHARING) share(worker, top, false);
    if (mode_of(worker) != FW_SHARING) return;
    give_credit(self, is_stolen || self->was_robbed ? full_credit(worker) : 1);
    if (!is_stolen) self->was_robbed = false;
}

void fw_split_suspend(fw_worker_queues *worker) {
    if (mode_of(worker) != FW_SHARING) share(worker, fw_fork_stack_top(&worker->forks), true);
}

/* Without a heavy barrier nobody could reach a private fork while its owner is blocked. So every
 * recorded fork is shared, and the guards open only for the sake of plain copies. */
static inline bool spends_credit(fw_worker_queues *worker) {
    fw_split *self = worker->state;
    if (!worker->host->barrier && worker->forks.bottom + self->most_recorded == worker->forks.end)
        return true;
    if (self->credit <= 1) return false;
    self->credit--;
    return true;
}

static bool renews_credit(fw_worker_queues *worker) {
    fw_split *self = worker->state;
    if (!self->since_credited.started ||
        fw_elapsed(self->since_credited) < full_credit(worker) * COARSE_FORK)
        return false;
    give_credit(self, full_credit(worker));
    return true;
}

static inline void share_and_announce(fw_worker_queues *worker, fw_record *record) {
    if (!share_newest(worker, record)) fw_light_barrier_for(worker->host->barrier);
    fw_announce_after_barrier(worker);
}

__attribute__((noinline)) static void fork_without_credit(fw_worker_queues *worker,
                                                          fw_record *record, int mode) {
    fw_split *self = worker->state;
    bool has_barrier = worker->host->barrier != NULL;
    if (mode == FW_ASKED) share(worker, record + 1, !has_barrier);
    if (mode == FW_ASKED || (mode == FW_PRIVATE && has_barrier)) return;
    if (mode == FW_PRIVATE || renews_credit(worker)) {
        if (fw_split_of(worker) < record) share_up_to(worker, record, 0);
        share_and_announce(worker, record);
        return;
    }
    fw_lock_acquire(&self->lock);
    go_private(worker);
    share_newest(worker, record);
    fw_lock_release(&self->lock);
    fw_announce(worker);
}

void fw_split_fork(fw_worker_queues *worker, fw_record *record) {
    int mode = mode_of(worker);
    if (mode == FW_SHARING && spends_credit(worker))
        share_and_announce(worker, record);
    else
        fork_without_credit(worker, record, mode);
}

/* --- Joins --- */

/* The records from `top` up are joined, and no thief has one. Looking at the head costs a miss
 * after each steal, and only a batch moves it past an untaken record, which fw_split_raise allows
 * for. */
static void lower_split(fw_worker_queues *worker, fw_record *top, bool may_be_passed) {
    fw_fork_stack *stack = &worker->forks;
    fw_record *split = fw_split_of(worker);
    if (split <= top) return;
    for (fw_record *record = top; record < split; record++) fw_store(&record->marks, 0, FW_RELAXED);
    fw_store(&((fw_split *)worker->state)->split, top, FW_RELAXED);
    if (may_be_passed && fw_load(&stack->head, FW_RELAXED) > top)
        fw_store(&stack->head, top, FW_RELAXED);
}

/* A thief may raise the split until its question is answered, so the answer comes first. */
static void answer_if_asked(fw_worker_queues *worker, fw_record *record, fw_record *top) {
    if (mode_of(worker) == FW_ASKED || (fw_load(&record->marks, FW_RELAXED) & FW_PENDING))
        share(worker, top, false);
}

void fw_split_retract(fw_worker_queues *worker, fw_record *top) {
    answer_if_asked(worker, top, top);
    lower_split(worker, top, true);
    fw_fetch_and(&top->marks, FW_PENDING, FW_RELAXED);
}

/* A joined record that stays below the split keeps a mark, so that freeing it lowers the split. The
 * acquires pair with a thief's release of FW_DONE, or of a claim that it undoes. */
__attribute__((noinline)) static uint32_t join_any(fw_worker_queues *worker, fw_record *record,
                                                   fw_record *top) {
    fw_split *self = worker->state;
    uint32_t marks, left;
    do {
        answer_if_asked(worker, record, top);
        marks = fw_load(&record->marks, FW_ACQUIRE);
        if (fw_is_with_thief(marks)) return marks;
        left = record < top && (marks & FW_SHARED) ? FW_SHARED | FW_PASSED : 0;
    } while (!(marks & FW_STOLEN) &&
             ((marks & FW_PENDING) ||
              !fw_compare_exchange(&record->marks, &marks, left, FW_ACQUIRE, FW_RELAXED)));
    if (marks & FW_STOLEN) fw_store(&record->marks, left, FW_RELAXED);
    self->was_robbed |= marks & FW_STOLEN;
    if (!(marks & FW_SHARED)) return marks;
    if (record == top)
        lower_split(worker, top, marks & (FW_STOLEN | FW_PASSED));
    else if (record == fw_load(&worker->forks.head, FW_RELAXED))
        fw_store(&worker->forks.head, record + 1, FW_RELAXED);
    return marks;
}

/* Most shared forks are taken back untouched, from the top. The acquire is as in join_any. */
uint32_t fw_split_join(fw_worker_queues *worker, fw_record *record, fw_record *top) {
    uint32_t marks = FW_SHARED;
    if (record != top || mode_of(worker) == FW_ASKED || fw_split_of(worker) != record + 1 ||
        fw_load(&record->marks, FW_RELAXED) != marks ||
        !fw_compare_exchange(&record->marks, &marks, 0, FW_ACQUIRE, FW_RELAXED))
        return join_any(worker, record, top);
    fw_store(&((fw_split *)worker->state)->split, top, FW_RELAXED);
    return FW_SHARED;
}

/* The join's own forks may be many, and it will not fork again to answer for them. */
bool fw_split_take_own(fw_worker_queues *worker, const fw_thief *self, fw_theft *theft) {
    fw_record *frame = (fw_record *)self->frame;
    for (;;) {
        fw_record *head = fw_load(&worker->forks.head, FW_RELAXED), *split = fw_split_of(worker);
        size_t hidden = split < self->top ? (size_t)(self->top - split) : 0;
        if (hidden > 0 && 2 * (split - head) < (ptrdiff_t)fw_split_share_of(worker, hidden))
            share(worker, self->top, false);
        if (fw_split_take(worker, frame, self, theft)) return true;
        if (fw_split_of(worker) >= self->top) return false;
        share(worker, self->top, false);
    }
}
