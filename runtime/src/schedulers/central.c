/* The executor: one locked queue for submissions, and one locked list for forks. */
#include "base/memory.h"
#include "queues/blocking_queue.h"
#include "schedulers/scheduler.h"

#include <stdlib.h>

typedef struct central {
    fw_queues head;
    fw_queue *jobs;
    FW_ALIGNED(FW_CACHE_LINE) fw_fork_list forks;
} central;

static fw_queue *jobs_of(fw_queues *queues) {
    return ((central *)queues)->jobs;
}

static fw_status create(fw_queues **queues, const fw_pool_options *options, unsigned injectors) {
    (void)injectors;
    central *self = fw_allocate_lines(sizeof *self);
    if (!self) return FW_NO_MEMORY;
    fw_status status =
        fw_queue_create(&self->jobs, options->queue, sizeof(fw_job), options->capacity);
    if (status != FW_OK) {
        free(self);
        return status;
    }
    self->forks.is_empty = true;
    self->head.fork_list = &self->forks;
    *queues = &self->head;
    return FW_OK;
}

static void destroy(fw_queues *queues) {
    fw_queue_destroy(jobs_of(queues));
    free(queues);
}

static fw_status push(fw_queues *queues, fw_sender sender, const fw_job *jobs, size_t *count) {
    fw_status status = FW_OK;
    size_t pushed = 0;
    while (pushed < *count &&
           (status = fw_queue_offer(jobs_of(queues), &jobs[pushed], sender.priority)) == FW_OK)
        pushed++;
    *count = pushed;
    return status;
}

static bool evict(fw_queues *queues, fw_job *job) {
    return fw_queue_poll(jobs_of(queues), job);
}

static size_t size(fw_queues *queues) {
    return fw_queue_size(jobs_of(queues));
}

static fw_job take(fw_queues *queues, fw_worker_queues *worker, bool outside_first) {
    (void)worker;
    (void)outside_first;
    fw_job job;
    return size(queues) > 0 && evict(queues, &job) ? job : FW_NO_JOB;
}

static bool remove_job(fw_queues *queues, fw_worker_queues *worker, fw_job job) {
    (void)worker;
    return fw_queue_remove(jobs_of(queues), &job);
}

const fw_scheduler_table fw_central_scheduler = {
    .create = create,
    .destroy = destroy,
    .push = push,
    .take = take,
    .evict = evict,
    .size = size,
    .remove = remove_job,
};
