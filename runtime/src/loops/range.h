/* The two ways to spread a range over a pool. */
#ifndef FW_LOOPS_RANGE_H
#define FW_LOOPS_RANGE_H

#include "loops/accumulators.h"
#include "pool/loop_job.h"
#include "pool/service.h"

typedef struct fw_range_loop {
    fw_pool *pool;
    fw_loop_job job;
    uintptr_t function;    /* the user's, whose history guides the sharing */
    bool takes_two_passes; /* if it is shared, which then pays only for longer loops */
    fw_stop *stop;
    FW_ATOMIC(fw_status) status; /* why indices were left out, or FW_OK */
} fw_range_loop;

/* The cause, if the pool or the range is bad. */
static inline fw_status fw_range_check(const fw_pool *pool, size_t begin, size_t end) {
    fw_status status = fw_pool_check(pool);
    return status == FW_OK && begin > end ? FW_BAD_RANGE : status;
}

/* Whether the indices that the caller is about to run are to be left out instead. */
static inline bool fw_range_is_cut(fw_range_loop *loop) {
    if (fw_load(&loop->status, FW_RELAXED) != FW_OK) return true;
    if (!loop->job.is_stoppable || !fw_stop_requested()) return false;
    fw_store(&loop->status, FW_STOPPED, FW_RELAXED);
    return true;
}

/* Makes the call in the loop's pool, under its stop, and on this thread if the pool allows. */
fw_status fw_range_enter(fw_range_loop *loop, fw_call *call, void *arg);

/* Within such a call: in shares and pieces that depend on timing. */
fw_status fw_range_share(void *a_range_loop);

/* By halving it down to the grain, with a fork at each cut. With `accumulators`, it folds into
 * `result` and has no use for the body. */
fw_status fw_range_halve(fw_range_loop *loop, size_t grain, const fw_accumulators *accumulators,
                         void *result);

#endif
