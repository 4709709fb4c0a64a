/* The rest of the API that a fork/join workload may use, on top of any stand-in's forks. A loop
 * whose grain is left to the runtime is cut into FW_AUTO_PIECES. */
#ifndef FORKWISE_STAND_IN_LIBRARY_H
#define FORKWISE_STAND_IN_LIBRARY_H

#include <forkwise/stand_in/macros.h>

/* There is no pool, so these fail as they would with NULL. A submitting workload still compiles. */
#undef FW_SUBMIT
#undef FW_GET
#define FW_SUBMIT(pool, future, ...) ((void)(pool), (void)(future), FW_NULL_ARGUMENT)
#define FW_GET(future, result, ...) ((void)(future), (void)(result), FW_NULL_ARGUMENT)

/* The request that fw_stop_requested reads; weak, so that all of a workload's files share it. */
__attribute__((weak, visibility("hidden"))) fw_stop *fw_stand_in_stop;
#define fw_stop_requested()      \
    (fw_stand_in_stop != NULL && \
     __atomic_load_n(&fw_stand_in_stop->requested, __ATOMIC_RELAXED) != 0)
#define fw_stop_request(stop) __atomic_store_n(&(stop)->requested, 1, __ATOMIC_RELAXED)
#undef FW_RUN_STOPPABLE
#define FW_RUN_STOPPABLE(pool, stop, ...)           \
    __extension__({                                 \
        fw_stop *fw_outer_stop_ = fw_stand_in_stop; \
        fw_stand_in_stop = (stop);                  \
        FW_RUN(pool, __VA_ARGS__);                  \
        fw_stand_in_stop = fw_outer_stop_;          \
        FW_OK;                                      \
    })

typedef struct fw_stand_in_loop {
    size_t grain;
    void *context;
    fw_range_function *body;   /* of fw_for */
    const fw_reducer *reducer; /* of fw_reduce, with its identity */
    const void *identity;
} fw_stand_in_loop;

FW_VOID_TASK(fw_halve, (const fw_stand_in_loop *, loop), (size_t, begin), (size_t, end),
             (void *, total)) {
    const fw_reducer *reducer = loop->reducer;
    if (end - begin <= loop->grain) {
        if (reducer)
            reducer->fold(loop->context, begin, end, total);
        else
            loop->body(loop->context, begin, end);
        return;
    }
    size_t middle = begin + (end - begin) / 2;
    FW_ALIGNED(64) unsigned char right[FW_MAX_ACCUMULATOR];
    if (reducer) __builtin_memcpy(right, loop->identity, reducer->size);
    FW_HANDLE(fw_halve) left;
    FW_FORK(left, fw_halve, loop, begin, middle, total);
    FW_CALL(fw_halve, loop, middle, end, right);
    FW_JOIN(left, fw_halve);
    if (reducer) reducer->combine(loop->context, total, right);
}

static inline fw_status fw_stand_in_run_loop(fw_stand_in_loop loop, size_t begin, size_t end,
                                             void *total) {
    if (end <= begin) return end < begin ? FW_BAD_RANGE : FW_OK;
    if (loop.grain == FW_AUTO_GRAIN) loop.grain = (end - begin - 1) / FW_AUTO_PIECES + 1;
    return FW_RUN(NULL, NULL, fw_halve, &loop, begin, end, total);
}

static inline fw_status fw_stand_in_for(fw_pool *pool, size_t begin, size_t end, size_t grain,
                                        fw_range_function *body, void *context) {
    (void)pool;
    return fw_stand_in_run_loop((fw_stand_in_loop){grain, context, body, NULL, NULL}, begin, end,
                                NULL);
}

static inline fw_status fw_stand_in_reduce(fw_pool *pool, size_t begin, size_t end, size_t grain,
                                           const fw_reducer *reducer, void *context, void *result) {
    (void)pool;
    unsigned char identity[FW_MAX_ACCUMULATOR];
    if (reducer->size == 0 || reducer->size > sizeof identity) return FW_BAD_ACCUMULATOR;
    __builtin_memcpy(identity, result, reducer->size);
    return fw_stand_in_run_loop((fw_stand_in_loop){grain, context, NULL, reducer, identity}, begin,
                                end, result);
}

#endif
