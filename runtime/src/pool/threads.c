#include "pool/threads.h"

#include "pool/seat.h"
#include "pool/stacks.h"

static bool is_core(fw_seat *seat) {
    return seat->index < fw_load(&seat->pool->threads.core, FW_RELAXED);
}

/* --- Sleepers --- */

/* Spares wake last, so that they retire; and so does the seat that outside callers borrow. */
static void list(fw_seat *seat) {
    fw_threads *threads = &seat->pool->threads;
    bool wakes_last = seat->index == 0 || !is_core(seat);
    fw_list_insert_before(&threads->sleepers, wakes_last ? threads->sleepers.first : NULL,
                          &seat->link);
    seat->is_listed = true;
    threads->asleep++;
}

static fw_seat *unlist(fw_link *link) {
    fw_seat *seat = FW_CONTAINER_OF(link, fw_seat, link);
    fw_list_remove(&seat->pool->threads.sleepers, link);
    seat->is_listed = false;
    seat->pool->threads.asleep--;
    return seat;
}

/* --- Vacant seats --- */

static bool is_vacant(const fw_seat *seat) {
    return !seat->has_thread && !seat->is_lent;
}

static fw_status obtain_seat(fw_pool *pool, int index) {
    if (index < fw_load(&pool->seat_count, FW_RELAXED)) return FW_OK;
    if (!(pool->seats[index] = fw_seat_create(pool, index))) return FW_NO_MEMORY;
    fw_store(&pool->seat_count, index + 1, FW_SEQ_CST);
    return FW_OK;
}

static fw_status find_vacant_seat(fw_pool *pool, fw_seat **seat) {
    if (pool->threads.occupied >= fw_seat_limit(pool)) return FW_REJECTED;
    int index = 0, count = fw_load(&pool->seat_count, FW_RELAXED);
    while (index < count && !is_vacant(pool->seats[index])) index++;
    fw_status status = obtain_seat(pool, index);
    *seat = pool->seats[index];
    return status;
}

/* The thread begins parked. */
static fw_status start_thread(fw_seat *seat) {
    fw_pool *pool = seat->pool;
    fw_threads *threads = &pool->threads;
    fw_thread thread;
    fw_status status = fw_thread_start(
        &thread, fw_thread_stack_size(pool, pool->options.stack_size), pool->thread_main, seat);
    if (status != FW_OK) return status;
    seat->has_thread = true;
    threads->occupied++;
    if (++threads->alive > threads->peak) threads->peak = threads->alive;
    return FW_OK;
}

fw_status fw_threads_activate(fw_pool *pool, fw_seat **seat) {
    fw_threads *threads = &pool->threads;
    fw_status status = FW_OK;
    if (threads->sleepers.last)
        *seat = unlist(threads->sleepers.last);
    else if ((status = find_vacant_seat(pool, seat)) == FW_OK)
        status = start_thread(*seat);
    if (status == FW_OK) fw_seat_set_state(*seat, FW_SEAT_RUNNING);
    threads->has_start_failed = status != FW_OK && status != FW_REJECTED;
    if (threads->has_start_failed) fw_retry_later(&pool->retry);
    return status;
}

fw_seat *fw_seat_to_lend(fw_pool *pool) {
    fw_seat *seat = pool->seats[0];
    if (seat->is_listed) return seat;
    if (pool->threads.sleepers.first)
        return FW_CONTAINER_OF(pool->threads.sleepers.first, fw_seat, link);
    return find_vacant_seat(pool, &seat) == FW_OK ? seat : NULL;
}

void fw_seat_lend(fw_seat *seat, bool as_guest) {
    fw_threads *threads = &seat->pool->threads;
    if (seat->is_listed)
        unlist(&seat->link);
    else
        threads->occupied++;
    seat->is_lent = true;
    seat->is_guest = as_guest;
    threads->callers += !as_guest;
    fw_seat_set_state(seat, as_guest ? FW_SEAT_GUEST : FW_SEAT_RUNNING);
}

void fw_seat_give_back(fw_seat *seat) {
    fw_threads *threads = &seat->pool->threads;
    threads->callers -= seat->is_lent && !seat->is_guest;
    seat->is_lent = seat->is_guest = false;
    seat->blocking_depth = 0;
    fw_seat_set_state(seat, FW_SEAT_IDLE);
    if (seat->has_thread)
        list(seat);
    else
        threads->occupied--;
}

/* --- Sizes --- */

static void set_permits(fw_threads *threads, int permits) {
    threads->permits = permits;
    fw_store(&threads->can_grow, permits < threads->most, FW_RELAXED);
}

static fw_status start_core_threads(fw_pool *pool, int core) {
    for (int index = 0; index < core; index++) {
        fw_status status = obtain_seat(pool, index);
        if (status != FW_OK) return status;
        fw_seat *seat = pool->seats[index];
        if (!is_vacant(seat)) continue;
        if ((status = start_thread(seat)) != FW_OK) return status;
        list(seat);
    }
    return FW_OK;
}

static void nudge_all(fw_pool *pool) {
    for (int index = 0; index < fw_seat_count(pool); index++) fw_nudge(&pool->seats[index]->parker);
}

fw_status fw_threads_resize(fw_pool *pool, int core, int most) {
    fw_threads *threads = &pool->threads;
    int old_core = fw_load(&threads->core, FW_RELAXED), limit = most + pool->options.max_spares;
    if (limit > fw_load(&threads->index_limit, FW_RELAXED))
        fw_store(&threads->index_limit, limit, FW_RELAXED);
    fw_store(&threads->core, core, FW_RELAXED);
    fw_status status = start_core_threads(pool, core);
    if (status == FW_OK) {
        threads->most = most;
        set_permits(threads, core);
    } else {
        fw_store(&threads->core, old_core, FW_RELAXED);
    }
    if (status != FW_OK || core < old_core) nudge_all(pool); /* some now have a keep-alive */
    return status;
}

fw_status fw_threads_grow(fw_pool *pool, fw_seat **seat) {
    fw_threads *threads = &pool->threads;
    if (threads->permits >= threads->most || threads->is_stopping) return FW_REJECTED;
    set_permits(threads, threads->permits + 1);
    fw_status status = fw_threads_activate(pool, seat);
    if (status != FW_OK) set_permits(threads, threads->permits - 1);
    return status;
}

int fw_worker_count(const fw_pool *pool) {
    return pool ? fw_load(&pool->threads.index_limit, FW_RELAXED) : 0;
}

/* --- Starting and ending --- */

static void await_zero(fw_threads *threads, const int *count) {
    const fw_scope *scope = fw_scope_swap(NULL); /* a stop request cannot end this wait */
    while (*count > 0) fw_wait_in(&threads->watchers, &threads->lock, FW_FOREVER);
    fw_scope_swap(scope);
}

fw_status fw_threads_start(fw_pool *pool) {
    fw_threads *threads = &pool->threads;
    fw_permits_lock(pool);
    fw_status status = fw_threads_resize(pool, pool->options.threads, pool->options.max_threads);
    threads->starting = threads->alive;
    fw_permits_unlock(pool, 0);
    fw_permits_lock(pool);
    await_zero(threads, &threads->starting);
    fw_lock_release(&threads->lock);
    return status;
}

void fw_threads_stop(fw_pool *pool) {
    fw_threads *threads = &pool->threads;
    fw_permits_lock(pool);
    threads->is_stopping = true;
    fw_permits_unlock(pool, 0);
    nudge_all(pool);
    fw_permits_lock(pool);
    await_zero(threads, &threads->alive);
    fw_lock_release(&threads->lock);
    if (threads->has_retired) fw_thread_join(threads->retired);
}

void fw_thread_has_started(fw_pool *pool) {
    fw_threads *threads = &pool->threads;
    fw_permits_lock(pool);
    if (threads->starting > 0 && --threads->starting == 0) fw_wake_all(&threads->watchers);
    fw_lock_release(&threads->lock);
}

/* The permits that a full queue added leave with the threads that they were for. */
bool fw_thread_retires(fw_seat *seat) {
    fw_pool *pool = seat->pool;
    fw_threads *threads = &pool->threads;
    fw_permits_lock(pool);
    bool retires = seat->is_listed && !is_core(seat);
    if (retires) {
        unlist(&seat->link);
        int core = fw_load(&threads->core, FW_RELAXED);
        int left = threads->asleep + threads->in_state[FW_SEAT_RUNNING] +
                   threads->in_state[FW_SEAT_WAITING] - threads->callers;
        if (left < threads->permits) set_permits(threads, left > core ? left : core);
    }
    fw_permits_unlock(pool, 0);
    return retires;
}

bool fw_thread_frees_seat(fw_seat *seat) {
    fw_permits_lock(seat->pool);
    if (seat->is_listed) unlist(&seat->link);
    seat->has_thread = false;
    seat->pool->threads.occupied--;
    return fw_permits_unlock(seat->pool, 0);
}

/* Each exiting thread joins the one before it, so at most one is left to join. */
void fw_thread_exits(fw_pool *pool) {
    fw_threads *threads = &pool->threads;
    fw_permits_lock(pool);
    bool must_join = threads->has_retired;
    fw_thread earlier = threads->retired;
    threads->retired = fw_thread_self();
    threads->has_retired = true;
    if (--threads->alive == 0) fw_wake_all(&threads->watchers);
    fw_lock_release(&threads->lock);
    if (must_join) fw_thread_join(earlier);
}
