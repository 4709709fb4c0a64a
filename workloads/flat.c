#include "support/durations.h"
#include "support/submitting.h"
#include "support/tally.h"

#include <pthread.h>

enum { PRODUCERS, BATCH };
enum { MOST_PRODUCERS = 64, LARGEST_BATCH = 4096 };

typedef struct producer {
    _Alignas(128) pthread_t thread;
    const fw_trial *trial;
    int64_t index;
    uint64_t refusals;
    fw_status status;
} producer;

static producer producers[MOST_PRODUCERS];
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
static void *produce(void *argument) {
    producer *self = argument;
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
    return NULL;
}

static const char *setup(fw_trial *trial) {
    task_ns = trial->threshold;
    return expect_size_tasks(trial);
}

static void reset(fw_trial *trial) {
    int count = (int)trial->parameters[PRODUCERS];
    for (int i = 0; i < count; i++) producers[i] = (producer){.trial = trial, .index = i};
}

/* The caller is the first producer. */
static fw_status run(fw_trial *trial) {
    int count = (int)trial->parameters[PRODUCERS], started = 1;
    tally_open(trial->size, count);
    while (started < count &&
           pthread_create(&producers[started].thread, NULL, produce, &producers[started]) == 0)
        started++;
    produce(&producers[0]);
    fw_status status = started == count ? producers[0].status : FW_NO_THREAD;
    for (int i = 1; i < started; i++) {
        pthread_join(producers[i].thread, NULL);
        if (status == FW_OK) status = producers[i].status;
    }
    if (status != FW_OK) return status;
    tally_wait();
    trial->answer = (uint64_t)trial->size;
    return FW_OK;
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
            .setup = setup, .reset = reset, .run = run, .serial = work_in_a_loop,
            .check = tally_check, .report = report)
