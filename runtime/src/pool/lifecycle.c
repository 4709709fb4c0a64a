/* A pool's creation, resizing, shutdown and destruction, and the services that hear of them. */
#include "base/memory.h"
#include "pool/awaited.h"
#include "pool/backlog.h"
#include "pool/counters.h"
#include "pool/line.h"
#include "pool/seat.h"
#include "pool/settings.h"
#include "pool/sleep.h"
#include "pool/stall.h"
#include "pool/theft.h"
#include "pool/threads.h"
#include "pool/worker.h"

#include <stdio.h>
#include <stdlib.h>

/* --- Creation --- */

/* A power of two, with an injector for each likely producer. One injector makes a capacity exact.
 */
static unsigned injectors_for(const fw_pool_options *settings) {
    enum { FEWEST_INJECTORS = 4, MOST_INJECTORS = 64 };
    if (settings->capacity > 0 && fw_scheduler_table_of(settings->scheduler)->steal) return 1;
    unsigned injectors = FEWEST_INJECTORS;
    while (injectors < MOST_INJECTORS && injectors < (unsigned)settings->threads) injectors *= 2;
    return injectors;
}

static bool has_sleepers(fw_worker_queues *worker) {
    return fw_wakeable(fw_seat_of(&worker->forks)->pool) > 0;
}

/* After a change that may let a thread start, or leave the pool with too few. */
static void look_again(fw_pool *pool) {
    fw_take_last_look(pool);
    fw_line_made_room(pool);
    fw_stalls_review();
}

/* A start that fails again lists the retry again. */
static void retry_start(fw_retry *retry) {
    fw_pool *pool = FW_CONTAINER_OF(retry, fw_pool, retry);
    fw_permits_lock(pool);
    pool->threads.has_start_failed = false;
    fw_permits_unlock(pool, 0);
    look_again(pool);
}

static void configure(fw_pool *pool, const fw_pool_options *settings) {
    pool->options = *settings;
    snprintf(pool->name, sizeof pool->name, "%s", settings->name);
    pool->options.name = pool->name;
    pool->generation = fw_generation;
    pool->scheduler = fw_scheduler_table_of(settings->scheduler);
    pool->injector_count = injectors_for(settings);
    bool has_barrier = settings->membarrier == FW_ON && fw_heavy_barrier_register();
    pool->host = (fw_host){&pool->options, has_barrier ? &pool->barrier : NULL, fw_announce_forks,
                           fw_give_back_fork, has_sleepers};
    pool->can_block = settings->when_full == FW_BLOCK || settings->when_full == FW_CUSTOM;
    pool->scope.stop = &pool->stop;
    pool->is_bounded = settings->capacity > 0 || settings->queue == FW_SYNCHRONOUS_QUEUE;
    pool->thread_main = fw_worker_main;
    /* A hand-off queue can reach only sleepers. */
    pool->spin_limit =
        settings->queue == FW_SYNCHRONOUS_QUEUE ? 0 : settings->spin_us * FW_MICROSECOND;
    pool->retry.attempt = retry_start;
    pool->keeper.remind = fw_backlog_shrink_later;
    fw_slabs_add_keeper(&pool->keeper);
    pool->threads.awaited.item_size = sizeof(fw_work *);
}

static fw_status start(fw_pool *pool) {
    pool->outside_counters =
        fw_allocate_lines(pool->injector_count * sizeof *pool->outside_counters);
    if (!pool->outside_counters) return FW_NO_MEMORY;
    for (unsigned injector = 0; injector < pool->injector_count; injector++)
        pool->outside_counters[injector].injector = injector;
    fw_status status = pool->scheduler->create(&pool->queues, &pool->options, pool->injector_count);
    if (status != FW_OK) return status;
    for (unsigned index = 0; pool->queues->injectors && index < pool->injector_count; index++)
        pool->queues->injectors[index].shrink_at = &pool->shrink_at;
    return fw_threads_start(pool);
}

static void release(fw_pool *pool) {
    fw_retry_cancel(&pool->retry);
    fw_awaited_free(pool);
    fw_slabs_remove_keeper(&pool->keeper);
    for (int index = 0; index < fw_seat_count(pool); index++) fw_seat_destroy(pool->seats[index]);
    if (pool->queues) pool->scheduler->destroy(pool->queues);
    free(pool->outside_counters);
    free(pool);
}

fw_status fw_pool_create_from(fw_pool **created, const fw_pool_options *options, size_t size,
                              const void *origin, bool is_default) {
    if (!created) return FW_NULL_ARGUMENT;
    *created = NULL;
    fw_inheritance inheritance;
    fw_inheritance_capture(&inheritance, is_default);
    fw_pool_options settings;
    fw_status status = fw_settle_options(&settings, options, size, &inheritance.cpus);
    if (status != FW_OK) return status;
    fw_pool *pool = fw_allocate_lines(sizeof *pool);
    if (!pool) return FW_NO_MEMORY;
    pool->inheritance = inheritance;
    if (settings.pin_threads == FW_ON) fw_pinning_init(&pool->pinning, &inheritance.cpus, "");
    pool->origin = origin;
    configure(pool, &settings);
    status = start(pool);
    pool->options.distances = NULL; /* the seats have taken what they need */
    if (status == FW_OK) {
        *created = pool;
    } else {
        fw_threads_stop(pool);
        release(pool);
    }
    return status;
}

fw_status fw_pool_create_sized(fw_pool **created, const fw_pool_options *options, size_t size) {
    return fw_pool_create_from(created, options, size, NULL, false);
}

fw_status fw_pool_resize(fw_pool *pool, int threads, int max_threads) {
    fw_status status = fw_check(pool);
    if (status != FW_OK) return status;
    fw_pool_options settings = pool->options;
    settings.threads = threads;
    settings.max_threads = max_threads;
    if ((status = fw_settle_sizes(&settings, &pool->inheritance.cpus)) != FW_OK) return status;
    fw_permits_lock(pool);
    if (pool->threads.is_stopping)
        status = FW_SHUT_DOWN;
    else
        status = fw_threads_resize(pool, settings.threads, settings.max_threads);
    fw_permits_unlock(pool, 0);
    look_again(pool);
    return status;
}

const void *fw_pool_origin(const fw_pool *pool) {
    return pool->origin;
}

fw_float_mode fw_pool_float_mode(const fw_pool *pool) {
    return pool->inheritance.float_mode;
}

void fw_pool_adopt_thread(const fw_pool *pool, const char *name_suffix) {
    fw_thread_name(pool->name, name_suffix);
    fw_inheritance_apply(&pool->inheritance, pool->options.block_signals == FW_ON);
}

const fw_pool_options *fw_pool_settings(const fw_pool *pool) {
    return &pool->options;
}

const fw_scope *fw_pool_scope(const fw_pool *pool) {
    return &pool->scope;
}

/* --- Services --- */

fw_service *fw_pool_find_service(fw_pool *pool, const fw_service_type *type) {
    fw_service *service = fw_load(&pool->services, FW_ACQUIRE);
    while (service && service->type != type) service = service->next;
    return service;
}

fw_service *fw_pool_attach_service(fw_pool *pool, fw_service *service) {
    fw_lock_acquire(&pool->lock);
    fw_service *attached = fw_pool_find_service(pool, service->type);
    if (!attached) {
        service->next = fw_load(&pool->services, FW_RELAXED);
        fw_store(&pool->services, service, FW_RELEASE);
    }
    fw_lock_release(&pool->lock);
    return attached ? attached : service;
}

/* --- Shutdown --- */

static size_t cancel_backlog(fw_pool *pool) {
    size_t cancelled = 0;
    for (fw_job job; fw_backlog_evict(pool, &job);) {
        cancelled += fw_job_drop(pool, job, FW_CANCELLED);
        fw_pool_end_hold(pool, FW_ENDED_UNRUN);
    }
    return cancelled;
}

/* The shutdown has a hold, so that no other thread destroys the pool under it. */
static size_t shut_down(fw_pool *pool, fw_phase phase) {
    fw_pool_hold_more(pool);
    fw_lock_acquire(&pool->lock);
    if (phase > fw_load(&pool->phase, FW_RELAXED)) fw_store(&pool->phase, phase, FW_RELEASE);
    fw_lock_release(&pool->lock);
    fw_counters_pass_all(pool);
    fw_permits_lock(pool); /* which ends every offer of a seat */
    fw_lock_release(&pool->threads.lock);
    fw_line_refuse_submitters(pool);

    /* Cancelling comes first: a task that is stopped would free its worker for the next. */
    bool now = phase == FW_STOPPING;
    size_t cancelled = now ? cancel_backlog(pool) : 0;
    fw_visit visit; /* for the cleanups, as in fw_job_drop */
    fw_visit_as_is(&visit, pool);
    for (fw_service *service = fw_load(&pool->services, FW_ACQUIRE); service;
         service = service->next)
        cancelled += service->type->on_shutdown(service, now);
    fw_visit_end(&visit);
    if (now) fw_stop_request(&pool->stop);

    fw_lock_acquire(&pool->lock);
    pool->is_sealed = true;
    fw_lock_release(&pool->lock);
    fw_pool_end_hold(pool, FW_ABANDONED);
    return cancelled;
}

fw_status fw_pool_shutdown(fw_pool *pool) {
    fw_status status = fw_check(pool);
    if (status == FW_OK) shut_down(pool, FW_DRAINING);
    return status;
}

fw_status fw_pool_shutdown_now(fw_pool *pool, size_t *never_started) {
    fw_status status = fw_check(pool);
    size_t cancelled = status == FW_OK ? shut_down(pool, FW_STOPPING) : 0;
    if (never_started) *never_started = cancelled;
    return status;
}

bool fw_pool_is_shut_down(const fw_pool *pool) {
    return fw_check(pool) != FW_OK || fw_load(&pool->phase, FW_ACQUIRE) != FW_RUNNING;
}

/* --- Destruction --- */

/* Other threads' waits end with the last task, and they need the lock once more to leave. */
static void await_other_waiters(fw_pool *pool) {
    for (bool has_waiters = true; has_waiters;) {
        fw_lock_acquire(&pool->lock);
        has_waiters = fw_load(&pool->idle_waiter_count, FW_RELAXED) > 0;
        fw_wake_all(&pool->idle_waiters);
        fw_lock_release(&pool->lock);
        if (has_waiters) fw_yield();
    }
}

fw_status fw_pool_destroy(fw_pool *pool) {
    if (!pool) return FW_OK;
    fw_status status = fw_pool_check_outside(pool);
    if (status != FW_OK) return status;
    shut_down(pool, FW_DRAINING);
    const fw_scope *scope = fw_scope_swap(NULL); /* a stop request cannot end this wait */
    fw_quiescence_await(pool, true, FW_FOREVER);
    fw_scope_swap(scope);
    fw_store(&pool->phase, FW_STOPPING, FW_RELAXED); /* not even an exit hook may submit now */
    fw_threads_stop(pool);
    for (fw_service *service = fw_load(&pool->services, FW_ACQUIRE), *next; service;
         service = next) {
        next = service->next;
        service->type->on_destroy(service);
    }
    fw_counters_pass_all(pool);
    await_other_waiters(pool);
    release(pool);
    return FW_OK;
}
