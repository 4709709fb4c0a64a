#include "services/completion.h"

#include "base/spin.h"

uint32_t fw_completion_await_slowly(fw_completion *completion, uint32_t flags) {
    uint32_t state;
    for (unsigned round = 0; (state = fw_completion_state(completion)) & flags; round++)
        fw_await_holder(round);
    return state;
}

void fw_completion_mark(fw_completion *completion, uint32_t flags) {
    for (uint32_t state = fw_load(&completion->state, FW_RELAXED); ~state & flags;) {
        state = fw_completion_await_clear(completion, FW_IS_LOCKED);
        if (fw_compare_exchange(&completion->state, &state, state | flags, FW_RELAXED, FW_RELAXED))
            return;
    }
}

bool fw_completion_release_unless_last(fw_completion *completion) {
    uint32_t references = fw_load(&completion->references, FW_ACQUIRE);
    while (references > 1)
        if (fw_compare_exchange(&completion->references, &references, references - 1, FW_ACQ_REL,
                                FW_ACQUIRE))
            return true;
    return false;
}

/* Each change of stage releases the last owner's writes to the next owner, which acquires them in
 * its own change here or in fw_completion_cancel. */
bool fw_completion_advance(fw_completion *completion, fw_stage from, fw_stage to) {
    uint32_t state = fw_load(&completion->state, FW_RELAXED);
    while ((state & (FW_STAGE_BITS | FW_IS_CANCELLED)) == (uint32_t)from) {
        if (state & FW_IS_LOCKED)
            state = fw_completion_await_clear(completion, FW_IS_LOCKED);
        else if (fw_compare_exchange(&completion->state, &state, state - from + to, FW_ACQ_REL,
                                     FW_RELAXED))
            return true;
    }
    return false;
}

/* The acquire pairs with the release in fw_completion_advance. */
fw_stage fw_completion_cancel(fw_completion *completion, bool even_if_running) {
    for (;;) {
        uint32_t state = fw_completion_await_clear(completion, FW_IS_LOCKED);
        fw_stage stage = (fw_stage)(state & FW_STAGE_BITS);
        if (stage == FW_DECIDED || (stage == FW_STARTED && !even_if_running) ||
            (state & (FW_IS_CANCELLED | FW_IS_SETTLED)))
            return FW_DECIDED;
        uint32_t cancelled = state | FW_IS_CANCELLED;
        if (stage != FW_STARTED) cancelled |= (uint32_t)FW_DECIDED | FW_IS_PINNED;
        if (fw_compare_exchange(&completion->state, &state, cancelled, FW_ACQUIRE, FW_RELAXED))
            return stage;
    }
}

/* The release pairs with the acquire in fw_completion_await_unpin: the canceller's last use of a
 * holder's memory comes before that holder frees it. */
void fw_completion_unpin(fw_completion *completion) {
    uint32_t state;
    do state = fw_completion_await_clear(completion, FW_IS_LOCKED);
    while (!fw_compare_exchange(&completion->state, &state, state - FW_IS_PINNED, FW_RELEASE,
                                FW_RELAXED));
}

/* The acquire pairs with the releases that unlock and unpin. */
fw_stage fw_completion_lock_unpinned(fw_completion *completion) {
    uint32_t state;
    do state = fw_completion_await_clear(completion, FW_IS_LOCKED | FW_IS_PINNED);
    while (!fw_compare_exchange(&completion->state, &state, state | FW_IS_LOCKED, FW_ACQUIRE,
                                FW_RELAXED));
    return (fw_stage)(state & FW_STAGE_BITS);
}

bool fw_completion_unlisten(fw_completion *completion, fw_listener *listener) {
    if (!fw_completion_lock(completion)) return false;
    bool is_listed = listener->referrer != NULL;
    if (is_listed) {
        *listener->referrer = listener->next;
        if (listener->next) listener->next->referrer = listener->referrer;
        listener->referrer = NULL;
    }
    fw_completion_unlock(completion);
    return is_listed;
}
