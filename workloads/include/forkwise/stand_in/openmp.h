/* The task macros as OpenMP's own pragmas. A task's first join waits for all of its forks. */
#ifndef FORKWISE_STAND_IN_OPENMP_H
#define FORKWISE_STAND_IN_OPENMP_H

#include <forkwise/stand_in/schedule.h>
#include <omp.h>

#if defined(FW_ON_LIBGOMP) && defined(__clang__)
#error "clang's OpenMP runs on libomp; for libgomp, set CC=gcc and CXX=g++"
#endif

#define FW_AUTO_PIECES (8 * (size_t)omp_get_num_threads()) /* of a loop inside a task */

typedef bool fw_scope; /* whether any fork is pending */

#define FW_NEW_SCOPE false
#define FW_HANDLE_FIELDS(name)
#define FW_ON_FORK(name, call, ...) \
    *fw_scope_ = true;              \
    _Pragma("omp task") call;
#define FW_ON_JOIN              \
    if (*fw_scope_) {           \
        _Pragma("omp taskwait") \
    }                           \
    *fw_scope_ = false
#define FW_ON_JOIN_ALL FW_ON_JOIN
#define FW_ON_LEAVE FW_ON_JOIN
#define FW_ON_RUN(call)                                      \
    if (omp_get_level() > 0) {                               \
        call;                                                \
    } else {                                                 \
        _Pragma("omp parallel") _Pragma("omp masked")(call); \
    }

#include <forkwise/stand_in/library.h>

/* Whether the parallel region is a loop's; weak, so that all of a workload's files share it. Only a
 * nested loop reads it. */
__attribute__((weak, visibility("hidden"))) FW_ALIGNED(128) bool openmp_is_looping[128];

#define OPENMP_EACH_PIECE               \
    for (size_t i = 0; i < pieces; i++) \
    body(context, begin + i * grain, i + 1 < pieces ? begin + (i + 1) * grain : end)

/* `parallel for`. A nested one gets no threads, so inside a task it forks tasks instead. */
static inline fw_status openmp_for(fw_pool *pool, size_t begin, size_t end, size_t grain,
                                   fw_range_function *body, void *context) {
    if (end <= begin) return end < begin ? FW_BAD_RANGE : FW_OK;
    if (omp_get_level() > 0)
        return *openmp_is_looping ? peer_plain_for(begin, end, grain, body, context)
                                  : fw_stand_in_for(pool, begin, end, grain, body, context);
    const peer_schedule_kind schedule = peer_schedule();
    const size_t threads = (size_t)omp_get_max_threads();
    if (grain == FW_AUTO_GRAIN)
        grain = peer_grain(begin, end,
                           schedule == PEER_USUAL ? threads : threads * PEER_PIECES_A_THREAD);
    const size_t pieces = (end - begin - 1) / grain + 1;
    *openmp_is_looping = true;
    if (pieces <= threads) { // NOLINT(bugprone-branch-clone): the pragmas differ
#pragma omp parallel for schedule(static)
        OPENMP_EACH_PIECE;
    } else if (schedule == PEER_GUIDED) {
#pragma omp parallel for schedule(guided)
        OPENMP_EACH_PIECE;
    } else {
#pragma omp parallel for schedule(dynamic)
        OPENMP_EACH_PIECE;
    }
    *openmp_is_looping = false;
    return FW_OK;
}

/* What `parallel for reduction` expands to with a static schedule. A grain promises an order that
 * does not depend on the threads, which takes tasks. */
static inline fw_status openmp_reduce(fw_pool *pool, size_t begin, size_t end, size_t grain,
                                      const fw_reducer *reducer, void *context, void *result) {
    if (end <= begin || grain != FW_AUTO_GRAIN || omp_get_level() > 0 || reducer->size == 0)
        return fw_stand_in_reduce(pool, begin, end, grain, reducer, context, result);
    grain = peer_grain(begin, end, (size_t)omp_get_max_threads());
    const size_t parts = (end - begin - 1) / grain + 1;
    struct {
        void *total;
        fw_stand_in_room room;
    } partial[parts];
#pragma omp parallel for schedule(static)
    for (size_t i = 0; i < parts; i++)
        if ((partial[i].total = fw_stand_in_copy(&partial[i].room, result, reducer->size)))
            reducer->fold(context, begin + i * grain, i + 1 < parts ? begin + (i + 1) * grain : end,
                          partial[i].total);
    fw_status status = FW_OK;
    for (size_t i = 0; i < parts; i++) {
        if (partial[i].total)
            reducer->combine(context, result, partial[i].total);
        else
            status = FW_NO_MEMORY;
        fw_stand_in_drop(partial[i].total, reducer->size);
    }
    return status;
}

#define fw_worker_index() omp_get_thread_num()
#define fw_worker_count(pool) ((void)(pool), omp_get_max_threads())
#define fw_for openmp_for
#define fw_reduce openmp_reduce

#endif
