/* Timers are futures held in a heap. One thread for each pool, started with its first timer, sleeps
 * until the earliest is due and passes it to the pool. A one-shot timer has a hold on the pool from
 * the start. A periodic one has none while it waits, so that the pool can be idle. */
#include <forkwise/timer.h>

#include "base/thread.h"
#include "queues/due.h"
#include "queues/heap.h"
#include "services/failure.h"
#include "services/pending.h"

/* The most timers that the thread takes out in one lock section. */
enum { BATCH = 64 };

/* As wakes_at: the thread will look at the heap before it sleeps again. */
#define AWAKE INT64_MIN

/* Under the list's lock. */
typedef struct timers {
    fw_pending periodic;   /* in the heap or not */
    size_t periodic_count; /* each has room kept for its return */
    fw_heap waiting;
    fw_instant wakes_at;
    fw_parker parker;
    fw_pool *pool; /* NULL until the thread has started */
    fw_thread thread;
    bool is_ending;
} timers;

typedef struct timer {
    fw_future future;
    fw_heap_node in_heap;
} timer;

typedef struct periodic_timer {
    timer timer;
    fw_pending_entry listing;
    fw_instant due; /* the runner's */
    fw_duration period;
    fw_repeat repeat;
} periodic_timer;

static timer *timer_of(fw_future *future) {
    return FW_CONTAINER_OF(future, timer, future);
}

static periodic_timer *periodic_of(fw_future *future) {
    return FW_CONTAINER_OF(future, periodic_timer, timer.future);
}

static void execute_periodic(fw_future *future);

static bool is_periodic(const fw_future *future) {
    return fw_future_type_of(future)->execute == execute_periodic;
}

/* The service. */

static void lock(timers *self) {
    fw_lock_acquire(&self->periodic.lock);
}

static void unlock(timers *self) {
    fw_lock_release(&self->periodic.lock);
}

static fw_instant first_due(timers *self) {
    return self->waiting.count > 0 ? fw_heap_first(&self->waiting)->key : FW_FOREVER;
}

/* Whoever takes a timer out of the heap gets a hold with it. Destruction waits for a periodic one
 * to have been cancelled, which takes this lock. */
static fw_future *hold(timer *taken) {
    if (is_periodic(&taken->future)) fw_pool_hold_more(taken->future.pool);
    return &taken->future;
}

static fw_future *take_first(timers *self) {
    timer *first = FW_CONTAINER_OF(fw_heap_pop(&self->waiting), timer, in_heap);
    fw_heap_shrink(&self->waiting, self->periodic_count);
    return hold(first);
}

static void *keep_time(void *arg) {
    timers *self = arg;
    fw_pool_adopt_thread(self->pool, "timer");
    for (lock(self); !self->is_ending; lock(self)) {
        fw_future *due[BATCH];
        size_t count = 0;
        fw_instant now = fw_now();
        while (count < BATCH && first_due(self) <= now) due[count++] = take_first(self);
        fw_instant wakes_at = self->wakes_at = count > 0 ? AWAKE : first_due(self);
        unlock(self);
        for (size_t i = 0; i < count; i++) fw_future_make_ready(due[i]);
        if (count == 0) fw_park(&self->parker, wakes_at);
    }
    unlock(self);
    return NULL;
}

static fw_future *take_any(timers *self) {
    lock(self);
    fw_future *future = self->waiting.count > 0 ? take_first(self) : NULL;
    unlock(self);
    return future;
}

static size_t on_shutdown(fw_service *service, bool now) {
    timers *self = (timers *)service;
    size_t cancelled = fw_pending_cancel(&self->periodic);
    for (fw_future *future; now && (future = take_any(self));)
        cancelled += fw_future_drop_held(future);
    return cancelled;
}

static void on_destroy(fw_service *service) {
    timers *self = (timers *)service;
    lock(self);
    self->is_ending = true;
    unlock(self);
    fw_unpark(&self->parker);
    if (self->pool) fw_thread_join(self->thread);
    fw_heap_free(&self->waiting);
    fw_pending_free(&self->periodic);
}

static const fw_service_type service_type = {on_shutdown, on_destroy};

static timers *timers_of(const fw_future *future) {
    return (timers *)fw_pending_of(future->pool, &service_type);
}

/* Needs the lock. */
static void insert(timers *self, fw_future *added, fw_instant due) {
    fw_heap_insert(&self->waiting, &timer_of(added)->in_heap, due);
    if (due >= self->wakes_at) return;
    self->wakes_at = AWAKE;
    fw_unpark(&self->parker);
}

/* Needs the lock. Gets everything that one more timer needs, the hold last. */
static fw_status admit(timers *self, fw_pool *pool, bool repeats) {
    if (repeats && fw_pool_is_shut_down(pool)) return FW_SHUT_DOWN;
    if (!fw_heap_reserve(&self->waiting, self->periodic_count + 1) ||
        (repeats && !fw_pending_reserve(&self->periodic)))
        return FW_NO_MEMORY;
    if (!self->pool) {
        self->pool = pool;
        self->wakes_at = AWAKE;
        if (fw_thread_start(&self->thread, 0, keep_time, self) != FW_OK) self->pool = NULL;
    }
    return self->pool ? fw_pending_admit(&self->periodic, pool) : FW_NO_THREAD;
}

static fw_status start(fw_future *made, fw_future **handle, fw_instant due) {
    fw_pool *pool = made->pool;
    bool repeats = is_periodic(made);
    timers *self = (timers *)fw_pending_obtain(pool, &service_type, sizeof *self);
    if (!self) return fw_future_refuse(made, handle, FW_NO_MEMORY);
    fw_future_hand_out(made, handle);
    lock(self);
    fw_status status = admit(self, pool, repeats);
    if (status == FW_OK) {
        if (repeats) periodic_of(made)->listing = fw_pending_add(&self->periodic, made);
        self->periodic_count += repeats;
        insert(self, made, due);
    }
    unlock(self);
    if (status != FW_OK) return fw_future_refuse(made, handle, status);
    if (repeats) fw_pool_end_hold(pool, FW_ABANDONED);
    return FW_OK;
}

static bool detach(fw_future *future) {
    timers *self = timers_of(future);
    timer *detached = timer_of(future);
    lock(self);
    bool is_waiting = detached->in_heap.position != 0;
    if (is_waiting) {
        fw_heap_remove(&self->waiting, &detached->in_heap);
        fw_heap_shrink(&self->waiting, self->periodic_count);
        hold(detached);
    }
    unlock(self);
    return is_waiting;
}

static void vacate(fw_future *future) {
    fw_pending_vacate(future->pool, &service_type);
}

/* One-shot timers. */

static void execute_once(fw_future *future) {
    vacate(future);
    fw_future_execute(future);
}

fw_status fw_schedule_at(fw_pool *pool, fw_future **future, const fw_action *action,
                         int64_t instant) {
    static const fw_future_type type = {FW_FUTURE_WORK, .execute = execute_once, .detach = detach,
                                        .retire = vacate};
    fw_status status = fw_action_check(pool, action);
    if (status != FW_OK) return fw_future_refuse(NULL, future, status);
    fw_future *made = fw_future_create(sizeof(timer), &type, FW_HELD, pool, action);
    return made ? start(made, future, instant) : fw_future_refuse(NULL, future, FW_NO_MEMORY);
}

fw_status fw_schedule(fw_pool *pool, fw_future **future, const fw_action *action,
                      fw_duration delay) {
    if (delay < 0) return fw_future_refuse(NULL, future, FW_BAD_DURATION);
    return fw_schedule_at(pool, future, action, fw_due_after(delay));
}

/* Periodic timers. One returns to the heap only after its run, so its runs cannot overlap. */

static fw_instant next_due(const periodic_timer *periodic) {
    if (periodic->repeat == FW_FIXED_DELAY) return fw_due_after(periodic->period);
    fw_instant last = periodic->due, next;
    if (periodic->repeat == FW_FIXED_RATE)
        last += (fw_now() - last) / periodic->period * periodic->period;
    return __builtin_add_overflow(last, periodic->period, &next) ? FW_FOREVER : next;
}

/* One lock section, so that a shutdown either shows here or finds the timer held. */
static bool rearm(fw_future *future) {
    periodic_timer *periodic = periodic_of(future);
    timers *self = timers_of(future);
    fw_instant due = periodic->due = next_due(periodic);
    fw_store(&future->work.runner, -1, FW_RELAXED);
    lock(self);
    bool is_rearmed = !fw_pool_is_shut_down(future->pool) &&
                      fw_completion_advance(&future->completion, FW_STARTED, FW_HELD);
    if (is_rearmed) {
        fw_future_retain(future);
        insert(self, future, due);
    }
    unlock(self);
    return is_rearmed;
}

static void retire(fw_future *future) {
    vacate(future);
    timers *self = timers_of(future);
    lock(self);
    self->periodic_count--;
    unlock(self);
    fw_pending_leave(periodic_of(future)->listing);
}

static void end_run(fw_future *future) {
    if (rearm(future)) return;
    retire(future);
    fw_future_clean_up(future);
    fw_future_settle(future, FW_CANCELLED);
}

static void execute_periodic(fw_future *future) {
    void *dropped = NULL;
    int error = fw_future_call(future, &dropped);
    if (error && !(fw_completion_state(&future->completion) & FW_IS_CANCELLED))
        fw_report_failure(future->pool, error);
    end_run(future);
    fw_future_release(future);
}

/* A policy discards one run, and never the timer. */
static bool drop_run(fw_work *work, fw_status why) {
    if (why != FW_DISCARDED) return fw_future_drop_work(work, why);
    fw_future *future = FW_CONTAINER_OF(work, fw_future, work);
    bool is_dropped = fw_completion_advance(&future->completion, FW_QUEUED, FW_STARTED);
    if (is_dropped)
        end_run(future);
    else
        fw_completion_await_unpin(&future->completion);
    fw_future_release(future);
    return is_dropped;
}

fw_status fw_schedule_every(fw_pool *pool, fw_future **future, const fw_action *action,
                            fw_duration delay, fw_duration period, fw_repeat repeat) {
    static const fw_future_type type = {
        {fw_future_run_work, drop_run, fw_future_is_stale, fw_future_end_preference, false},
        .execute = execute_periodic,
        .detach = detach,
        .retire = retire};
    fw_status status = fw_action_check(pool, action);
    if (delay < 0 || period <= 0) status = FW_BAD_DURATION;
    if ((unsigned)repeat > FW_FIXED_DELAY) status = FW_BAD_REPEAT;
    if (status != FW_OK) return fw_future_refuse(NULL, future, status);
    periodic_timer *made = fw_future_create(sizeof *made, &type, FW_HELD, pool, action);
    if (!made) return fw_future_refuse(NULL, future, FW_NO_MEMORY);
    made->due = fw_due_after(delay);
    made->period = period;
    made->repeat = repeat;
    return start(&made->timer.future, future, made->due);
}
