#include "support/durations.h"
#include "support/submitting.h"
#include "support/tally.h"

#include <pthread.h>
#include <semaphore.h>

enum { PRODUCERS, BATCH };
enum { MOST_PRODUCERS = 1024, LARGEST_BATCH = 4096 };

typedef struct producer {
    _Alignas(128) pthread_t thread;
    sem_t go;
    const fw_trial *trial;
    int64_t index;
    uint64_t refusals;
    fw_status status;
} producer;

/* The caller is the first producer. The others' threads start in the first run, and stay. */
static producer *producers;
static int64_t producer_count, started;
static sem_t produced;
static bool stopping;
static int64_t task_ns;

static void task(void *number) {
    work_for(task_ns);
    tally_task((uintptr_t)number);
}

static fw_status submit_batch(producer *self, void *const *numbers, size_t count) {
    fw_pool *pool = self->trial->pool;
    size_t accepted = 0;
    fw_status status =
        count == 1 ? FW_REJECTED : fw_execute_batch(pool, task, numbers, count, &accepted);
    if (status != FW_REJECTED) return status;
    for (status = FW_OK; status == FW_OK && accepted < count; accepted++)
        status = submit_until_accepted(pool, task, numbers[accepted], &self->refusals);
    return status;
}

/* Submits every producers-th number, downwards, and ends with its own index. */
static void produce(producer *self) {
    /* They wake each other down a tree, so that many start nearly at once. */
    for (int64_t child = 2 * self->index + 1; child <= 2 * self->index + 2; child++)
        if (child < producer_count) sem_post(&producers[child].go);
    self->refusals = 0;
    const int64_t size = self->trial->size, step = self->trial->parameters[PRODUCERS];
    const size_t batch = (size_t)self->trial->parameters[BATCH];
    void *numbers[LARGEST_BATCH];
    int64_t left = (size - self->index + step - 1) / step;
    fw_status status = FW_OK;
    while (left > 0 && status == FW_OK) {
        size_t count = 0;
        while (count < batch && left > 0)
            numbers[count++] = as_argument(self->index + --left * step);
        status = submit_batch(self, numbers, count);
    }
    self->status = status;
}

static void *produce_in_each_run(void *argument) {
    producer *self = argument;
    for (;;) {
        while (sem_wait(&self->go) != 0) continue;
        if (stopping) return NULL;
        produce(self);
        sem_post(&produced);
    }
}

static const char *setup(fw_trial *trial) {
    task_ns = trial->threshold;
    started = 1;
    stopping = false;
    producer_count = trial->parameters[PRODUCERS];
    producers = fw_trial_alloc(trial, (size_t)producer_count, sizeof *producers);
    for (int64_t i = 0; i < producer_count; i++) {
        producers[i] = (producer){.trial = trial, .index = i};
        sem_init(&producers[i].go, 0, 0);
    }
    sem_init(&produced, 0, 0);
    return expect_size_tasks(trial);
}

static fw_status run(fw_trial *trial) {
    for (producer *next = &producers[started]; started < producer_count; started++, next++)
        if (pthread_create(&next->thread, NULL, produce_in_each_run, next) != 0)
            return FW_NO_THREAD;
    tally_open(trial->size, (int)producer_count);
    produce(&producers[0]);
    for (int64_t i = 1; i < producer_count; i++)
        while (sem_wait(&produced) != 0) continue;
    for (int64_t i = 0; i < producer_count; i++)
        if (producers[i].status != FW_OK) return producers[i].status;
    tally_wait();
    trial->answer = (uint64_t)trial->size;
    return FW_OK;
}

static void teardown(fw_trial *trial) {
    (void)trial;
    stopping = true;
    for (int64_t i = 1; i < started; i++) {
        sem_post(&producers[i].go);
        pthread_join(producers[i].thread, NULL);
    }
}

static void report(fw_trial *trial) {
    uint64_t refusals = 0;
    for (int i = 0; i < trial->parameters[PRODUCERS]; i++) refusals += producers[i].refusals;
    fw_trial_count(trial, "refusals", (double)refusals);
}

FW_WORKLOAD(.name = "flat",
            .summary = "outside threads submit independent tasks: executor throughput",
            .style = FW_SUBMITTING, .size_unit = "tasks", .size = {20000, 1, 0}, TASK_DURATION(100),
            .parameters = {{.name = "producers",
                            .summary = "how many threads submit",
                            .integers = {1, 1, MOST_PRODUCERS}},
                           {.name = "batch",
                            .summary = "how many tasks one call submits",
                            .integers = {1, 1, LARGEST_BATCH}}},
            .setup = setup, .run = run, .serial = work_in_a_loop, .check = tally_check,
            .report = report, .teardown = teardown)
