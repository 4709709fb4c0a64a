/* `chase-lev`, the textbook work stealer (Chase and Lev, 2005). Every fork goes on a deque. The
 * owner pushes and pops at the bottom, with a fence in each pop, and thieves swap the top. */
#include "base/callback.h"
#include "base/memory.h"
#include "base/spin.h"
#include "schedulers/announcing.h"
#include "schedulers/submission_deques.h"

enum { QUEUED = FW_SCHEDULER_MARK }; /* sends the join here */

/* Atomic because a thief that is about to lose its race may read a slot that is being reused. */
typedef struct slot {
    FW_ATOMIC(fw_record *) record;
    FW_ATOMIC(uintptr_t) task;
} slot;

typedef struct deque {
    slot *slots; /* constant, and no fewer than the records */
    size_t mask;
    FW_ALIGNED(FW_CACHE_LINE) FW_ATOMIC(int64_t) top;
    FW_ALIGNED(FW_CACHE_LINE) FW_ATOMIC(int64_t) bottom;
} deque;

static bool init(fw_worker_queues *worker) {
    deque *self = worker->state;
    while (self->mask < fw_fork_stack_capacity(&worker->forks) - 1) self->mask = 2 * self->mask + 1;
    return (self->slots = fw_reserve_pages((self->mask + 1) * sizeof(slot))) != NULL;
}

static void destroy(fw_worker_queues *worker) {
    deque *self = worker->state;
    fw_release_pages(self->slots, (self->mask + 1) * sizeof(slot));
}

static slot *slot_at(deque *self, int64_t index) {
    return &self->slots[(size_t)index & self->mask];
}

/* --- The owner --- */

/* The release pairs with a thief's load of the bottom. */
static void push(fw_worker_queues *worker, fw_record *record) {
    deque *self = worker->state;
    int64_t bottom = fw_load(&self->bottom, FW_RELAXED);
    fw_store(&record->marks, QUEUED, FW_RELAXED);
    fw_store(&slot_at(self, bottom)->record, record, FW_RELAXED);
    fw_store(&slot_at(self, bottom)->task, fw_load(&record->task, FW_RELAXED), FW_RELAXED);
    fw_store(&self->bottom, bottom + 1, FW_RELEASE);
    fw_announce_if_asked(worker);
}

/* The owner lowers the bottom and then reads the top, and a thief reads them the other way round.
 * All four are sequentially consistent, so they can both want only the last fork. */
static slot *pop(deque *self) {
    int64_t newest = fw_load(&self->bottom, FW_RELAXED) - 1;
    fw_store(&self->bottom, newest, FW_SEQ_CST);
    int64_t top = fw_load(&self->top, FW_SEQ_CST);
    if (top < newest) return slot_at(self, newest);
    bool has_won =
        top == newest && fw_compare_exchange(&self->top, &top, top + 1, FW_SEQ_CST, FW_RELAXED);
    fw_store(&self->bottom, newest + 1, FW_RELEASE);
    return has_won ? slot_at(self, newest) : NULL;
}

/* Forks come off in one order only, so an older one's join first runs those above it. If the deque
 * is empty a thief has won the record, and is about to mark it. The acquire pairs with FW_DONE's
 * release. */
static uint32_t join(fw_worker_queues *worker, fw_record *record, fw_record *top) {
    uint32_t marks;
    for (unsigned round = 0; (marks = fw_load(&record->marks, FW_ACQUIRE)) == QUEUED;) {
        slot *popped = pop(worker->state);
        if (!popped) {
            fw_await_holder(round++);
            continue;
        }
        fw_record *newest = fw_load(&popped->record, FW_RELAXED);
        if (newest == record) break;
        FW_CALLBACK(fw_thunk_at(fw_load(&popped->task, FW_RELAXED))(newest, top));
        fw_store(&newest->marks, FW_DONE, FW_RELAXED);
    }
    if (fw_is_with_thief(marks)) return marks;
    fw_store(&record->marks, 0, FW_RELAXED);
    if ((marks & FW_STOLEN) && record == top) fw_store(&worker->forks.head, top, FW_RELAXED);
    return marks;
}

static bool take_own(fw_worker_queues *worker, const fw_thief *thief, fw_theft *theft) {
    slot *popped = pop(worker->state);
    if (!popped) return false;
    *theft = (fw_theft){.record = fw_load(&popped->record, FW_RELAXED),
                        .thunk = fw_thunk_at(fw_load(&popped->task, FW_RELAXED))};
    fw_store(&theft->record->marks, fw_marks_of(thief), FW_RELAXED);
    return true;
}

/* --- Thieves --- */

/* If the swap succeeds the fork was in the deque all along, so what was read of it is true. */
static bool steal(fw_worker_queues *victim, const fw_thief *thief, fw_theft *theft) {
    deque *self = victim->state;
    int64_t top = fw_load(&self->top, FW_SEQ_CST);
    if (top >= fw_load(&self->bottom, FW_SEQ_CST)) return false;
    fw_record *record = fw_load(&slot_at(self, top)->record, FW_RELAXED);
    *theft = (fw_theft){&victim->forks, record,
                        fw_thunk_at(fw_load(&slot_at(self, top)->task, FW_RELAXED)),
                        fw_lineage_at(&victim->forks, record), 0};
    if (!fw_may_take(thief, theft->parent) ||
        !fw_compare_exchange(&self->top, &top, top + 1, FW_SEQ_CST, FW_RELAXED))
        return false;
    fw_store(&record->marks, fw_marks_of(thief), FW_RELAXED);
    fw_store(&victim->forks.head, record + 1, FW_RELAXED);
    return true;
}

static fw_peek peek(fw_worker_queues *worker, bool asks) {
    deque *self = worker->state;
    bool is_announcing = fw_is_announcing(worker, asks);
    if (fw_load(&self->top, FW_SEQ_CST) < fw_load(&self->bottom, FW_SEQ_CST)) return FW_STEALABLE;
    return is_announcing ? FW_QUIET : FW_UNCONFIRMED;
}

const fw_scheduler_table fw_chase_lev_scheduler = {
    "chase-lev",
    "textbook work stealing, with a fence in each join",
    {.worker_size = sizeof(deque),
     .init = init,
     .destroy = destroy,
     .fork = push,
     .join = join,
     .take_own = take_own,
     .steal = steal,
     .peek = peek},
    FW_NEWEST_FIRST};
