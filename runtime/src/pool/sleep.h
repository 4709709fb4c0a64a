/* Who searches for work, who sleeps, and who wakes them. docs/internals.md has the argument.
 *
 * A producer publishes work and then reads `counts`; a worker changes `counts` and then takes a
 * last look for work. Both are sequentially consistent, so one of them sees the other. */
#ifndef FW_POOL_SLEEP_H
#define FW_POOL_SLEEP_H

#include "base/list.h"
#include "base/lock.h"
#include "base/parker.h"
#include "queues/job.h"

enum { FW_ONE_SEARCHER = 1, FW_ONE_SLEEPER = 1 << 16 };

typedef struct fw_sleeper {
    fw_link link;
    fw_parker parker;
    bool is_listed;    /* under the lock */
    bool wakes_last;   /* constant: this is the seat that a borrower wants */
    bool is_searching; /* counted as a searcher; a waker sets it, and otherwise the worker */
    bool has_job;      /* a waker sets these two */
    fw_job job;
} fw_sleeper;

typedef struct fw_idle {
    FW_ALIGNED(FW_CACHE_LINE) FW_ATOMIC(uint32_t) counts; /* sleepers change under the lock */
    uint32_t most_searchers;
    /* Constant. May err towards true. If `is_final`, forks made later are sure to notify. */
    bool (*may_have_work)(struct fw_idle *idle, bool is_final);
    FW_ALIGNED(FW_CACHE_LINE) fw_lock lock;
    fw_list sleepers; /* woken from the end, where caches are warmest */
} fw_idle;

static inline uint32_t fw_searchers(uint32_t counts) {
    return counts % FW_ONE_SLEEPER;
}

/* A hint. */
static inline bool fw_idle_has_sleepers(fw_idle *idle) {
    return fw_load(&idle->counts, FW_RELAXED) >= FW_ONE_SLEEPER;
}

static inline bool fw_idle_needs_wake(fw_idle *idle) {
    uint32_t counts = fw_load(&idle->counts, FW_SEQ_CST);
    return counts != 0 && fw_searchers(counts) == 0;
}

void fw_idle_wake_searcher(fw_idle *idle);

/* After publishing work with a sequentially consistent store, or a fence. */
static inline void fw_idle_notify(fw_idle *idle) {
    if (fw_idle_needs_wake(idle)) fw_idle_wake_searcher(idle);
}

/* Wakes a sleeper to run `job`; false if there is none. */
bool fw_idle_hand_over(fw_idle *idle, fw_job job);

/* The same, for a sleeper that is not listed and that nobody else will wake. */
void fw_sleeper_hand(fw_sleeper *sleeper, fw_job job);

/* False if enough workers are searching already. */
bool fw_idle_begin_search(fw_idle *idle, fw_sleeper *self);

/* For a searcher that has found work. The last one passes the search on if there may be more. */
void fw_idle_end_search(fw_idle *idle, fw_sleeper *self);

/* Lists a sleeper. True if a producer may have woken nobody on its account: it was searching, or it
 * is the first sleeper. */
bool fw_idle_list(fw_idle *idle, fw_sleeper *self);

/* Lists the sleeper, and takes any last look for it. Its thread then parks on its parker. */
void fw_idle_lie_down(fw_idle *idle, fw_sleeper *self);

/* Unlists a sleeper without waking it; false if it is not listed. */
bool fw_idle_withdraw(fw_idle *idle, fw_sleeper *sleeper);

/* Unlists the sleeper that would wake last, for a borrower, who returns it by lying down. */
fw_sleeper *fw_idle_borrow(fw_idle *idle);

#endif
