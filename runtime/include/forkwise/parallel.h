/* Parallel loops over the indices [begin, end). They block until the loop is over, may be called
 * from any thread, and nest. A short loop runs on the calling thread and wakes nobody. */
#ifndef FORKWISE_PARALLEL_H
#define FORKWISE_PARALLEL_H

#include <forkwise/options.h>

/* As a grain: the runtime chooses, from the time that the first indices take. */
#define FW_AUTO_GRAIN ((size_t)0)

/* The largest accumulator, in bytes. Its type may have any alignment. */
#define FW_MAX_ACCUMULATOR 1024

typedef void fw_range_function(void *context, size_t begin, size_t end);

/* Calls `body` on disjoint ranges that cover the indices, each of at most `grain`. */
FW_API fw_status fw_for(fw_pool *pool, size_t begin, size_t end, size_t grain,
                        fw_range_function *body, void *context);

typedef struct fw_reducer {
    size_t size; /* of an accumulator */
    /* Adds the indices [begin, end) to `accumulator`. */
    void (*fold)(void *context, size_t begin, size_t end, void *accumulator);
    /* Adds `right`, which covers later indices, to `left`. Associative; need not commute. */
    void (*combine)(void *context, void *left, const void *right);
} fw_reducer;

/* `result` holds the identity on entry, and the reduction on return. With a given grain the order
 * of folds and combines depends on the range alone, so floating-point results repeat exactly. */
FW_API fw_status fw_reduce(fw_pool *pool, size_t begin, size_t end, size_t grain,
                           const fw_reducer *reducer, void *context, void *result);

#endif
