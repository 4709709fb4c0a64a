/* The rest of the API that a fork/join workload may use, on top of any stand-in's forks. A loop
 * whose grain is left to the runtime is cut into FW_AUTO_PIECES. */
#ifndef FORKWISE_STAND_IN_LIBRARY_H
#define FORKWISE_STAND_IN_LIBRARY_H

#include <forkwise/stand_in/macros.h>

#include <stdlib.h>

/* There is no pool, so these fail as they would with NULL. A submitting workload still compiles. */
#undef FW_SUBMIT
#undef FW_GET
#define FW_SUBMIT(pool, future, ...) ((void)(pool), (void)(future), FW_NULL_ARGUMENT)
#define FW_GET(future, result, ...) ((void)(future), (void)(result), FW_NULL_ARGUMENT)

/* The request that fw_stop_requested reads; weak, so that all of a workload's files share it. */
__attribute__((weak, visibility("hidden"))) fw_stop *fw_stand_in_stop;
#define FW_IS_REQUESTED(stop) ((stop) && __atomic_load_n(&(stop)->requested, __ATOMIC_RELAXED))
#define fw_stop_requested() FW_IS_REQUESTED(fw_stand_in_stop)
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

/* Holds any accumulator of up to FW_MAX_ACCUMULATOR bytes, whatever its alignment. */
typedef struct fw_stand_in_room {
    FW_ALIGNED(64) unsigned char bytes[2 * FW_MAX_ACCUMULATOR];
} fw_stand_in_room;

/* Copies an accumulator into the room, or else to the heap. NULL if there is no memory. */
static inline void *fw_stand_in_copy(fw_stand_in_room *room, const void *accumulator, size_t size) {
    const size_t alignment = size % 4096 ? size & -size : 4096; /* a type's divides its size */
    void *copy = size <= FW_MAX_ACCUMULATOR ? room->bytes + (-(uintptr_t)room & (alignment - 1))
                                            : aligned_alloc(alignment, size);
    return copy ? __builtin_memcpy(copy, accumulator, size) : NULL;
}

static inline void fw_stand_in_drop(void *copy, size_t size) {
    if (size > FW_MAX_ACCUMULATOR) free(copy);
}

typedef struct fw_stand_in_loop {
    size_t grain;
    void *context;
    fw_range_function *body;   /* of fw_for */
    const fw_reducer *reducer; /* of fw_reduce, with its identity */
    const void *identity;
    fw_stop *stops[2]; /* of a stoppable loop: its own and its caller's */
} fw_stand_in_loop;

FW_TASK(fw_status, fw_halve, (const fw_stand_in_loop *, loop), (size_t, begin), (size_t, end),
        (void *, total)) {
    const fw_reducer *reducer = loop->reducer;
    if (FW_IS_REQUESTED(loop->stops[0]) || FW_IS_REQUESTED(loop->stops[1])) return FW_STOPPED;
    if (end - begin <= loop->grain) {
        if (reducer)
            reducer->fold(loop->context, begin, end, total);
        else
            loop->body(loop->context, begin, end);
        return FW_OK;
    }
    const size_t middle = begin + (end - begin) / 2;
    fw_stand_in_room room;
    void *right_total = reducer ? fw_stand_in_copy(&room, loop->identity, reducer->size) : NULL;
    if (reducer && !right_total) return FW_NO_MEMORY;
    FW_HANDLE(fw_halve) fork;
    FW_FORK(fork, fw_halve, loop, begin, middle, total);
    const fw_status right = FW_CALL(fw_halve, loop, middle, end, right_total);
    const fw_status left = FW_JOIN(fork, fw_halve);
    if (reducer) {
        reducer->combine(loop->context, total, right_total);
        fw_stand_in_drop(right_total, reducer->size);
    }
    return left != FW_OK ? left : right;
}

static inline fw_status fw_stand_in_run_loop(fw_stand_in_loop loop, size_t begin, size_t end,
                                             void *total) {
    const size_t size = loop.reducer ? loop.reducer->size : 0;
    if (loop.reducer && size == 0) return FW_BAD_ACCUMULATOR;
    if (end <= begin) return end < begin ? FW_BAD_RANGE : FW_OK;
    if (loop.grain == FW_AUTO_GRAIN) loop.grain = (end - begin - 1) / FW_AUTO_PIECES + 1;
    fw_stand_in_room room;
    void *identity = loop.reducer ? fw_stand_in_copy(&room, total, size) : NULL;
    if (loop.reducer && !identity) return FW_NO_MEMORY;
    loop.identity = identity;
    fw_status status = FW_OK;
    FW_RUN(NULL, &status, fw_halve, &loop, begin, end, total);
    fw_stand_in_drop(identity, size);
    return status;
}

static inline fw_status fw_stand_in_for(fw_pool *pool, size_t begin, size_t end, size_t grain,
                                        fw_range_function *body, void *context) {
    (void)pool;
    const fw_stand_in_loop loop = {grain, context, body, NULL, NULL, {NULL, NULL}};
    return fw_stand_in_run_loop(loop, begin, end, NULL);
}

static inline fw_status fw_stand_in_reduce(fw_pool *pool, size_t begin, size_t end, size_t grain,
                                           const fw_reducer *reducer, void *context, void *result) {
    (void)pool;
    const fw_stand_in_loop loop = {grain, context, NULL, reducer, NULL, {NULL, NULL}};
    return fw_stand_in_run_loop(loop, begin, end, result);
}

#endif
