/* Every queued submission: those with the scheduler, and the overflow behind them. */
#ifndef FW_POOL_BACKLOG_H
#define FW_POOL_BACKLOG_H

#include "pool/pool.h"

static inline fw_job fw_job_of(fw_work *work) {
    return (fw_job){NULL, work};
}

static inline void fw_job_run(fw_job job) {
    fw_work *work = job.arg;
    if (job.function)
        job.function(job.arg);
    else
        work->type->run(work);
}

/* True if the job had not started. */
static inline bool fw_job_drop(fw_job job, fw_status why) {
    fw_work *work = job.arg;
    return job.function || work->type->drop(work, why);
}

static inline bool fw_overflow_has_work(fw_pool *pool) {
    return fw_load(&pool->overflow.size, FW_SEQ_CST) > 0;
}

/* Cannot fail, and wakes a worker. */
void fw_overflow_push(fw_pool *pool, fw_work *work);
bool fw_overflow_take(fw_pool *pool, fw_job *job);

size_t fw_backlog_size(fw_pool *pool);

/* Takes a job from wherever there is one. Any thread. */
bool fw_backlog_evict(fw_pool *pool, fw_job *job);

void fw_backlog_wake_submitters(fw_pool *pool);

/* After jobs have left a bounded queue. The fence pairs with the one in a blocked submission. */
static inline void fw_backlog_made_room(fw_pool *pool) {
    if (!pool->can_block) return;
    fw_full_fence();
    if (fw_load(&pool->has_room_waiters, FW_RELAXED)) fw_backlog_wake_submitters(pool);
}

#endif
