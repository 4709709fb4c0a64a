/* base/: the lock, the parker, the shared barrier, and waits that can time out or be stopped. */
#include "base/barrier.h"
#include "base/waiter.h"
#include "scenarios/scenario.h"

#include <stdlib.h>

typedef struct shared {
    fw_lock lock;
    int users;
} shared;

/* The last user frees the lock, perhaps before the one before it has left fw_lock_release. */
static void *leave(void *arg) {
    shared *self = arg;
    fw_lock_acquire(&self->lock);
    bool is_last = --self->users == 0;
    while (model_choose(8) != 0) fw_yield(); /* long enough for the others to sleep */
    fw_lock_release(&self->lock);
    if (is_last) free(self);
    return NULL;
}

SCENARIO(lock_excludes_and_wakes, 10000) {
    shared *self = calloc(1, sizeof *self);
    self->users = 3;
    fw_thread others[] = {spawn(leave, self), spawn(leave, self)};
    leave(self);
    for (int i = 0; i < 2; i++) fw_thread_join(others[i]);
}

static parcel message;

static void *nudge_and_wake(void *parker) {
    if (model_choose(2)) fw_nudge(parker);
    parcel_send(&message);
    fw_unpark(parker);
    return NULL;
}

SCENARIO(parker_keeps_its_wake, 5000) {
    fw_parker *parker = calloc(1, sizeof *parker);
    fw_thread waker = spawn(nudge_and_wake, parker);
    fw_instant deadline = model_choose(2) ? fw_deadline(FW_SECOND) : FW_FOREVER;
    while (!fw_park(parker, deadline)) deadline = FW_FOREVER;
    parcel_receive(&message);
    free(parker);
    fw_thread_join(waker);
}
EXHAUST(parker_keeps_its_wake, 8);

static fw_barrier barrier;
static FW_ATOMIC(bool) has_withdrawn, has_marked;
static bool saw_mark;

static void *withdraw(void *unused) {
    fw_store(&has_withdrawn, true, FW_RELAXED);
    fw_light_barrier();
    saw_mark = fw_load(&has_marked, FW_RELAXED);
    return unused;
}

static void *run_barrier(void *unused) {
    fw_barrier_try(&barrier);
    return unused;
}

/* Another thread's barrier serves as well as one's own, if it began after the stamp. */
SCENARIO(barrier_is_shared, 20000) {
    fw_thread others[] = {spawn(withdraw, NULL), spawn(run_barrier, NULL)};
    fw_store(&has_marked, true, FW_RELAXED);
    uint64_t stamp = fw_barrier_stamp(&barrier);
    if (model_choose(2)) fw_barrier_run(&barrier);
    bool takes = fw_barrier_has_passed(&barrier, stamp) && !fw_load(&has_withdrawn, FW_RELAXED);
    for (int i = 0; i < 2; i++) fw_thread_join(others[i]);
    CHECK(saw_mark || !takes);
}

static fw_lock lock;
static fw_list waiters;
static fw_stop stop;
static bool was_chosen;

static void *wake_one(void *unused) {
    fw_lock_acquire(&lock);
    was_chosen = waiters.first != NULL;
    fw_wake_all(&waiters);
    fw_lock_release(&lock);
    return unused;
}

static void *request_stop(void *unused) {
    parcel_send(&message);
    fw_stop_request(&stop);
    return unused;
}

/* A wake is never swallowed by a timeout or a stop, and a stop always ends the wait. */
SCENARIO(wait_ends_once, 10000) {
    fw_scope scope = {&stop, NULL};
    fw_scope_swap(&scope);
    fw_thread others[] = {spawn(wake_one, NULL), spawn(request_stop, NULL)};
    fw_lock_acquire(&lock);
    fw_status status =
        fw_wait_in(&waiters, &lock, model_choose(2) ? fw_deadline(FW_SECOND) : FW_FOREVER);
    fw_lock_release(&lock);
    if (status == FW_STOPPED) parcel_receive(&message);
    for (int i = 0; i < 2; i++) fw_thread_join(others[i]);
    CHECK((status == FW_OK) == was_chosen && !waiters.first);
}
