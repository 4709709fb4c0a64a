#include "services/trampoline.h"

#include "base/slab.h"
#include "base/waiter.h"

FW_THREAD_LOCAL fw_trampoline *fw_this_trampoline;

/* --- Deferring. The news orders the offers. --- */

struct fw_deferrals {
    size_t count;
    FW_ATOMIC(bool) are_offered;
};

static FW_THREAD_LOCAL fw_deferrals own_deferrals;
static FW_ATOMIC(size_t) offering_threads;

static void offer_deferrals(void) {
    fw_trampolines_catch_up();
    fw_before_blocking = NULL;
    if (own_deferrals.count == 0) return;
    if (!fw_exchange(&own_deferrals.are_offered, true, FW_RELAXED))
        fw_fetch_add(&offering_threads, 1, FW_RELAXED);
    fw_spread_news();
}

const fw_deferrals *fw_trampoline_defer(fw_listener *listener) {
    fw_trampoline *trampoline = fw_this_trampoline;
    listener->next = NULL;
    *(trampoline->deferred ? &trampoline->last_deferred->next : &trampoline->deferred) = listener;
    trampoline->last_deferred = listener;
    own_deferrals.count++;
    fw_before_blocking = offer_deferrals;
    return &own_deferrals;
}

static void end_deferral(void) {
    if (--own_deferrals.count > 0 || !fw_load(&own_deferrals.are_offered, FW_RELAXED)) return;
    fw_store(&own_deferrals.are_offered, false, FW_RELAXED);
    fw_fetch_sub(&offering_threads, 1, FW_RELAXED);
}

bool fw_deferrals_are_open(const fw_deferrals *deferrals) {
    return deferrals == &own_deferrals || fw_load(&deferrals->are_offered, FW_RELAXED);
}

bool fw_has_own_deferrals(void) {
    return own_deferrals.count > 0;
}

bool fw_are_deferrals_offered(void) {
    return fw_load(&offering_threads, FW_RELAXED) > 0;
}

/* --- The loop --- */

static inline bool notify_from(fw_listener **listeners) {
    fw_listener *listener = *listeners;
    if (!listener) return false;
    *listeners = listener->next;
    listener->notify(listener);
    return true;
}

static inline bool take_step(fw_trampoline *trampoline) {
    if (notify_from(&trampoline->stack)) return true;
    if (trampoline->deferred) end_deferral();
    return notify_from(&trampoline->deferred);
}

/* A thread outside any pool gets a cache, so that a long chain frees its links together. */
__attribute__((noinline)) static void run_with_cache(fw_trampoline *trampoline) {
    fw_slab_cache cache = {};
    fw_this_slab_cache = &cache;
    while (take_step(trampoline)) continue;
    fw_this_slab_cache = NULL;
    fw_slab_cache_flush(&cache);
}

void fw_trampoline_run(fw_trampoline *trampoline) {
    enum { STEPS_TO_REPAY_A_CACHE = 8 };
    for (size_t steps = 1; take_step(trampoline); steps++)
        if (steps >= STEPS_TO_REPAY_A_CACHE && !fw_this_slab_cache) run_with_cache(trampoline);
}

void fw_trampoline_notify_alone(fw_listeners listeners) {
    fw_trampoline trampoline;
    fw_trampoline_begin(&trampoline, false);
    trampoline.stack = listeners.oldest;
    fw_trampoline_end(&trampoline);
}

/* --- Catching up --- */

static FW_THREAD_LOCAL fw_trampoline *behind; /* the innermost */

void fw_trampoline_fall_behind(fw_trampoline *suspended) {
    suspended->next_behind = behind;
    behind = suspended;
    fw_before_blocking = offer_deferrals;
}

void fw_trampoline_come_back(fw_trampoline *suspended) {
    behind = suspended->next_behind;
}

void fw_trampolines_catch_up(void) {
    for (fw_trampoline *late, *current = fw_this_trampoline; (late = behind);) {
        bool was_catching_up = late->is_catching_up;
        behind = late->next_behind;
        late->is_catching_up = true;
        fw_this_trampoline = late;
        while (notify_from(&late->stack)) continue;
        fw_this_trampoline = current;
        late->is_catching_up = was_catching_up;
    }
}
