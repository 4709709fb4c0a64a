/* Finding and running other workers' forks: the same for an idle worker and for a waiting join. */
#ifndef FW_POOL_THEFT_H
#define FW_POOL_THEFT_H

#include "base/spin.h"
#include "pool/pool.h"

/* The other seats, near before far. */
typedef struct fw_victims {
    fw_seat *seat;
    int count, step, start;
} fw_victims;

fw_victims fw_victims_begin(fw_seat *seat);

/* NULL at the end. */
fw_seat *fw_victims_next(fw_victims *victims);

/* An owner that forks at all answers well within this, and a heavy barrier costs about as much. */
static inline bool fw_is_out_of_patience(const fw_spin *spin) {
    return spin->elapsed >= 2 * FW_MICROSECOND;
}

/* Runs a stolen fork and hands the result to its owner. */
void fw_theft_run(fw_seat *seat, fw_lineage *theft);

/* False for a while after a run of steals that were not worth their cost. */
static inline bool fw_may_steal_forks(fw_seat *seat) {
    return fw_cooldown_is_over(&seat->steal_rest);
}

/* Asks every other stack that concerns `watcher`. False if none has a fork, and each is sure to
 * wake the watcher at its next. */
bool fw_forks_may_be_waiting(fw_pool *pool, const fw_thief *watcher);

/* For an owner that has shared forks. */
void fw_wake_for_forks(fw_seat *seat, fw_wake_hint hint);

#endif
