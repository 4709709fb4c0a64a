#include "pool/permits.h"

#include "base/cpu_count.h"

FW_ATOMIC(int) fw_short_pools;

static int smaller(int a, int b) {
    return a < b ? a : b;
}

static void set_displaced(fw_seat *seat, bool is_displaced) {
    if (fw_load(&seat->is_displaced, FW_RELAXED) == is_displaced) return;
    fw_store(&seat->is_displaced, is_displaced, FW_RELAXED);
    seat->pool->threads.displaced += is_displaced ? 1 : -1;
}

fw_seat *fw_seat_note_cpu(fw_seat *seat) {
    FW_ATOMIC(fw_seat *) *slot = &seat->pool->woken_on[(unsigned)fw_current_cpu() % FW_CPU_SLOTS];
    fw_seat *earlier = fw_load(slot, FW_RELAXED);
    if (earlier != seat) fw_store(slot, seat, FW_RELAXED);
    return earlier;
}

bool fw_seat_displace(fw_seat *resumed) {
    fw_seat *other = fw_seat_note_cpu(resumed);
    bool displaces = other && other != resumed && other->state == FW_SEAT_RUNNING &&
                     !other->is_lent && fw_permits_free(resumed->pool) < 0;
    if (displaces) set_displaced(other, true);
    return displaces;
}

void fw_seat_set_state(fw_seat *seat, fw_seat_state state) {
    set_displaced(seat, false);
    int *in_state = seat->pool->threads.in_state;
    in_state[seat->state]--;
    in_state[seat->state = state]++;
}

/* A timed wait runs no work itself, since that could outlast its timeout. So while there are such
 * waits, the last spares are kept for the work that is waited for. */
static int kept_spares(fw_pool *pool) {
    return pool->threads.in_state[FW_SEAT_BLOCKED_TIMED] > 0 ? pool->options.max_spares / 8 : 0;
}

static int free_without(fw_pool *pool, int spares) {
    const int *in_state = pool->threads.in_state;
    int unblocked =
        fw_seat_limit(pool) - spares - in_state[FW_SEAT_BLOCKED] - in_state[FW_SEAT_BLOCKED_TIMED];
    return smaller(pool->threads.permits + pool->threads.displaced, unblocked) -
           in_state[FW_SEAT_RUNNING] - in_state[FW_SEAT_WAITING];
}

int fw_permits_free(fw_pool *pool) {
    return free_without(pool, pool->threads.awaited.by_key.count > 0 ? 0 : kept_spares(pool));
}

static void publish_attention(fw_pool *pool, int free) {
    fw_threads *threads = &pool->threads;
    bool uses_kept = free >= 0 && free_without(pool, kept_spares(pool)) < 0;
    unsigned was = threads->attention;
    threads->attention = (free < 0 ? FW_HAS_SURPLUS : 0) | (uses_kept ? FW_ONLY_AWAITED : 0) |
                         (threads->is_stopping ? FW_MUST_EXIT : 0) |
                         (threads->displaced > 0 ? FW_HAS_DISPLACED : 0) |
                         (threads->awaited.by_key.count > 0 ? FW_HAS_AWAITED : 0);
    if (threads->attention != was)
        fw_fetch_add(&pool->attention, threads->attention - was, FW_SEQ_CST);
}

static void publish_shortage(fw_threads *threads) {
    int running = threads->in_state[FW_SEAT_RUNNING];
    bool is_short = running < threads->permits && !threads->is_stopping &&
                    (threads->wakeable == 0 || threads->has_start_failed);
    fw_shortage was = fw_load(&threads->shortage, FW_RELAXED);
    fw_shortage shortage = !is_short ? FW_NO_SHORTAGE : running > 0 ? FW_TOO_FEW_RUN : FW_NONE_RUNS;
    if (shortage == was) return;
    fw_store(&threads->shortage, shortage, FW_RELAXED);
    if (!was || !shortage) fw_fetch_add(&fw_short_pools, is_short ? 1 : -1, FW_RELAXED);
}

bool fw_permits_publish(fw_pool *pool, int searchers_change) {
    fw_threads *threads = &pool->threads;
    int free = fw_permits_free(pool), was_wakeable = threads->wakeable;
    int startable = fw_seat_limit(pool) - threads->occupied;
    int wakeable = smaller(free, threads->asleep + (startable > 0 ? startable : 0));
    threads->wakeable = wakeable > 0 && !threads->is_stopping ? wakeable : 0;
    publish_attention(pool, free);
    publish_shortage(threads);
    int change = (threads->wakeable - was_wakeable) * FW_ONE_WAKEABLE + searchers_change;
    if (change) fw_fetch_add(&pool->idle, (uint32_t)change, FW_SEQ_CST);
    return searchers_change < 0 || (was_wakeable == 0 && threads->wakeable > 0);
}
