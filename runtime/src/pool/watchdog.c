#include "pool/watchdog.h"

#include "pool/permits.h"
#include "pool/workshare.h"

/* A late loop waits half of this on average. Each look costs 5 to 15 us of CPU, which a program
 * that runs only a few short loops in that time would notice, so then the looks get rarer. */
#define PERIOD (2 * FW_MILLISECOND)
enum { SPARSE_LOOPS = 8, SPARSE_LOOKS = 8, SPARSE_PERIODS = 4 };
#ifndef FW_QUIET_LOOKS
#define FW_QUIET_LOOKS 8
#endif

/* Long enough for a loop that was too short to time. */
enum { PAUSES_TO_CONFIRM = 64 };

/* The first seat's thread is the likeliest to stay asleep. One that lies down later sees the flag,
 * thanks to the lock. */
static void nudge_a_sleeper(fw_pool *pool, const fw_seat *other_than) {
    fw_lock_acquire(&pool->threads.lock);
    fw_seat *seat = pool->seats[0];
    fw_link *first = pool->threads.sleepers.first;
    if (seat == other_than || !seat->has_thread || !(seat->is_lent || seat->is_listed))
        seat = first ? FW_CONTAINER_OF(first, fw_seat, link) : NULL;
    fw_lock_release(&pool->threads.lock);
    if (seat) fw_nudge(&seat->parker);
}

void fw_watchdog_summon(fw_pool *pool) {
    if (!fw_exchange(&pool->is_watched, true, FW_SEQ_CST)) nudge_a_sleeper(pool, NULL);
}

fw_instant fw_watch_due(fw_watch *watch) {
    fw_pool *pool = watch->seat->pool;
    if (!watch->is_on_duty)
        watch->is_on_duty = fw_load(&pool->is_watched, FW_SEQ_CST) &&
                            !fw_load(&pool->has_watchdog, FW_SEQ_CST) &&
                            !fw_exchange(&pool->has_watchdog, true, FW_SEQ_CST);
    if (!watch->is_on_duty) return FW_FOREVER;
    return fw_deadline(watch->sparse_looks < SPARSE_LOOKS ? PERIOD : SPARSE_PERIODS * PERIOD);
}

static bool is_late(fw_workshare *loop, uint64_t round) {
    uint64_t started = fw_load(&loop->started, FW_RELAXED);
    if (started) return fw_elapsed((fw_stopwatch){started}) > PERIOD / 16;
    fw_pause(PAUSES_TO_CONFIRM);
    return fw_load(&loop->round, FW_RELAXED) == round;
}

/* True if any loop needs watching, or has come and gone since the last look. */
static bool look_at_loops(fw_watch *watch) {
    fw_pool *pool = watch->seat->pool;
    uint64_t earlier = watch->rounds;
    bool has_open = false;
    watch->rounds = 0;
    for (int index = 0; index < fw_seat_count(pool); index++)
        FW_FOR_EACH_WORKSHARE(loop, pool->seats[index]) {
            uint64_t round = fw_load(&loop->round, FW_RELAXED);
            watch->rounds += round;
            fw_loop_state state = fw_workshare_state(loop);
            if (state == FW_LOOP_OVER || state == FW_LOOP_URGENT) continue;
            has_open = true;
            if (is_late(loop, round)) fw_workshare_urge(loop);
        }
    bool is_sparse = watch->rounds - earlier <=
                     SPARSE_LOOPS * (watch->sparse_looks < SPARSE_LOOKS ? 1 : SPARSE_PERIODS);
    watch->sparse_looks =
        is_sparse ? watch->sparse_looks + (watch->sparse_looks < SPARSE_LOOKS) : 0;
    return has_open || watch->rounds != earlier;
}

/* The store and the load pair with those of a thread that arms the watch, or finds it taken. */
static bool resign(fw_watch *watch) {
    fw_pool *pool = watch->seat->pool;
    watch->is_on_duty = false;
    watch->quiet_looks = watch->sparse_looks = 0;
    fw_store(&pool->has_watchdog, false, FW_SEQ_CST);
    return fw_load(&pool->is_watched, FW_SEQ_CST);
}

void fw_watch_look(fw_watch *watch) {
    if (!watch->is_on_duty) return;
    watch->quiet_looks = look_at_loops(watch) ? 0 : watch->quiet_looks + 1;
    if (watch->quiet_looks < FW_QUIET_LOOKS) return;
    fw_pool *pool = watch->seat->pool;
    fw_store(&pool->is_watched, false, FW_SEQ_CST);
    fw_full_fence();
    if (pool->host.barrier) fw_barrier_run(pool->host.barrier);
    if (look_at_loops(watch)) fw_store(&pool->is_watched, true, FW_SEQ_CST);
    resign(watch);
}

void fw_watch_end(fw_watch *watch) {
    if (watch->is_on_duty && resign(watch)) nudge_a_sleeper(watch->seat->pool, watch->seat);
}
