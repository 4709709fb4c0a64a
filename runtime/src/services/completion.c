#include "services/completion.h"

/* Each change of stage releases the last owner's writes to the next owner, which acquires them in
 * its own change here or in fw_completion_cancel. */
bool fw_completion_advance(fw_completion *completion, fw_stage from, fw_stage to) {
    uint32_t state = fw_load(&completion->state, FW_RELAXED);
    while ((state & (FW_STAGE_BITS | FW_IS_CANCELLED)) == (uint32_t)from)
        if (fw_compare_exchange(&completion->state, &state, state - from + to, FW_ACQ_REL,
                                FW_RELAXED))
            return true;
    return false;
}

/* The acquire pairs with the release in fw_completion_advance. */
fw_stage fw_completion_cancel(fw_completion *completion, bool even_if_running) {
    uint32_t state = fw_load(&completion->state, FW_RELAXED);
    for (;;) {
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
    fw_fetch_and(&completion->state, ~(uint32_t)FW_IS_PINNED, FW_RELEASE);
}

/* A pin lasts for one short lock section, and no code of the user's. */
void fw_completion_await_unpin(fw_completion *completion) {
    while (fw_load(&completion->state, FW_ACQUIRE) & FW_IS_PINNED) fw_yield();
}

/* This and fw_completion_listen each set a flag in the same word, so the later of the two sees the
 * other's. The release pairs with the acquires there and in fw_completion_state. The acquire pairs
 * with the release there, so that this takes the lock after the listener did. */
fw_listener *fw_completion_settle(fw_completion *completion) {
    if (!(fw_fetch_or(&completion->state, FW_IS_SETTLED, FW_ACQ_REL) & FW_IS_LISTENED_TO))
        return NULL;
    fw_lock_acquire(&completion->lock);
    fw_listener *listeners = completion->listeners;
    completion->listeners = NULL;
    fw_lock_release(&completion->lock);
    return listeners;
}

bool fw_completion_listen(fw_completion *completion, fw_listener *listener) {
    fw_lock_acquire(&completion->lock);
    bool is_pending =
        !(fw_fetch_or(&completion->state, FW_IS_LISTENED_TO, FW_ACQ_REL) & FW_IS_SETTLED);
    if (is_pending) {
        listener->next = completion->listeners;
        listener->referrer = &completion->listeners;
        if (listener->next) listener->next->referrer = &listener->next;
        completion->listeners = listener;
    }
    fw_lock_release(&completion->lock);
    return is_pending;
}

/* A settler that has taken the list set its flag before it released the lock. */
bool fw_completion_unlisten(fw_completion *completion, fw_listener *listener) {
    fw_lock_acquire(&completion->lock);
    bool is_listed =
        !(fw_load(&completion->state, FW_RELAXED) & FW_IS_SETTLED) && listener->referrer;
    if (is_listed) {
        *listener->referrer = listener->next;
        if (listener->next) listener->next->referrer = listener->referrer;
        listener->referrer = NULL;
    }
    fw_lock_release(&completion->lock);
    return is_listed;
}
