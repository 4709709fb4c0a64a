#include "queues/fork_stack.h"

#include "base/memory.h"

FW_THREAD_LOCAL fw_guards fw_this_guards;

/* Marking touches each record, so one answer shares no more than this. */
enum { MOST_SHARED_AT_ONCE = 128 };

/* How many forks deep the plain copy may go. Each hides the rest of its task from thieves. */
enum { PLAIN_DEPTH = 32 };

/* Past the end lie the stand-in for every fork that found no room, and the top above it. */
enum { OVERFLOW_RECORDS = 2 };

/* A record's place in the central list, at the record's index. */
typedef struct fw_listing {
    fw_link link;
    fw_fork_stack *stack;
} fw_listing;

bool fw_fork_stack_init(fw_fork_stack *stack, size_t capacity, fw_barrier *barrier,
                        fw_fork_list *list) {
    stack->bottom =
        (fw_record *)fw_reserve_pages((capacity + OVERFLOW_RECORDS) * sizeof(fw_record));
    if (!stack->bottom) return false;
    stack->end = stack->bottom + capacity;
    fw_store(&stack->end->marks, FW_DONE, FW_RELAXED);
    stack->lock = list ? &list->lock : &stack->own_lock;
    stack->barrier = list ? NULL : barrier;
    stack->list = list;
    stack->diverts_all = !stack->barrier;
    fw_store(&stack->is_asked, true, FW_RELAXED);
    fw_store(&stack->head, stack->bottom, FW_RELAXED);
    fw_store(&stack->split, stack->bottom, FW_RELAXED);
    stack->marked = stack->bottom;
    stack->exposed = capacity;
    stack->depth_limit = UINT64_C(1) << 63;
    if (list) stack->listings = (fw_listing *)fw_reserve_pages(capacity * sizeof(fw_listing));
    return !list || stack->listings;
}

void fw_fork_stack_destroy(fw_fork_stack *stack) {
    size_t capacity = (size_t)(stack->end - stack->bottom);
    fw_release_pages(stack->bottom, (capacity + OVERFLOW_RECORDS) * sizeof(fw_record));
    fw_release_pages(stack->listings, capacity * sizeof(fw_listing));
}

static bool is_used(fw_fork_stack *stack, fw_record *record) {
    return record < stack->end && fw_load(&record->task, FW_RELAXED) != FW_RECORD_FREE;
}

/* From the head up, records are used until the top and free after it, so a search can gallop. For
 * anyone but the owner the result is an estimate. */
fw_record *fw_fork_stack_top(fw_fork_stack *stack) {
    fw_record *top = fw_load(&stack->head, FW_RELAXED);
    ptrdiff_t step = 1;
    for (; step <= stack->end - top && is_used(stack, top + step - 1); step *= 2) top += step;
    for (step /= 2; step > 0; step /= 2)
        if (step <= stack->end - top && is_used(stack, top + step - 1)) top += step;
    return top;
}

/* --- Steps that need the lock --- */

static void mark_up_to(fw_fork_stack *stack, fw_record *limit) {
    for (; stack->marked < limit; stack->marked++)
        fw_fetch_or(&stack->marked->marks, FW_SHARED, FW_RELAXED);
}

/* Marks the older half of the unmarked forks. Holes at the start are marked and not counted. */
static void mark_half(fw_fork_stack *stack, fw_record *top) {
    fw_record *first = stack->marked;
    while (first < top && fw_load(&first->task, FW_RELAXED) <= FW_RECORD_BUSY) first++;
    ptrdiff_t half = first < top ? (top - first + 1) / 2 : 0;
    mark_up_to(stack, first + (half < MOST_SHARED_AT_ONCE ? half : MOST_SHARED_AT_ONCE));
}

/* The release pairs with the acquire in fw_fork_stack_peek, whose look must come after it. */
static void confirm(fw_fork_stack *stack) {
    fw_store(&stack->split, stack->marked, FW_RELAXED);
    fw_store(&stack->stamp, 0, FW_RELEASE);
}

static void confirm_if_passed(fw_fork_stack *stack) {
    uint64_t stamp = fw_load(&stack->stamp, FW_RELAXED);
    if (stamp && fw_barrier_has_passed(stack->barrier, stamp)) confirm(stack);
}

/* The owner takes back everything from `limit` up. Being here, it confirms the rest. */
static void unmark_from(fw_fork_stack *stack, fw_record *limit) {
    while (stack->marked > limit) {
        fw_record *record = --stack->marked;
        uint32_t marks = fw_load(&record->marks, FW_RELAXED);
        fw_store(&record->marks, marks & ~(uint32_t)FW_SHARED, FW_RELAXED);
    }
    if (fw_load(&stack->head, FW_RELAXED) > limit) fw_store(&stack->head, limit, FW_RELAXED);
    confirm(stack);
}

static void zero_guards(fw_fork_stack *stack) {
    fw_store(&stack->guards->record_limit, 0, FW_RELAXED);
    fw_store(&stack->guards->depth_limit, 0, FW_RELAXED);
    fw_store(&stack->is_asked, true, FW_RELEASE);
}

/* fw_fork_stack_peek takes no lock. The release in zero_guards pairs with its acquire, so that it
 * never sees this question together with the last one's confirmation. */
static void ask(fw_fork_stack *stack) {
    if (fw_fork_stack_is_asked(stack)) return;
    if (stack->barrier) fw_store(&stack->stamp, UINT64_MAX, FW_RELAXED);
    zero_guards(stack);
    if (stack->barrier) fw_store(&stack->stamp, fw_barrier_stamp(stack->barrier), FW_RELAXED);
}

static void open_guards(fw_fork_stack *stack) {
    fw_record *head = fw_load(&stack->head, FW_RELAXED);
    stack->exposed_end =
        stack->exposed < (size_t)(stack->end - head) ? head + stack->exposed : stack->end;
    stack->guards = &fw_this_guards;
    fw_store(&fw_this_guards.record_limit, stack->diverts_all ? 0 : (uintptr_t)stack->exposed_end,
             FW_RELAXED);
    fw_store(&fw_this_guards.depth_limit, stack->depth_limit, FW_RELAXED);
    fw_this_guards.entry_depth = stack->depth_limit - PLAIN_DEPTH;
}

/* Lowers the limit below the depth of every running plain frame, so that each records from now on,
 * while frames entered later run plain. */
static void expire_plain_frames(fw_fork_stack *stack) {
    stack->depth_limit -= 2 * PLAIN_DEPTH;
}

/* Shares forks with whoever asked. With none to share, the question stays open. */
static fw_wake_hint answer(fw_fork_stack *stack, fw_record *top) {
    if (fw_load(&stack->head, FW_RELAXED) == top) return FW_WAKE_NOBODY;
    mark_half(stack, top);
    confirm(stack);
    fw_store(&stack->is_asked, false, FW_RELAXED);
    expire_plain_frames(stack);
    open_guards(stack);
    fw_wake_hint hint = stack->is_watched ? FW_WAKE_JOINS_TOO : FW_WAKE_SLEEPER;
    stack->is_watched = false;
    return hint;
}

static void list_fork(fw_fork_stack *stack, fw_record *record) {
    fw_listing *listing = &stack->listings[record - stack->bottom];
    listing->stack = stack;
    fw_store(&record->marks, FW_SHARED | FW_LISTED, FW_RELAXED);
    fw_list_append(&stack->list->forks, &listing->link);
    fw_store(&stack->list->is_empty, false, FW_RELAXED);
}

static void unlist_fork(fw_fork_stack *stack, fw_record *record) {
    fw_list_remove(&stack->list->forks, &stack->listings[record - stack->bottom].link);
    fw_store(&stack->list->is_empty, !stack->list->forks.first, FW_RELAXED);
}

/* The oldest fork below the split, passing holes for good. The acquire pairs with the release in
 * fw_publish, which makes the arguments visible. */
static fw_record *oldest_shared(fw_fork_stack *stack, fw_thunk **thunk) {
    fw_record *split = fw_load(&stack->split, FW_RELAXED);
    for (fw_record *record = fw_load(&stack->head, FW_RELAXED); record < split; record++) {
        uintptr_t task = fw_load(&record->task, FW_ACQUIRE);
        if (task == FW_RECORD_FREE) break;
        *thunk = fw_thunk_at(task);
        if (task > FW_RECORD_BUSY) return record;
        fw_store(&stack->head, record + 1, FW_RELAXED);
    }
    return NULL;
}

static void claim(fw_fork_stack *stack, fw_record *record, const fw_fork_stack *thief) {
    uint32_t stolen = FW_STOLEN | thief->number << FW_THIEF_SHIFT;
    if (fw_fetch_or(&record->marks, stolen, FW_RELAXED) & FW_LISTED) unlist_fork(stack, record);
    fw_store(&stack->head, record + 1, FW_RELAXED);
}

/* --- The owner --- */

fw_wake_hint fw_fork_stack_offer(fw_fork_stack *stack, fw_record *forked) {
    fw_wake_hint hint = FW_WAKE_NOBODY;
    fw_lock_acquire(stack->lock);
    if (stack->barrier) {
        unmark_from(stack, forked + 1);
    } else {
        mark_up_to(stack, forked + 1);
        confirm(stack);
        if (stack->list) list_fork(stack, forked);
    }
    if (fw_fork_stack_is_asked(stack)) hint = answer(stack, forked + 1);
    fw_lock_release(stack->lock);
    return hint;
}

/* The acquire pairs with the thief's release of FW_DONE, which makes the result visible. */
uint32_t fw_fork_stack_reclaim(fw_fork_stack *stack, fw_record *record, fw_record *top,
                               fw_wake_hint *hint) {
    *hint = FW_WAKE_NOBODY;
    fw_lock_acquire(stack->lock);
    uint32_t marks = fw_load(&record->marks, FW_ACQUIRE);
    if ((marks & (FW_STOLEN | FW_DONE)) != FW_STOLEN) {
        if ((marks & (FW_LISTED | FW_STOLEN)) == FW_LISTED) unlist_fork(stack, record);
        fw_store(&record->marks, marks & FW_SHARED, FW_RELAXED);
        unmark_from(stack, top);
        fw_record *head = fw_load(&stack->head, FW_RELAXED);
        if (fw_fork_stack_is_asked(stack)) {
            *hint = answer(stack, top);
        } else {
            /* Thieves have enough. Taking half back keeps the next joins away from the lock. */
            if (stack->barrier && record == top) unmark_from(stack, head + (top - head + 1) / 2);
            open_guards(stack);
        }
    }
    fw_lock_release(stack->lock);
    return marks;
}

fw_record *fw_fork_stack_take_own(fw_fork_stack *stack, fw_record *top, fw_thunk **thunk) {
    if (fw_load(&stack->head, FW_RELAXED) >= top) return NULL;
    fw_lock_acquire(stack->lock);
    unmark_from(stack, top);
    fw_record *record = oldest_shared(stack, thunk);
    if (!record) {
        mark_half(stack, top);
        confirm(stack);
        record = oldest_shared(stack, thunk);
    }
    if (record) claim(stack, record, stack);
    fw_lock_release(stack->lock);
    return record;
}

bool fw_fork_stack_suspend(fw_fork_stack *stack) {
    if (!fw_load(&stack->lineage, FW_RELAXED)) return false;
    fw_lock_acquire(stack->lock);
    fw_record *top = fw_fork_stack_top(stack);
    mark_up_to(stack, top);
    unmark_from(stack, top);
    if (!fw_fork_stack_is_asked(stack)) zero_guards(stack);
    fw_thunk *thunk;
    bool has_fork = oldest_shared(stack, &thunk) != NULL;
    fw_lock_release(stack->lock);
    return has_fork;
}

void fw_fork_stack_retune(fw_fork_stack *stack, bool expire_plain) {
    fw_lock_acquire(stack->lock);
    if (expire_plain) expire_plain_frames(stack);
    if (!fw_fork_stack_is_asked(stack)) open_guards(stack);
    fw_lock_release(stack->lock);
}

/* The release pairs with the acquire in lineage_at. */
static void enter(fw_fork_stack *stack, fw_lineage *lineage, const fw_lineage *parent) {
    lineage->parent = parent;
    lineage->generation = parent ? parent->generation + 1 : 0;
    lineage->below = fw_load(&stack->lineage, FW_RELAXED);
    fw_store(&stack->lineage, lineage, FW_RELEASE);
}

void fw_fork_stack_enter_root(fw_fork_stack *stack, fw_lineage *root, fw_record *base,
                              fw_run_state run) {
    root->base = base;
    root->run = run;
    root->victim = NULL;
    root->stolen = NULL;
    root->thunk = NULL;
    enter(stack, root, fw_load(&stack->lineage, FW_RELAXED));
}

void fw_fork_stack_leave(fw_fork_stack *stack, fw_lineage *lineage) {
    fw_lock_acquire(stack->lock);
    fw_store(&stack->lineage, lineage->below, FW_RELAXED);
    if (!lineage->below) {
        unmark_from(stack, stack->bottom);
        if (!fw_fork_stack_is_asked(stack)) zero_guards(stack);
    }
    fw_lock_release(stack->lock);
}

/* --- Thieves --- */

static const fw_lineage *lineage_at(fw_fork_stack *stack, const fw_record *record) {
    const fw_lineage *lineage = fw_load(&stack->lineage, FW_ACQUIRE);
    while (lineage && lineage->base > record) lineage = lineage->below;
    return lineage;
}

static bool may_take(const fw_thief *thief, const fw_lineage *lineage) {
    if (!thief->frame) return true;
    size_t own_generation = fw_load(&thief->stack->lineage, FW_RELAXED)->generation;
    for (; lineage && lineage->generation > own_generation; lineage = lineage->parent)
        if (lineage->victim == thief->stack && lineage->stolen >= thief->frame) return true;
    return false;
}

static bool take_locked(fw_fork_stack *victim, const fw_thief *thief, fw_lineage *theft) {
    fw_record *record = oldest_shared(victim, &theft->thunk);
    if (!record) return false;
    const fw_lineage *parent = lineage_at(victim, record);
    if (!may_take(thief, parent)) return false;
    claim(victim, record, thief->stack);
    theft->base = thief->top;
    theft->run = parent->run;
    theft->victim = victim;
    theft->stolen = record;
    enter(thief->stack, theft, parent); /* before the victim can look for its thief */
    return true;
}

/* Asks for work; and if the owner has not answered, marks some without it. True if only a heavy
 * barrier is missing. */
static bool request_locked(fw_fork_stack *victim, const fw_thief *thief) {
    fw_record *head = fw_load(&victim->head, FW_RELAXED);
    if (!may_take(thief, lineage_at(victim, head))) return false;
    bool was_asked = fw_fork_stack_is_asked(victim);
    ask(victim);
    if (!was_asked || !thief->insists || !victim->barrier || !is_used(victim, head)) return false;
    if (victim->marked == head) {
        mark_half(victim, fw_fork_stack_top(victim));
        fw_store(&victim->stamp, fw_barrier_stamp(victim->barrier), FW_RELAXED);
    }
    return true;
}

static bool visit(fw_fork_stack *victim, const fw_thief *thief, fw_lineage *theft,
                  bool *needs_barrier) {
    if (!fw_lock_try(victim->lock)) return false;
    confirm_if_passed(victim);
    bool taken = take_locked(victim, thief, theft);
    *needs_barrier = !taken && request_locked(victim, thief);
    fw_lock_release(victim->lock);
    return taken;
}

bool fw_fork_stack_steal(fw_fork_stack *victim, const fw_thief *thief, fw_lineage *theft) {
    fw_record *head = fw_load(&victim->head, FW_RELAXED);
    if (head >= fw_load(&victim->split, FW_RELAXED) && fw_fork_stack_is_asked(victim) &&
        !(thief->insists && is_used(victim, head)))
        return false;
    /* Three lines that the owner holds; fetched together, they cost one wait. */
    if (head < fw_load(&victim->split, FW_RELAXED)) {
        fw_prefetch_for_write(head);
        __builtin_prefetch(fw_load(&victim->lineage, FW_RELAXED));
    }
    bool needs_barrier = false;
    if (visit(victim, thief, theft, &needs_barrier)) return true;
    if (!needs_barrier) return false;
    fw_barrier_try(victim->barrier);
    return visit(victim, thief, theft, &needs_barrier);
}

bool fw_fork_list_steal(fw_fork_list *list, const fw_thief *thief, fw_lineage *theft) {
    if (fw_load(&list->is_empty, FW_RELAXED)) return false;
    fw_lock_acquire(&list->lock);
    fw_link *oldest = list->forks.first;
    bool taken =
        oldest && take_locked(FW_CONTAINER_OF(oldest, fw_listing, link)->stack, thief, theft);
    fw_lock_release(&list->lock);
    return taken;
}

/* A broken barrier confirms nothing; looking again would only spin. The owner still answers. */
fw_peek fw_fork_stack_peek(fw_fork_stack *stack) {
    if (!fw_load(&stack->is_asked, FW_ACQUIRE)) return FW_UNCONFIRMED;
    uint64_t stamp = fw_load(&stack->stamp, FW_ACQUIRE);
    if (stamp && !fw_barrier_has_passed(stack->barrier, stamp))
        return fw_barrier_is_broken(stack->barrier) ? FW_QUIET : FW_UNCONFIRMED;
    fw_record *head = fw_load(&stack->head, FW_RELAXED);
    bool is_in_reach = stack->barrier || head < fw_load(&stack->split, FW_RELAXED);
    return is_in_reach && is_used(stack, head) ? FW_STEALABLE : FW_QUIET;
}

fw_peek fw_fork_stack_watch(fw_fork_stack *stack, const fw_thief *watcher) {
    fw_peek peek = FW_QUIET;
    fw_lock_acquire(stack->lock);
    if (may_take(watcher, fw_load(&stack->lineage, FW_ACQUIRE))) {
        if (watcher->frame) stack->is_watched = true;
        ask(stack);
        confirm_if_passed(stack);
        fw_thunk *thunk;
        peek = oldest_shared(stack, &thunk) ? FW_STEALABLE : fw_fork_stack_peek(stack);
    }
    fw_lock_release(stack->lock);
    return peek;
}
