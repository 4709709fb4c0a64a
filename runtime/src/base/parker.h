/* A park token: one thread sleeps on it, any thread wakes it, and a wake that comes first is kept.
 * Zero-initialise it. Waking is the waker's last touch, so a token may live on the sleeper's stack.
 */
#ifndef FW_BASE_PARKER_H
#define FW_BASE_PARKER_H

#include "base/system.h"

enum { FW_PARKER_ASLEEP = 1, FW_PARKER_WOKEN = 2, FW_PARKER_NUDGED = 4 };

typedef struct fw_parker {
    FW_ATOMIC(uint32_t) state;
} fw_parker;

/* The release pairs with the acquire in fw_park, which makes the waker's writes visible. */
static inline void fw_parker_signal(fw_parker *parker, uint32_t reason) {
    if (fw_fetch_or(&parker->state, reason, FW_RELEASE) == FW_PARKER_ASLEEP)
        fw_futex_wake(&parker->state);
}

static inline void fw_unpark(fw_parker *parker) {
    fw_parker_signal(parker, FW_PARKER_WOKEN);
}

/* Ends the sleep without waking: fw_park returns false, and its caller looks around. */
static inline void fw_nudge(fw_parker *parker) {
    fw_parker_signal(parker, FW_PARKER_NUDGED);
}

/* A hint for spinning: fw_park would return true at once. */
static inline bool fw_parker_is_woken(fw_parker *parker) {
    return fw_load(&parker->state, FW_RELAXED) & FW_PARKER_WOKEN;
}

/* Sleeps, and consumes the token. True if woken; false after a nudge or the deadline. */
bool fw_park(fw_parker *parker, fw_instant deadline);

#endif
