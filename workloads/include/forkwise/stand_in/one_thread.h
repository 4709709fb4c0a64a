/* What the stand-ins that run on one thread share. */
#ifndef FORKWISE_STAND_IN_ONE_THREAD_H
#define FORKWISE_STAND_IN_ONE_THREAD_H

#include <forkwise/stand_in/library.h>

static inline fw_status fw_stand_in_run_stoppable(fw_stand_in_loop loop, size_t begin, size_t end,
                                                  void *total) {
    enum { LEAST_PIECES = 256 }; /* in one piece, a loop could not stop early */
    if (loop.grain == FW_AUTO_GRAIN && FW_AUTO_PIECES < LEAST_PIECES)
        loop.grain = (end - begin - 1) / LEAST_PIECES + 1;
    loop.stops[1] = fw_stand_in_stop;
    if (loop.stops[0]) fw_stand_in_stop = loop.stops[0];
    const fw_status status = fw_stand_in_run_loop(loop, begin, end, total);
    fw_stand_in_stop = loop.stops[1];
    return status;
}

static inline fw_status fw_stand_in_for_stoppable(fw_pool *pool, fw_stop *stop, size_t begin,
                                                  size_t end, size_t grain, fw_range_function *body,
                                                  void *context) {
    (void)pool;
    const fw_stand_in_loop loop = {grain, context, body, NULL, NULL, {stop, NULL}};
    return fw_stand_in_run_stoppable(loop, begin, end, NULL);
}

static inline fw_status fw_stand_in_reduce_stoppable(fw_pool *pool, fw_stop *stop, size_t begin,
                                                     size_t end, size_t grain,
                                                     const fw_reducer *reducer, void *context,
                                                     void *result) {
    (void)pool;
    const fw_stand_in_loop loop = {grain, context, NULL, reducer, NULL, {stop, NULL}};
    return fw_stand_in_run_stoppable(loop, begin, end, result);
}

#define fw_worker_index() 0
#define fw_worker_count(pool) ((void)(pool), 1)
#define fw_for fw_stand_in_for
#define fw_reduce fw_stand_in_reduce
#define fw_for_stoppable fw_stand_in_for_stoppable
#define fw_reduce_stoppable fw_stand_in_reduce_stoppable

/* Calls that have no stand-in get a real pool of one thread, which the runner starts on first use.
 * Their work and span cannot be traced. */
FW_API fw_pool *fw_one_thread_pool(void);

#define FW_ON_ONE_THREAD(function, pool, ...) \
    function(((void)(pool), fw_one_thread_pool()), __VA_ARGS__)
#define fw_run_record(...) FW_ON_ONE_THREAD(fw_run_record, __VA_ARGS__)
#define fw_for_tiles(...) FW_ON_ONE_THREAD(fw_for_tiles, __VA_ARGS__)
#define fw_for_tiles_stoppable(...) FW_ON_ONE_THREAD(fw_for_tiles_stoppable, __VA_ARGS__)
#define fw_scan(...) FW_ON_ONE_THREAD(fw_scan, __VA_ARGS__)
#define fw_scan_stoppable(...) FW_ON_ONE_THREAD(fw_scan_stoppable, __VA_ARGS__)
#define fw_sort(...) FW_ON_ONE_THREAD(fw_sort, __VA_ARGS__)
#undef fw_stop_requested
#define fw_stop_requested() (FW_IS_REQUESTED(fw_stand_in_stop) || (fw_stop_requested)())

/* The default pool is the trial's, and a serial trial's is NULL. */
#define fw_default_pool(pool) (*(pool) = NULL, FW_OK)

#endif
