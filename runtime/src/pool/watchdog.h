/* The watchdog bounds the cost of a wrong guess. A loop that should be short wakes nobody, and its
 * owner cannot call for help from inside a slow index. So while loops are being posted, one
 * sleeping thread wakes every 2 ms and urges those that are late. */
#ifndef FW_POOL_WATCHDOG_H
#define FW_POOL_WATCHDOG_H

#include "pool/pool.h"

void fw_watchdog_summon(fw_pool *pool);

/* After posting a loop. The barrier pairs with that of a watchdog that stands down: it sees the
 * loop, or this sees that it has gone. */
static inline void fw_watchdog_arm(fw_pool *pool) {
    fw_light_barrier_for(pool->host.barrier);
    if (!fw_load(&pool->is_watched, FW_RELAXED)) fw_watchdog_summon(pool);
}

/* One thread's, for one sleep. Set the seat, and zero the rest. */
typedef struct fw_watch {
    fw_seat *seat;
    bool is_on_duty;
    unsigned quiet_looks, sparse_looks; /* in a row, that found no loops, or few */
    uint64_t rounds;                    /* of all loops, at the last look */
} fw_watch;

/* Takes the duty if it is wanted and vacant. Returns when to look, or FW_FOREVER. */
fw_instant fw_watch_due(fw_watch *watch);
void fw_watch_look(fw_watch *watch);

/* Passes any duty on. */
void fw_watch_end(fw_watch *watch);

#endif
