#include "pool/crew.h"

#include "pool/seat.h"
#include "pool/settings.h"

#include <stdio.h>

static void on_blocking(bool is_blocking) {
    if (is_blocking)
        fw_blocking_begin();
    else
        fw_blocking_end();
}

void fw_crew_occupy(fw_seat *seat) {
    fw_seat_occupy(seat, on_blocking);
}

/* --- A thread's life --- */

static void announce_start(fw_crew *crew) {
    fw_lock_acquire(&crew->lock);
    if (crew->starting > 0 && --crew->starting == 0) fw_wake_all(&crew->watchers);
    fw_lock_release(&crew->lock);
}

/* Each exiting thread joins the one before it, so at most one is left to join. */
static void announce_exit(fw_crew *crew, fw_seat *seat) {
    fw_lock_acquire(&crew->lock);
    bool must_join = crew->has_retired;
    fw_thread earlier = crew->retired;
    crew->retired = fw_thread_self();
    crew->has_retired = true;
    seat->has_thread = false;
    if (--crew->alive == 0) fw_wake_all(&crew->watchers);
    fw_lock_release(&crew->lock);
    if (must_join) fw_thread_join(earlier);
}

static void *run_thread(void *its_seat) {
    fw_seat *seat = its_seat;
    fw_pool *pool = seat->pool;
    const fw_pool_options *options = &pool->options;
    char number[12];
    snprintf(number, sizeof number, "%d", seat->index);
    fw_thread_name(pool->name, number);
    fw_this_thread.served = pool; /* hooks may neither run tasks nor wait for the pool */
    if (options->on_thread_start) options->on_thread_start(options->context, seat->index);
    announce_start(&pool->crew);
    fw_this_thread.served = NULL;
    fw_crew_occupy(seat);
    pool->work(seat);
    fw_crew_occupy(NULL);
    fw_this_thread.served = pool;
    if (options->on_thread_exit) options->on_thread_exit(options->context, seat->index);
    announce_exit(&pool->crew, seat);
    return NULL;
}

/* --- Steps that need the lock --- */

static void publish_numbers(fw_pool *pool) {
    fw_crew *crew = &pool->crew;
    fw_store(&pool->has_surplus, crew->enlisted - crew->blocked > crew->allowed, FW_SEQ_CST);
    fw_store(&crew->is_above_core, crew->allowed > crew->core, FW_RELAXED);
    fw_store(&crew->can_grow, crew->allowed < crew->most, FW_RELAXED);
}

static void set_sizes(fw_pool *pool, int core, int most) {
    fw_crew *crew = &pool->crew;
    crew->allowed = crew->core = core;
    crew->most = most;
    if (most + pool->options.max_spares > fw_load(&crew->index_limit, FW_RELAXED))
        fw_store(&crew->index_limit, most + pool->options.max_spares, FW_RELAXED);
}

static fw_status find_vacant_seat(fw_pool *pool, fw_seat **seat) {
    int count = fw_load(&pool->seat_count, FW_RELAXED);
    for (int index = 0; index < count; index++)
        if (!(*seat = pool->seats[index])->has_thread) return FW_OK;
    if (count == fw_load(&pool->crew.index_limit, FW_RELAXED)) return FW_REJECTED;
    if (!(*seat = fw_seat_create(pool, count))) return FW_NO_MEMORY;
    pool->seats[count] = *seat;
    fw_store(&pool->seat_count, count + 1, FW_SEQ_CST);
    return FW_OK;
}

/* Its thread is then enlisted, and parked until the caller wakes or lists it. */
static fw_status enlist(fw_pool *pool, fw_seat **seat) {
    fw_crew *crew = &pool->crew;
    if (crew->reserve.last) {
        *seat = FW_CONTAINER_OF(crew->reserve.last, fw_seat, reserve_link);
        fw_list_remove(&crew->reserve, &(*seat)->reserve_link);
        (*seat)->is_in_reserve = false;
    } else {
        fw_thread thread;
        fw_status status = find_vacant_seat(pool, seat);
        if (status == FW_OK)
            status = fw_thread_start(&thread, pool->options.stack_size, run_thread, *seat);
        if (status != FW_OK) return status;
        (*seat)->has_thread = true;
        if (++crew->alive > crew->peak) crew->peak = crew->alive;
    }
    crew->enlisted++;
    return FW_OK;
}

static fw_status enlist_missing(fw_pool *pool) {
    fw_crew *crew = &pool->crew;
    while (crew->enlisted - crew->blocked < crew->allowed &&
           crew->enlisted < crew->allowed + pool->options.max_spares) {
        fw_seat *seat;
        fw_status status = enlist(pool, &seat);
        if (status != FW_OK) return status == FW_REJECTED ? FW_NO_THREAD : status;
        fw_unpark(&seat->sleeper.parker);
    }
    return FW_OK;
}

/* --- Starting and ending --- */

static void await_zero(fw_crew *crew, const int *count) {
    const fw_scope *scope = fw_scope_swap(NULL); /* a stop request cannot end this wait */
    while (*count > 0) fw_wait_in(&crew->watchers, &crew->lock, FW_FOREVER);
    fw_scope_swap(scope);
}

fw_status fw_crew_start(fw_pool *pool) {
    fw_crew *crew = &pool->crew;
    fw_status status = FW_OK;
    fw_lock_acquire(&crew->lock);
    set_sizes(pool, pool->options.threads, pool->options.max_threads);
    for (fw_seat *seat; status == FW_OK && crew->enlisted < crew->core;) {
        status = enlist(pool, &seat);
        if (status != FW_OK) break;
        crew->starting++;
        fw_idle_list(&pool->idle, &seat->sleeper);
    }
    publish_numbers(pool);
    await_zero(crew, &crew->starting);
    fw_lock_release(&crew->lock);
    return status;
}

void fw_crew_dismiss(fw_pool *pool) {
    fw_crew *crew = &pool->crew;
    fw_lock_acquire(&crew->lock);
    fw_store(&pool->is_dismissing, true, FW_SEQ_CST);
    for (int index = 0; index < fw_seat_count(pool); index++)
        fw_nudge(&pool->seats[index]->sleeper.parker);
    await_zero(crew, &crew->alive);
    fw_lock_release(&crew->lock);
    if (crew->has_retired) fw_thread_join(crew->retired);
}

/* --- Growing and shrinking --- */

fw_status fw_crew_grow(fw_pool *pool, fw_job job) {
    fw_crew *crew = &pool->crew;
    if (!fw_load(&crew->can_grow, FW_RELAXED)) return FW_REJECTED;
    fw_seat *seat = NULL;
    fw_lock_acquire(&crew->lock);
    fw_status status = crew->allowed < crew->most ? enlist(pool, &seat) : FW_REJECTED;
    if (status == FW_OK) crew->allowed++;
    publish_numbers(pool);
    fw_lock_release(&crew->lock);
    if (status == FW_OK) fw_sleeper_hand(&seat->sleeper, job);
    return status;
}

/* False if the keep-alive passed, or the pool is ending, before anyone enlisted the thread. */
static bool wait_in_reserve(fw_seat *seat) {
    fw_pool *pool = seat->pool;
    fw_instant deadline = fw_deadline(pool->options.keep_alive);
    if (fw_park(&seat->sleeper.parker, deadline)) return true;
    fw_lock_acquire(&pool->crew.lock);
    bool is_unwanted = seat->is_in_reserve;
    if (is_unwanted) fw_list_remove(&pool->crew.reserve, &seat->reserve_link);
    seat->is_in_reserve = false;
    fw_lock_release(&pool->crew.lock);
    if (is_unwanted) return false;
    while (!fw_park(&seat->sleeper.parker, FW_FOREVER)) continue; /* its wake is on the way */
    return true;
}

bool fw_crew_step_aside(fw_seat *seat) {
    fw_pool *pool = seat->pool;
    fw_crew *crew = &pool->crew;
    fw_lock_acquire(&crew->lock);
    bool is_surplus =
        fw_load(&pool->has_surplus, FW_RELAXED) && !fw_load(&pool->is_dismissing, FW_RELAXED);
    if (is_surplus) {
        crew->enlisted--;
        seat->is_in_reserve = true;
        fw_list_append(&crew->reserve, &seat->reserve_link);
        publish_numbers(pool);
    }
    fw_lock_release(&crew->lock);
    if (!is_surplus) return true;
    fw_report_activity(seat, FW_ASLEEP);
    fw_idle_notify(&pool->idle); /* for the jobs that it leaves, and for the next surplus thread */
    return wait_in_reserve(seat);
}

bool fw_crew_retire(fw_seat *seat) {
    fw_pool *pool = seat->pool;
    fw_crew *crew = &pool->crew;
    fw_lock_acquire(&crew->lock);
    bool retires = crew->allowed > crew->core && crew->enlisted - crew->blocked > crew->core &&
                   fw_idle_withdraw(&pool->idle, &seat->sleeper);
    if (retires) {
        crew->allowed--;
        crew->enlisted--;
        publish_numbers(pool);
    }
    fw_lock_release(&crew->lock);
    return retires;
}

static void unlock_and_shed_surplus(fw_pool *pool) {
    publish_numbers(pool);
    fw_lock_release(&pool->crew.lock);
    if (fw_load(&pool->has_surplus, FW_RELAXED)) fw_idle_notify(&pool->idle);
}

fw_status fw_pool_resize(fw_pool *pool, int threads, int max_threads) {
    fw_status status = fw_check(pool);
    if (status != FW_OK) return status;
    fw_pool_options settings = pool->options;
    settings.threads = threads;
    settings.max_threads = max_threads;
    if ((status = fw_settle_sizes(&settings)) != FW_OK) return status;

    fw_crew *crew = &pool->crew;
    fw_lock_acquire(&crew->lock);
    int core = crew->core, most = crew->most;
    set_sizes(pool, settings.threads, settings.max_threads);
    status = enlist_missing(pool);
    if (status != FW_OK) set_sizes(pool, core, most);
    unlock_and_shed_surplus(pool);
    return status;
}

int fw_worker_count(const fw_pool *pool) {
    return pool ? fw_load(&pool->crew.index_limit, FW_RELAXED) : 0;
}

/* --- Blocking --- */

void fw_blocking_begin(void) {
    fw_seat *seat = fw_this_thread.seat;
    if (!seat || seat->blocking_depth++ > 0) return;
    fw_pool *pool = seat->pool;
    fw_lock_acquire(&pool->crew.lock);
    pool->crew.blocked++;
    enlist_missing(pool); /* without a spare it simply blocks */
    unlock_and_shed_surplus(pool);
}

void fw_blocking_end(void) {
    fw_seat *seat = fw_this_thread.seat;
    if (!seat || seat->blocking_depth == 0 || --seat->blocking_depth > 0) return;
    fw_lock_acquire(&seat->pool->crew.lock);
    seat->pool->crew.blocked--;
    unlock_and_shed_surplus(seat->pool);
}

bool fw_pool_stall_begin(fw_pool *pool) {
    fw_lock_acquire(&pool->crew.lock);
    bool leaves_a_thread = pool->crew.stalled + 1 < pool->crew.enlisted;
    if (leaves_a_thread) pool->crew.stalled++;
    fw_lock_release(&pool->crew.lock);
    return leaves_a_thread;
}

void fw_pool_stall_end(fw_pool *pool) {
    fw_lock_acquire(&pool->crew.lock);
    pool->crew.stalled--;
    fw_lock_release(&pool->crew.lock);
}
