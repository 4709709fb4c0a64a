/* The state of a future, and the protocol by which its runner, its cancellers and its listeners
 * agree.
 *
 *     HELD --> QUEUED --> STARTED     a periodic timer returns from STARTED to HELD
 *       '--------'------> DECIDED     cancelled, discarded, or settled without running anything
 *
 * Whoever moves a future to STARTED or DECIDED has claimed it, and alone writes its outcome and
 * settles it. A canceller that claims one must then take it out of a queue, a heap or a listener
 * list that it does not own. So it also pins the future: a holder that finds the claim gone waits
 * for the unpin before it lets go of anything that the canceller may be using, the pool included.
 *
 * Settling is one atomic operation. A bit in the same word locks the list of listeners for the few
 * stores that change it. It holds off every other change of the word, so unlocking is a plain
 * store, a held future keeps its inputs meanwhile, and a queued one its pool. */
#ifndef FW_SERVICES_COMPLETION_H
#define FW_SERVICES_COMPLETION_H

#include "base/system.h"

typedef enum fw_stage { FW_HELD, FW_QUEUED, FW_STARTED, FW_DECIDED } fw_stage;

enum {
    FW_STAGE_BITS = 3,
    FW_IS_CANCELLED = 1 << 2, /* overrides the outcome that the runner writes */
    FW_IS_PINNED = 1 << 3,
    FW_IS_LOCKED = 1 << 4,
    FW_IS_SETTLED = 1 << 5,
    FW_IS_OBSERVED = 1 << 6, /* its failure need not be reported */
    FW_IS_AWAITED = 1 << 7,  /* a task has slept waiting for it, so it is preferred once queued */
    FW_IS_AWAITED_TIMED = 1 << 8, /* the same, in a wait that will not run it */
    FW_OUTCOME_SHIFT = 9,         /* seven bits, once it has settled */
    FW_OUTCOME_BITS = 0x7f,
    FW_GENERATION_SHIFT = 16 /* the rest is constant: the generation of the process that made it */
};

typedef struct fw_listener {
    struct fw_listener *next;
    union {
        struct fw_listener **referrer; /* what points to it in the list; NULL outside one */
        bool is_last; /* when notified: it must release a reference to the future */
    };
    void (*notify)(struct fw_listener *listener);
    void *owner; /* the future that listens, if one does */
} fw_listener;

typedef struct fw_completion {
    FW_ATOMIC(uint32_t) state;
    FW_ATOMIC(uint32_t) references;
    fw_listener *listeners; /* under FW_IS_LOCKED, and then the settler's; newest first */
} fw_completion;

/* The acquire pairs with the release in fw_completion_settle, which makes the outcome visible. */
static inline uint32_t fw_completion_state(fw_completion *completion) {
    return fw_load(&completion->state, FW_ACQUIRE);
}

static inline void fw_completion_retain(fw_completion *completion) {
    fw_fetch_add(&completion->references, 1, FW_RELAXED);
}

/* Whether the caller's reference is the only one. The acquire pairs with the releases below. */
static inline bool fw_completion_is_unshared(fw_completion *completion) {
    return fw_load(&completion->references, FW_ACQUIRE) == 1;
}

/* True for the last reference. Each release publishes its thread's use of the future to the last
 * one, which acquires them. */
static inline bool fw_completion_release(fw_completion *completion) {
    return fw_completion_is_unshared(completion) ||
           fw_fetch_sub(&completion->references, 1, FW_ACQ_REL) == 1;
}

/* False, with the reference kept, if it is the last. The acquire is as above. */
bool fw_completion_release_unless_last(fw_completion *completion);

/* Returns the state, once it has none of `flags`. The pin and the lock are each held briefly. */
uint32_t fw_completion_await_slowly(fw_completion *completion, uint32_t flags);

static inline uint32_t fw_completion_await_clear(fw_completion *completion, uint32_t flags) {
    uint32_t state = fw_completion_state(completion);
    return FW_LIKELY(!(state & flags)) ? state : fw_completion_await_slowly(completion, flags);
}

/* Sets FW_IS_OBSERVED, or flags that say it is awaited. */
void fw_completion_mark(fw_completion *completion, uint32_t flags);

/* False if the future has settled. The acquires pair with the releases in fw_completion_unlock, for
 * the list, and in fw_completion_settle, for the outcome. */
static inline bool fw_completion_lock(fw_completion *completion) {
    for (;;) {
        uint32_t state = fw_completion_await_clear(completion, FW_IS_LOCKED);
        if (state & FW_IS_SETTLED) return false;
        if (fw_compare_exchange(&completion->state, &state, state | FW_IS_LOCKED, FW_ACQUIRE,
                                FW_RELAXED))
            return true;
    }
}

/* Locks it, settled or not, when no canceller has it pinned. Returns its stage. */
fw_stage fw_completion_lock_unpinned(fw_completion *completion);

/* Each pairs with the acquire of whoever next locks, changes the stage or settles. */
static inline void fw_completion_unlock(fw_completion *completion) {
    fw_store(&completion->state, fw_load(&completion->state, FW_RELAXED) - FW_IS_LOCKED,
             FW_RELEASE);
}

static inline void fw_completion_unlock_at(fw_completion *completion, fw_stage stage) {
    uint32_t state = fw_load(&completion->state, FW_RELAXED);
    fw_store(&completion->state, (state & ~(uint32_t)(FW_IS_LOCKED | FW_STAGE_BITS)) | stage,
             FW_RELEASE);
}

/* False if the stage is not `from`, or the future was cancelled. */
bool fw_completion_advance(fw_completion *completion, fw_stage from, fw_stage to);

/* Returns the stage that it found. From HELD or QUEUED the caller has the claim and the pin. From
 * STARTED the runner will settle it as cancelled. DECIDED means that nothing changed. */
fw_stage fw_completion_cancel(fw_completion *completion, bool even_if_running);
void fw_completion_unpin(fw_completion *completion);

static inline void fw_completion_await_unpin(fw_completion *completion) {
    fw_completion_await_clear(completion, FW_IS_PINNED);
}

/* Publishes the outcome, and returns the listeners that the caller must notify. The release pairs
 * with the acquire in fw_completion_state, and the acquire with the unlock. */
static inline fw_listener *fw_completion_settle(fw_completion *completion, uint8_t outcome) {
    uint32_t state, settled = FW_IS_SETTLED | (uint32_t)outcome << FW_OUTCOME_SHIFT;
    do state = fw_completion_await_clear(completion, FW_IS_LOCKED);
    while (
        !fw_compare_exchange(&completion->state, &state, state | settled, FW_ACQ_REL, FW_RELAXED));
    return completion->listeners;
}

/* False, and no notification will come, if the future has settled. */
static inline bool fw_completion_listen(fw_completion *completion, fw_listener *listener) {
    if (!fw_completion_lock(completion)) return false;
    listener->next = completion->listeners;
    listener->referrer = &completion->listeners;
    if (listener->next) listener->next->referrer = &listener->next;
    completion->listeners = listener;
    fw_completion_unlock(completion);
    return true;
}

/* True if it took the listener out. False if that was in no list, or will be notified. */
bool fw_completion_unlisten(fw_completion *completion, fw_listener *listener);

#endif
