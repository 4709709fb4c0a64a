/* Task shapes that several workloads share. Each task takes a count and the duration of a leaf, and
 * returns how many leaves ran. */
#ifndef WORKLOADS_SHAPES_H
#define WORKLOADS_SHAPES_H

#include <forkwise/workload.h>

/* A balanced binary tree whose leaves call leaf(ns). */
#define DEFINE_LEAF_TREE(name, leaf)                             \
    FW_TASK(uint64_t, name, (int64_t, leaves), (int64_t, ns)) {  \
        if (leaves == 1) {                                       \
            leaf(ns);                                            \
            return 1;                                            \
        }                                                        \
        FW_HANDLE(name) left;                                    \
        FW_FORK(left, name, leaves / 2, ns);                     \
        uint64_t right = FW_CALL(name, leaves - leaves / 2, ns); \
        return FW_JOIN(left, name) + right;                      \
    }

enum { LATE_DEPTH = 8, WARM_UP_RUNS = 40, WARM_UP_COUNT = 8 };

#define START_PARAMETER      \
    {.name = "start",        \
     .choices = "cold,warm", \
     .summary = "warm: the same tasks first run 40 times, small and with empty leaves"}

/* Defines `approach`, the way to `shape` that tempts an adaptive scheduler to run it serially:
 * below `depth` tiny pending forks, and if `warm`, after the same tasks were seen to be tiny. */
#define DEFINE_APPROACH(shape)                                                                 \
    FW_TASK(uint64_t, tiny, (int, depth)) {                                                    \
        return depth < 0;                                                                      \
    }                                                                                          \
    FW_TASK(uint64_t, descend, (int, depth), (int64_t, count), (int64_t, ns)) {                \
        if (depth == 0) return FW_CALL(shape, count, ns);                                      \
        FW_HANDLE(tiny) pending;                                                               \
        FW_FORK(pending, tiny, depth);                                                         \
        uint64_t below = FW_CALL(descend, depth - 1, count, ns);                               \
        return FW_JOIN(pending, tiny) + below;                                                 \
    }                                                                                          \
    FW_TASK(uint64_t, approach, (bool, warm), (int, depth), (int64_t, count), (int64_t, ns)) { \
        uint64_t leaves = 0;                                                                   \
        for (int i = 0; warm && i < WARM_UP_RUNS; i++)                                         \
            leaves += FW_CALL(descend, depth, WARM_UP_COUNT, 0);                               \
        return leaves + FW_CALL(descend, depth, count, ns);                                    \
    }

/* The sum of the counts that `approach` passes to its shape. */
static inline uint64_t approach_count(bool warm, int64_t count) {
    return (uint64_t)(count + (warm ? WARM_UP_RUNS * WARM_UP_COUNT : 0));
}

#endif
