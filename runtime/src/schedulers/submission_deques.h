/* Work stealing for submissions, for any scheduler's table. Each worker has a deque of its own, and
 * outside threads each write to an injector, which workers drain in batches. */
#ifndef FW_SCHEDULERS_SUBMISSION_DEQUES_H
#define FW_SCHEDULERS_SUBMISSION_DEQUES_H

#include "schedulers/scheduler.h"

fw_status fw_deques_create(fw_queues **queues, const fw_pool_options *options, unsigned injectors);
void fw_deques_destroy(fw_queues *queues);
fw_status fw_deques_push(fw_queues *queues, fw_sender sender, const fw_job *jobs, size_t *count);
fw_take fw_deques_take_newest, fw_deques_take_oldest;
bool fw_deques_steal_one(fw_worker_queues *thief, fw_worker_queues *victim, fw_job *job);
bool fw_deques_steal_half(fw_worker_queues *thief, fw_worker_queues *victim, fw_job *job);
bool fw_deques_evict(fw_queues *queues, fw_job *job);
size_t fw_deques_size(fw_queues *queues);
bool fw_deques_remove_newest(fw_queues *queues, fw_worker_queues *worker, fw_job job);
bool fw_deques_remove_nothing(fw_queues *queues, fw_worker_queues *worker, fw_job job);

#define FW_DEQUES_                                                                    \
    .create = fw_deques_create, .destroy = fw_deques_destroy, .push = fw_deques_push, \
    .evict = fw_deques_evict, .size = fw_deques_size

/* The submission calls of a table in which a worker runs its newest submission first, */
#define FW_NEWEST_FIRST                                                      \
    FW_DEQUES_, .take = fw_deques_take_newest, .steal = fw_deques_steal_one, \
        .remove = fw_deques_remove_newest, .takes_newest = true

/* or its oldest. */
#define FW_OLDEST_FIRST                                                       \
    FW_DEQUES_, .take = fw_deques_take_oldest, .steal = fw_deques_steal_half, \
        .remove = fw_deques_remove_nothing

#endif
