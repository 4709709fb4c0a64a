/* queues/deque.c, as a worker's deque and as a submission injector. */
#include "queues/deque.h"
#include "base/lock.h"
#include "scenarios/scenario.h"

enum { JOBS = 6, BATCH = 3 };

static fw_deque deque;
static parcel parcels[JOBS];

static fw_job job_for(int index) {
    return (fw_job){parcel_receive, parcel_send(&parcels[index])};
}

static void push(int index) {
    fw_job job = job_for(index);
    CHECK(fw_deque_push(&deque, &job, 1));
}

static void run(fw_job job) {
    CHECK(job.function == parcel_receive && job.arg);
    job.function(job.arg);
}

static bool pop(void) {
    fw_job job;
    bool is_popped = fw_deque_pop(&deque, &job);
    if (is_popped) run(job);
    return is_popped;
}

static void *take_twice(void *most) {
    for (int round = 0; round < 2; round++) {
        fw_job jobs[BATCH];
        size_t count = fw_deque_take(&deque, jobs, (size_t)most);
        for (size_t i = 0; i < count; i++) run(jobs[i]);
    }
    return NULL;
}

/* Most executions take the indices across their wrap. */
static void start_near_the_wrap(void) {
    deque.head = deque.tail = deque.known_head = 0 - (size_t)model_choose(4);
}

static void finish(void) {
    while (pop()) continue;
    check_delivered(parcels, JOBS);
    fw_deque_destroy(&deque);
}

SCENARIO(deque_last_jobs, 10000) {
    push(0);
    push(1);
    fw_thread thief = spawn(take_twice, (void *)1);
    pop();
    push(2);
    pop();
    fw_thread_join(thief);
    finish();
}
EXHAUST(deque_last_jobs, 4);

/* The ring starts with two slots, so it both grows and reuses slots under the thieves. */
SCENARIO(deque_growth_and_wrap, 30000) {
    start_near_the_wrap();
    fw_thread thieves[] = {spawn(take_twice, (void *)1), spawn(take_twice, (void *)1)};
    for (int index = 0; index < JOBS; index++) {
        push(index);
        while (model_choose(4) == 0) pop();
    }
    for (int i = 0; i < 2; i++) fw_thread_join(thieves[i]);
    finish();
}

/* As on `fifo`: the owner takes its oldest, and thieves take batches. */
SCENARIO(deque_oldest_first, 20000) {
    start_near_the_wrap();
    fw_thread thieves[] = {spawn(take_twice, (void *)BATCH), spawn(take_twice, (void *)1)};
    for (int index = 0; index < JOBS; index++) {
        push(index);
        for (fw_job job; model_choose(4) == 0 && fw_deque_take_own(&deque, &job);) run(job);
    }
    for (int i = 0; i < 2; i++) fw_thread_join(thieves[i]);
    finish();
}

static fw_lock counters;

/* Submits what a capacity of four has room for, in two goes. */
static void *submit(void *first) {
    for (int index = (int)(intptr_t)first, wanted = 1; wanted < BATCH; index += wanted++) {
        fw_job jobs[BATCH];
        fw_lock_acquire(&counters);
        size_t count = fw_deque_room(&deque, (size_t)wanted, 4);
        for (size_t i = 0; i < count; i++) jobs[i] = job_for(index + (int)i);
        CHECK(fw_deque_push(&deque, jobs, count));
        CHECK(fw_deque_size(&deque) <= 4);
        fw_lock_release(&counters);
    }
    return NULL;
}

SCENARIO(injector_batches, 20000) {
    start_near_the_wrap();
    fw_thread others[] = {spawn(take_twice, (void *)BATCH), spawn(take_twice, (void *)BATCH),
                          spawn(submit, (void *)BATCH)};
    submit(0);
    for (int i = 0; i < 3; i++) fw_thread_join(others[i]);
    finish();
}
