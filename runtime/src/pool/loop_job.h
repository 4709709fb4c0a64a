/* A parallel loop, as the services hand it to the pool. */
#ifndef FW_POOL_LOOP_JOB_H
#define FW_POOL_LOOP_JOB_H

#include "base/callback.h"

#include <forkwise/parallel.h>

/* `*local` is the thread's own for a run of pieces, and NULL at its start. */
typedef void fw_piece_function(void *context, size_t begin, size_t end, void **local);

typedef struct fw_loop_body {
    fw_range_function *function; /* or else the other */
    fw_piece_function *with_local;
    void *context;
} fw_loop_body;

static inline void fw_loop_body_call(const fw_loop_body *body, size_t begin, size_t end,
                                     void **local) {
    if (body->function)
        FW_CALLBACK(body->function(body->context, begin, end));
    else
        FW_CALLBACK(body->with_local(body->context, begin, end, local));
}

#define FW_UNKNOWN_WORK ((fw_duration) - 1)

typedef struct fw_loop_job {
    fw_loop_body body;
    size_t begin, end; /* not empty */
    bool is_stoppable; /* so it needs pieces even on one thread */
    /* The loop's time on one thread, or FW_UNKNOWN_WORK: a guess before, and measured after. */
    fw_duration work;
} fw_loop_job;

/* For a thread that is in the pool: runs the loop, with whoever helps. FW_NO_MEMORY, before any
 * index, if it cannot offer the loop to others. */
fw_status fw_loop_job_run(fw_loop_job *job);

#endif
