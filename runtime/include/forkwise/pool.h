/* Pools: creation, plain submission, shutdown and counts. Any thread may call any of these, except
 * that nothing may start after fw_pool_destroy has. */
#ifndef FORKWISE_POOL_H
#define FORKWISE_POOL_H

#include <forkwise/options.h>

/* Exact while the pool is at rest. New fields go at the end. */
typedef struct fw_counts {
    uint64_t threads, peak_threads;
    uint64_t active, queued;                 /* submissions running and waiting now */
    uint64_t completed, rejected, discarded; /* submissions so far; an outside FW_RUN is one */
    uint64_t steals, parks;
    uint64_t lock_waits;     /* times a worker found a lock taken */
    uint64_t forks_recorded; /* with count_forks only */
} fw_counts;

FW_API fw_status fw_pool_create_sized(fw_pool **pool, const fw_pool_options *options, size_t size);
FW_API fw_status fw_pool_counts_sized(fw_pool *pool, fw_counts *counts, size_t size);

/* Starts the threads. NULL options are the defaults. Options that cannot work are refused with a
 * status that says why. */
static inline fw_status fw_pool_create(fw_pool **pool, const fw_pool_options *options) {
    return fw_pool_create_sized(pool, options, sizeof *options);
}

/* Queues function(arg). Writes before the call are visible to the task. Blocks only under the
 * FW_BLOCK and FW_CALLER_RUNS policies. After an error the task never runs. */
FW_API fw_status fw_execute(fw_pool *pool, fw_function *function, void *arg);

/* As fw_execute for each of `args`, in order, at a lower cost. Stops at the first refusal; the
 * optional `accepted` receives how many went in. */
FW_API fw_status fw_execute_batch(fw_pool *pool, fw_function *function, void *const *args,
                                  size_t count, size_t *accepted);

/* Waits until no accepted task is left; their writes are then visible. FW_OWN_WORKER in a task. */
FW_API fw_status fw_pool_wait_idle(fw_pool *pool, fw_duration timeout);

/* Sets threads and max_threads, by the rules of fw_pool_options. Surplus threads leave after their
 * current task. */
FW_API fw_status fw_pool_resize(fw_pool *pool, int threads, int max_threads);

/* Refuses outside submissions. Accepted tasks finish, with whatever they fork and submit. */
FW_API fw_status fw_pool_shutdown(fw_pool *pool);

/* Refuses every submission, cancels the queued ones and asks the running ones to stop. The optional
 * `never_started` receives the number that this call cancelled. */
FW_API fw_status fw_pool_shutdown_now(fw_pool *pool, size_t *never_started);

/* For tasks that wind down by themselves. */
FW_API bool fw_pool_is_shut_down(const fw_pool *pool);

/* Waits until the pool is shut down and its last task is over. FW_OWN_WORKER in a task. */
FW_API fw_status fw_pool_await_termination(fw_pool *pool, fw_duration timeout);

/* Shuts down, finishes accepted work, joins every thread and frees the pool. NULL is fine.
 * FW_OWN_WORKER in a task. */
FW_API fw_status fw_pool_destroy(fw_pool *pool);

static inline fw_status fw_pool_counts(fw_pool *pool, fw_counts *counts) {
    return fw_pool_counts_sized(pool, counts, sizeof *counts);
}

/* The calling task's pool, or NULL. */
FW_API fw_pool *fw_current_pool(void);

/* The calling task's worker, or -1. No two threads hold one index at a time. */
FW_API int fw_worker_index(void);

/* Every worker index is below this: max_threads plus max_spares, at their largest so far. */
FW_API int fw_worker_count(const fw_pool *pool);

/* Bracket code that may block for long. A spare thread takes the task's place, up to max_spares.
 * They nest, and do nothing outside a task. The library's own waits call them. */
FW_API void fw_blocking_begin(void);
FW_API void fw_blocking_end(void);

#endif
