#include "services/completion.h"

#include "base/spin.h"

/* The pin and the lock are each held briefly, and never across code of the user's. */
static uint32_t await_clear(fw_completion *completion, uint32_t flag) {
    uint32_t state;
    for (unsigned round = 0; (state = fw_completion_state(completion)) & flag; round++)
        fw_await_holder(round);
    return state;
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
            state = await_clear(completion, FW_IS_LOCKED);
        else if (fw_compare_exchange(&completion->state, &state, state - from + to, FW_ACQ_REL,
                                     FW_RELAXED))
            return true;
    }
    return false;
}

/* The acquire pairs with the release in fw_completion_advance. */
fw_stage fw_completion_cancel(fw_completion *completion, bool even_if_running) {
    for (;;) {
        uint32_t state = await_clear(completion, FW_IS_LOCKED);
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

void fw_completion_await_unpin(fw_completion *completion) {
    await_clear(completion, FW_IS_PINNED);
}

/* The acquires pair with the releases in fw_completion_unlock, for the list, and in
 * fw_completion_settle, for the outcome. */
bool fw_completion_lock(fw_completion *completion) {
    for (uint32_t state; !((state = await_clear(completion, FW_IS_LOCKED)) & FW_IS_SETTLED);)
        if (fw_compare_exchange(&completion->state, &state, state | FW_IS_LOCKED, FW_ACQUIRE,
                                FW_RELAXED))
            return true;
    return false;
}

/* Pairs with the acquire of whoever next locks, changes the stage or settles. */
void fw_completion_unlock(fw_completion *completion) {
    fw_fetch_sub(&completion->state, FW_IS_LOCKED, FW_RELEASE);
}

/* The release pairs with the acquire in fw_completion_state, and the acquire with the unlock. */
fw_listener *fw_completion_settle(fw_completion *completion, uint8_t outcome) {
    uint32_t settled = FW_IS_SETTLED | (uint32_t)outcome << FW_OUTCOME_SHIFT;
    if (fw_fetch_add(&completion->state, settled, FW_ACQ_REL) & FW_IS_LOCKED)
        await_clear(completion, FW_IS_LOCKED);
    return completion->listeners;
}

bool fw_completion_listen(fw_completion *completion, fw_listener *listener) {
    if (!fw_completion_lock(completion)) return false;
    listener->next = completion->listeners;
    listener->referrer = &completion->listeners;
    if (listener->next) listener->next->referrer = &listener->next;
    completion->listeners = listener;
    fw_completion_unlock(completion);
    return true;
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
