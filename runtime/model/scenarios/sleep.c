/* pool/sleep.c with one deque, under the smallest worker loop that uses it. The jobs block until
 * all have started, so a job that waits while a worker sleeps is a deadlock. */
#include "pool/sleep.h"
#include "queues/deque.h"
#include "scenarios/scenario.h"

enum { MOST_WORKERS = 3 };

static fw_idle idle;
static fw_deque lane;
static fw_sleeper sleepers[MOST_WORKERS];
static int seat_uses[MOST_WORKERS]; /* written by whoever holds the seat, to show any overlap */
static fw_thread threads[MOST_WORKERS];
static parcel parcels[MOST_WORKERS];
static int worker_count, job_count;
static gate started;
static FW_ATOMIC(bool) is_over;

static bool may_have_work(fw_idle *self, bool is_final) {
    (void)self, (void)is_final;
    return fw_deque_size(&lane) > 0;
}

static void meet(void *its_parcel) {
    parcel_receive(its_parcel);
    gate_meet(&started, (uint32_t)job_count);
}

static bool find_job(fw_sleeper *self, fw_job *job) {
    if (self->has_job) {
        self->has_job = false;
        *job = self->job;
        return true;
    }
    return fw_deque_take(&lane, job, 1) ||
           (fw_idle_begin_search(&idle, self) && fw_deque_take(&lane, job, 1));
}

static void *work(void *arg) {
    fw_sleeper *self = arg;
    while (!fw_load(&is_over, FW_RELAXED)) {
        seat_uses[self - sleepers]++;
        fw_job job;
        if (find_job(self, &job)) {
            fw_idle_end_search(&idle, self);
            job.function(job.arg);
        } else {
            fw_idle_lie_down(&idle, self);
            if (!fw_park(&self->parker, FW_FOREVER)) break;
        }
    }
    return NULL;
}

static void start_workers(int count) {
    worker_count = count;
    job_count = 1 + (int)model_choose((unsigned)count);
    idle.most_searchers = 1 + model_choose((unsigned)count);
    idle.may_have_work = may_have_work;
    sleepers[0].wakes_last = true;
    for (int i = 0; i < count; i++) threads[i] = spawn(work, &sleepers[i]);
}

static void submit_jobs(bool may_hand_over) {
    for (int i = 0; i < job_count; i++) {
        fw_job job = {meet, parcel_send(&parcels[i])};
        if (may_hand_over && model_choose(2) && fw_idle_hand_over(&idle, job)) continue;
        CHECK(fw_deque_push(&lane, &job, 1));
        fw_idle_notify(&idle);
    }
}

static void finish(void) {
    gate_await(&started, (uint32_t)job_count);
    fw_store(&is_over, true, FW_RELAXED);
    for (int i = 0; i < worker_count; i++) fw_nudge(&sleepers[i].parker);
    for (int i = 0; i < worker_count; i++) fw_thread_join(threads[i]);
    check_delivered(parcels, job_count);
    fw_deque_destroy(&lane);
}

SCENARIO(sleep_one_worker, 5000) {
    start_workers(1);
    submit_jobs(false);
    finish();
}
EXHAUST(sleep_one_worker, 4);

SCENARIO(sleep_chain_of_wakes, 20000) {
    start_workers(2 + (int)model_choose(2));
    submit_jobs(false);
    finish();
}

static void *borrow(void *unused) {
    for (int round = 0; round < 2; round++) {
        fw_yield();
        fw_sleeper *sleeper = fw_idle_borrow(&idle);
        if (!sleeper) continue;
        seat_uses[sleeper - sleepers]++;
        fw_idle_lie_down(&idle, sleeper);
    }
    return unused;
}

SCENARIO(sleep_hand_over_and_borrow, 20000) {
    start_workers(1 + (int)model_choose(2));
    fw_thread borrower = spawn(borrow, NULL);
    submit_jobs(true);
    fw_thread_join(borrower);
    finish();
}
