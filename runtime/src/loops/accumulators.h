/* The accumulators of one reduction or scan. */
#ifndef FW_LOOPS_ACCUMULATORS_H
#define FW_LOOPS_ACCUMULATORS_H

#include "base/callback.h"

#include <forkwise/parallel.h>

#include <stdlib.h>
#include <string.h>

typedef struct fw_accumulators {
    fw_reducer reducer;
    void *context;
    size_t alignment;
    void *identity;
} fw_accumulators;

/* The accumulator's type is unknown, but its alignment is no stricter than that of the caller's own
 * accumulator, and no larger than its size. */
static inline size_t fw_alignment_like(const void *result, size_t size) {
    size_t alignment = _Alignof(max_align_t);
    while (alignment <= size / 2 && (uintptr_t)result % (2 * alignment) == 0) alignment *= 2;
    return alignment;
}

static inline bool fw_accumulator_fits_stack(const fw_accumulators *kind) {
    return kind->reducer.size <= FW_MAX_ACCUMULATOR;
}

/* The bytes that fw_accumulator_create needs on the stack; at least 1. */
static inline size_t fw_accumulator_room(const fw_accumulators *kind) {
    return fw_accumulator_fits_stack(kind) ? kind->reducer.size + kind->alignment : 1;
}

/* With `extra` bytes after it; NULL when out of memory. */
static inline void *fw_accumulator_allocate(const fw_accumulators *kind, size_t alignment,
                                            size_t extra) {
    size_t size = kind->reducer.size;
    if (size > PTRDIFF_MAX) return NULL;
    return aligned_alloc(alignment, (size + extra + alignment - 1) & -alignment);
}

/* A copy of `value`; or NULL when out of memory. */
static inline void *fw_accumulator_create(const fw_accumulators *kind, unsigned char *room,
                                          const void *value) {
    void *place = fw_accumulator_fits_stack(kind)
                      ? room + (-(uintptr_t)room & (kind->alignment - 1))
                      : fw_accumulator_allocate(kind, kind->alignment, 0);
    return place ? memcpy(place, value, kind->reducer.size) : NULL;
}

static inline void fw_accumulator_destroy(const fw_accumulators *kind, void *accumulator) {
    if (!fw_accumulator_fits_stack(kind)) free(accumulator);
}

static inline void fw_accumulator_fold(const fw_accumulators *kind, size_t begin, size_t end,
                                       void *accumulator) {
    FW_CALLBACK(kind->reducer.fold(kind->context, begin, end, accumulator));
}

static inline void fw_accumulator_combine(const fw_accumulators *kind, void *left,
                                          const void *right) {
    FW_CALLBACK(kind->reducer.combine(kind->context, left, right));
}

#endif
