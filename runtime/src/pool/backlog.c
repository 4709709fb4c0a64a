#include "pool/backlog.h"

#include "pool/counters.h"
#include "pool/line.h"
#include "pool/sleep.h"

size_t fw_backlog_count(fw_pool *pool, size_t enough) {
    size_t size = fw_line_size(pool, FW_FOR_ROOM) + fw_line_size(pool, FW_FOR_WORKER) +
                  pool->scheduler->size(pool->queues);
    int count = pool->scheduler->steal ? fw_seat_count(pool) : 0;
    const fw_seat *own = fw_seat_in(pool);
    for (int step = 0; step < count && size < enough; step++) {
        int index = step + (own ? own->index : 0);
        fw_worker_queues *worker = &pool->seats[index < count ? index : index - count]->queues;
        size += fw_worker_jobs(worker);
    }
    return size;
}

/* In the direction that jobs move, so that none slips past. */
bool fw_backlog_evict(fw_pool *pool, fw_job *job) {
    if (fw_is_job(*job = fw_line_evict(pool)) || pool->scheduler->evict(pool->queues, job))
        return true;
    for (int index = 0; index < fw_seat_count(pool); index++) {
        fw_worker_queues *worker = &pool->seats[index]->queues;
        if (fw_deque_take(&worker->intake, job, 1) || fw_deque_take(&worker->local, job, 1))
            return true;
    }
    return false;
}

/* --- Upkeep of the deques --- */

typedef void upkeep(fw_deque *deque, void *context);

static void keep_up_seat(fw_seat *seat, upkeep *step, void *context) {
    step(&seat->queues.local, context);
    step(&seat->queues.intake, context);
}

static void keep_up_injectors(fw_pool *pool, upkeep *step, void *context) {
    for (unsigned index = 0; pool->queues->injectors && index < pool->injector_count; index++) {
        fw_lock_acquire(&pool->outside_counters[index].lock);
        step(&pool->queues->injectors[index], context);
        fw_lock_release(&pool->outside_counters[index].lock);
    }
}

static void shrink(fw_deque *deque, void *is_done) {
    if (!fw_deque_shrink(deque)) *(bool *)is_done = false;
}

/* A seat that another thread holds waits for a later round. */
void fw_backlog_shrink(fw_pool *pool, fw_seat *own) {
    fw_instant due = fw_load(&pool->shrink_at, FW_RELAXED);
    if (!due || !fw_deadline_passed(due) ||
        !fw_compare_exchange(&pool->shrink_at, &due, 0, FW_RELAXED, FW_RELAXED))
        return;
    bool is_done = fw_slabs_trim();
    keep_up_injectors(pool, shrink, &is_done);
    fw_permits_lock(pool);
    for (int index = 0; index < fw_seat_count(pool); index++) {
        fw_seat *seat = pool->seats[index];
        if (seat == own || seat->state == FW_SEAT_IDLE)
            keep_up_seat(seat, shrink, &is_done);
        else if (fw_deque_is_large(&seat->queues.local))
            is_done = false;
    }
    fw_lock_release(&pool->threads.lock);
    if (!is_done) fw_store(&pool->shrink_at, fw_deadline(FW_SHRINK_DELAY), FW_RELAXED);
    if (fw_backlog_size(pool) > 0) fw_notify(pool);
}

/* The nudges have the sleepers set their alarms. */
void fw_backlog_shrink_later(fw_slab_keeper *keeper) {
    fw_pool *pool = FW_CONTAINER_OF(keeper, fw_pool, keeper);
    fw_instant unset = 0;
    if (!fw_compare_exchange(&pool->shrink_at, &unset, fw_deadline(FW_SHRINK_DELAY), FW_RELAXED,
                             FW_RELAXED))
        return;
    for (int index = 0; index < fw_seat_count(pool); index++) fw_nudge(&pool->seats[index]->parker);
}

/* --- Stale work: a deque cannot give up a job from its middle. --- */

/* A sweep waits for this many more stale jobs than the last one found live, which pays for it. */
enum { FEWEST_TO_SWEEP = 64 };

typedef struct sweep {
    fw_list stale;
    int64_t live;
} sweep;

static bool take_if_stale(fw_job job, void *a_sweep) {
    sweep *self = a_sweep;
    fw_work *work = fw_work_of(job);
    bool is_stale = work && work->type->is_stale && work->type->is_stale(work);
    if (is_stale) fw_list_append(&self->stale, &work->link);
    self->live += !is_stale;
    return is_stale;
}

static void sweep_deque(fw_deque *deque, void *a_sweep) {
    fw_deque_filter(deque, take_if_stale, a_sweep);
}

bool fw_pool_withdraw(fw_pool *pool, fw_work *work) {
    if (fw_line_remove(pool, work)) return true;
    fw_seat *seat = fw_seat_in(pool);
    if (pool->scheduler->remove(pool->queues, seat ? &seat->queues : NULL, fw_job_of(work))) {
        fw_line_made_room(pool);
        return true;
    }
    if (seat) /* a seat's count has one writer */
        fw_store(&seat->counters.stale, fw_load(&seat->counters.stale, FW_RELAXED) + 1, FW_RELAXED);
    else
        fw_fetch_add(&fw_counters_of_thread(pool)->stale, 1, FW_RELAXED);
    return false;
}

void fw_pool_sweep(fw_pool *pool) {
    fw_counters *counters = fw_counters_of_thread(pool);
    if (fw_load(&counters->stale, FW_RELAXED) < FEWEST_TO_SWEEP || !pool->queues->injectors) return;
    sweep found = {{NULL, NULL}, 0};
    fw_seat *seat = fw_seat_in(pool);
    if (seat) keep_up_seat(seat, sweep_deque, &found);
    keep_up_injectors(pool, sweep_deque, &found);
    fw_store(&counters->stale, -found.live, FW_RELAXED);
    if (found.live > 0) fw_notify(pool);
    fw_line_made_room(pool);
    for (fw_link *link; (link = fw_list_pop(&found.stale));) {
        fw_job_drop(pool, fw_job_of(FW_CONTAINER_OF(link, fw_work, link)), FW_CANCELLED);
        fw_pool_end_hold(pool, FW_COMPLETED); /* as when a worker comes upon it */
    }
}
