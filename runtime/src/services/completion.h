/* The state of a future, and the protocol by which its runner, its cancellers and its listeners
 * agree. It also compiles as C++, for the model checker.
 *
 *     HELD --> QUEUED --> STARTED     a periodic timer returns from STARTED to HELD
 *       '--------'------> DECIDED     cancelled, discarded, or settled without running anything
 *
 * Whoever moves a future to STARTED or DECIDED has claimed it, and alone writes its outcome and
 * settles it. A canceller that claims one must then take it out of a queue, a heap or a listener
 * list that it does not own. So it also pins the future: a holder that finds the claim gone waits
 * for the unpin before it lets go of anything that the canceller may be using, the pool included.
 *
 * Settling is one atomic operation, and takes the lock only if someone has listened. */
#ifndef FW_SERVICES_COMPLETION_H
#define FW_SERVICES_COMPLETION_H

#include "base/lock.h"

typedef enum fw_stage { FW_HELD, FW_QUEUED, FW_STARTED, FW_DECIDED } fw_stage;

enum {
    FW_STAGE_BITS = 3,
    FW_IS_CANCELLED = 1 << 2, /* overrides the outcome that the runner writes */
    FW_IS_PINNED = 1 << 3,
    FW_IS_LISTENED_TO = 1 << 4,
    FW_IS_SETTLED = 1 << 5,
    FW_IS_OBSERVED = 1 << 6 /* its failure need not be reported */
};

typedef struct fw_listener {
    struct fw_listener *next;
    struct fw_listener **referrer; /* what points to it in the list; NULL outside one */
    void (*notify)(struct fw_listener *listener);
    bool is_urgent; /* only wakes a thread, so it goes before those that run code */
} fw_listener;

/* The state starts as a stage, and the rest as zero. */
typedef struct fw_completion {
    FW_ATOMIC(uint32_t) state;
    fw_lock lock;
    fw_listener *listeners; /* under the lock; newest first */
} fw_completion;

/* The acquire pairs with the release in fw_completion_settle, which makes the outcome visible. */
static inline uint32_t fw_completion_state(fw_completion *completion) {
    return fw_load(&completion->state, FW_ACQUIRE);
}

/* False if the stage is not `from`, or the future was cancelled. */
bool fw_completion_advance(fw_completion *completion, fw_stage from, fw_stage to);

/* Returns the stage that it found. From HELD or QUEUED the caller has the claim and the pin. From
 * STARTED the runner will settle it as cancelled. DECIDED means that nothing changed. */
fw_stage fw_completion_cancel(fw_completion *completion, bool even_if_running);
void fw_completion_unpin(fw_completion *completion);
void fw_completion_await_unpin(fw_completion *completion);

/* Publishes the outcome, and returns the listeners that the caller must notify. */
fw_listener *fw_completion_settle(fw_completion *completion);

/* False, and no notification will come, if the future has settled. */
bool fw_completion_listen(fw_completion *completion, fw_listener *listener);

/* True if it took the listener out. False if that was in no list, or will be notified. */
bool fw_completion_unlisten(fw_completion *completion, fw_listener *listener);

#endif
