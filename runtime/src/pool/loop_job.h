/* A parallel loop, as the services hand it to the pool. */
#ifndef FW_POOL_LOOP_JOB_H
#define FW_POOL_LOOP_JOB_H

#include "base/callback.h"

#include <forkwise/parallel.h>
#include <forkwise/stop.h>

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
    bool needs_pieces; /* even on one thread, since it may stop between them */
    /* The loop's time on one thread, or FW_UNKNOWN_WORK: a guess before, and measured after. */
    fw_duration work;
} fw_loop_job;

/* Runs the loop on the calling thread and whoever helps. Fails as fw_pool_run_here does; or with
 * FW_NO_MEMORY, before any index, if it cannot offer the loop to others. */
fw_status fw_pool_loop_here(fw_pool *pool, fw_stop *stop, fw_loop_job *job);

#endif
