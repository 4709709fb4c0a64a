/* Every queued submission: those with the scheduler, and those in the lines. */
#ifndef FW_POOL_BACKLOG_H
#define FW_POOL_BACKLOG_H

#include "pool/pool.h"

/* Within an FW_CALLBACK. */
static inline void fw_job_call(fw_job job) {
    fw_work *work = job.arg;
    if (__builtin_expect(job.function != NULL, true))
        job.function(job.arg);
    else
        work->type->run(work);
}

static inline void fw_job_run(fw_job job) {
    FW_CALLBACK(fw_job_call(job));
}

/* True if the job had not started. Its cleanup is part of the task, and cannot wait for the pool.
 */
static inline bool fw_job_drop(fw_pool *pool, fw_job job, fw_status why) {
    if (job.function) return true;
    fw_work *work = job.arg;
    fw_visit visit;
    fw_visit_as_is(&visit, pool);
    bool is_dropped = work->type->drop(work, why);
    fw_visit_end(&visit);
    return is_dropped;
}

/* It stops counting once it has found `enough`, and begins with the calling worker's own. */
size_t fw_backlog_count(fw_pool *pool, size_t enough);

static inline size_t fw_backlog_size(fw_pool *pool) {
    return fw_backlog_count(pool, SIZE_MAX);
}

/* Takes a job from wherever there is one. Any thread. */
bool fw_backlog_evict(fw_pool *pool, fw_job *job);

/* If it is time, gives back the unused slabs, and the memory of the deques that a backlog has made
 * large. `own` is the seat that the caller holds, or NULL. */
void fw_backlog_shrink(fw_pool *pool, fw_seat *own);

/* Any thread. Makes sure that such a time comes. */
void fw_backlog_shrink_later(fw_slab_keeper *keeper);

#endif
