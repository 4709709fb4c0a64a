/* The task macros as OpenMP's own pragmas. A task's first join waits for all of its forks. */
#ifndef PEERS_OPENMP_STAND_IN_H
#define PEERS_OPENMP_STAND_IN_H

#include <forkwise.h>
#include <omp.h>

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
#define FW_ON_RUN(call) _Pragma("omp parallel") _Pragma("omp master")(call);

#include <forkwise/stand_in/macros.h>

/* What `parallel for reduction` expands to with a static schedule, for accumulators of 8 bytes. */
static inline fw_status openmp_reduce(size_t begin, size_t end, const fw_reducer *reducer,
                                      void *context, uint64_t *result) {
    if (reducer->size != sizeof *result) return FW_BAD_ACCUMULATOR;
    struct {
        _Alignas(64) uint64_t value;
    } partial[omp_get_max_threads()];
    size_t parts = sizeof partial / sizeof *partial;
#pragma omp parallel for schedule(static)
    for (size_t i = 0; i < parts; i++) {
        partial[i].value = *result;
        reducer->fold(context, begin + (end - begin) * i / parts,
                      begin + (end - begin) * (i + 1) / parts, &partial[i].value);
    }
    for (size_t i = 0; i < parts; i++) reducer->combine(context, result, &partial[i].value);
    return FW_OK;
}

#define fw_reduce(pool, begin, end, automatic_grain, ...) openmp_reduce(begin, end, __VA_ARGS__)

#endif
