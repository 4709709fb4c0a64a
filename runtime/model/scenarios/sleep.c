/* Sleep and wake. The jobs block until all have started, so a job that waits while a permit is free
 * is a deadlock. */
#include "scenarios/pools.h"

enum { MOST_WORKERS = 3 };

static fw_pool *pool;
static parcel parcels[MOST_WORKERS];
static int job_count;
static gate started;

static void meet(void *its_parcel) {
    parcel_receive(its_parcel);
    gate_meet(&started, (uint32_t)job_count);
}

static void nothing(void *unused) {
    (void)unused;
}

/* A first job leaves the workers on their way to sleep when the others come. */
static void start_workers(int count) {
    pool = pool_with((fw_pool_options){.threads = count, .borrow_seats = FW_ON});
    job_count = 1 + (int)model_choose((unsigned)count);
    CHECK_OK(fw_execute(pool, nothing, NULL));
}

static void submit_jobs(void) {
    for (int i = 0; i < job_count; i++) {
        while (model_choose(4) != 0) fw_yield();
        CHECK_OK(fw_execute(pool, meet, parcel_send(&parcels[i])));
    }
    gate_await(&started, (uint32_t)job_count);
}

static void finish(void) {
    fw_pool_destroy(pool);
    check_delivered(parcels, job_count);
}

SCENARIO(sleep_one_worker, 10000) {
    start_workers(1);
    submit_jobs();
    finish();
}

SCENARIO(sleep_chain_of_wakes, 6000) {
    start_workers(2 + (int)model_choose(2));
    submit_jobs();
    finish();
}

static int seat_uses[8]; /* written by whoever holds the seat, to show any overlap */

FW_VOID_TASK(use_seat) {
    seat_uses[fw_worker_index()]++;
}

static void *borrow(void *unused) {
    for (int round = 0; round < 2; round++) CHECK_OK(FW_RUN(pool, NULL, use_seat));
    return unused;
}

/* A caller takes a free permit, or one that a worker must give up, or none. */
SCENARIO(sleep_beside_callers, 4000) {
    start_workers(1 + (int)model_choose(2));
    fw_thread callers[] = {spawn(borrow, NULL), spawn(borrow, NULL)};
    submit_jobs();
    for (int i = 0; i < 2; i++) fw_thread_join(callers[i]);
    finish();
}
