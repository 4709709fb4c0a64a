/* A cheap and rough timer, for heuristics alone. It may be off by half, and after a move to another
 * core it may jump; it never reads below zero. */
#ifndef FW_BASE_STOPWATCH_H
#define FW_BASE_STOPWATCH_H

#include <forkwise/time.h>

typedef struct fw_stopwatch {
    uint64_t started;
} fw_stopwatch;

#ifdef __x86_64__
/* The time-stamp counter runs at 2 to 4 GHz, and costs a third of what the clock does. */
static inline uint64_t fw_rough_now(void) {
    return __builtin_ia32_rdtsc() / 3;
}
#else
static inline uint64_t fw_rough_now(void) {
    return (uint64_t)fw_now();
}
#endif

static inline fw_stopwatch fw_stopwatch_start(void) {
    fw_stopwatch stopwatch = {fw_rough_now()};
    return stopwatch;
}

static inline fw_duration fw_elapsed(fw_stopwatch stopwatch) {
    fw_duration elapsed = (fw_duration)(fw_rough_now() - stopwatch.started);
    return elapsed < 0 ? -elapsed : elapsed;
}

/* A spell during which something is left alone. Zero is over. */
typedef struct fw_cooldown {
    fw_stopwatch since;
    fw_duration length;
} fw_cooldown;

static inline void fw_cooldown_start(fw_cooldown *cooldown, fw_duration length) {
    cooldown->since = fw_stopwatch_start();
    cooldown->length = length;
}

static inline bool fw_cooldown_is_over(fw_cooldown *cooldown) {
    if (cooldown->length > 0 && fw_elapsed(cooldown->since) >= cooldown->length)
        cooldown->length = 0;
    return cooldown->length == 0;
}

#endif
