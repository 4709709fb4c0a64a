#include "pool/sleep.h"

static fw_sleeper *unlist(fw_idle *idle, fw_link *link, uint32_t searchers) {
    if (!link) return NULL;
    fw_sleeper *sleeper = FW_CONTAINER_OF(link, fw_sleeper, link);
    fw_list_remove(&idle->sleepers, link);
    sleeper->is_listed = false;
    fw_fetch_sub(&idle->counts, FW_ONE_SLEEPER - searchers, FW_SEQ_CST);
    return sleeper;
}

/* The sleeper counts as a searcher from here on, so that further producers wake nobody. */
void fw_idle_wake_searcher(fw_idle *idle) {
    fw_lock_acquire(&idle->lock);
    fw_sleeper *sleeper =
        fw_idle_needs_wake(idle) ? unlist(idle, idle->sleepers.last, FW_ONE_SEARCHER) : NULL;
    fw_lock_release(&idle->lock);
    if (!sleeper) return;
    sleeper->is_searching = true;
    fw_unpark(&sleeper->parker);
}

static fw_sleeper *unlist_end(fw_idle *idle, bool first) {
    fw_lock_acquire(&idle->lock);
    fw_sleeper *sleeper = unlist(idle, first ? idle->sleepers.first : idle->sleepers.last, 0);
    fw_lock_release(&idle->lock);
    return sleeper;
}

void fw_sleeper_hand(fw_sleeper *sleeper, fw_job job) {
    sleeper->job = job;
    sleeper->has_job = true;
    fw_unpark(&sleeper->parker);
}

bool fw_idle_hand_over(fw_idle *idle, fw_job job) {
    if (!fw_idle_has_sleepers(idle)) return false;
    fw_sleeper *sleeper = unlist_end(idle, false);
    if (sleeper) fw_sleeper_hand(sleeper, job);
    return sleeper != NULL;
}

fw_sleeper *fw_idle_borrow(fw_idle *idle) {
    return unlist_end(idle, true);
}

bool fw_idle_withdraw(fw_idle *idle, fw_sleeper *sleeper) {
    fw_lock_acquire(&idle->lock);
    bool was_listed = sleeper->is_listed;
    if (was_listed) unlist(idle, &sleeper->link, 0);
    fw_lock_release(&idle->lock);
    return was_listed;
}

bool fw_idle_begin_search(fw_idle *idle, fw_sleeper *self) {
    if (self->is_searching) return true;
    if (fw_searchers(fw_load(&idle->counts, FW_RELAXED)) >= idle->most_searchers) return false;
    fw_fetch_add(&idle->counts, FW_ONE_SEARCHER, FW_SEQ_CST);
    self->is_searching = true;
    return true;
}

/* Producers that saw a searcher woke nobody, so the last one to stop must look on their behalf. */
static void take_last_look(fw_idle *idle, bool is_final) {
    if (!fw_idle_needs_wake(idle)) return;
    fw_full_fence();
    if (idle->may_have_work(idle, is_final)) fw_idle_notify(idle);
}

void fw_idle_end_search(fw_idle *idle, fw_sleeper *self) {
    if (!self->is_searching) return;
    self->is_searching = false;
    fw_fetch_sub(&idle->counts, FW_ONE_SEARCHER, FW_SEQ_CST);
    take_last_look(idle, false);
}

bool fw_idle_list(fw_idle *idle, fw_sleeper *self) {
    uint32_t searchers = self->is_searching ? FW_ONE_SEARCHER : 0;
    self->is_searching = false;
    fw_lock_acquire(&idle->lock);
    fw_list_insert_before(&idle->sleepers, self->wakes_last ? idle->sleepers.first : NULL,
                          &self->link);
    self->is_listed = true;
    uint32_t before = fw_fetch_add(&idle->counts, FW_ONE_SLEEPER - searchers, FW_SEQ_CST);
    fw_lock_release(&idle->lock);
    return searchers || before < FW_ONE_SLEEPER;
}

/* If the last look finds work it wakes a sleeper, usually this one. */
void fw_idle_lie_down(fw_idle *idle, fw_sleeper *self) {
    if (fw_idle_list(idle, self)) take_last_look(idle, true);
}
