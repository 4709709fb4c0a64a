/* Scratch: an object of which each worker has a copy of its own, made on first use. It serves any
 * number of pools, and may outlive them. */
#ifndef FORKWISE_SCRATCH_H
#define FORKWISE_SCRATCH_H

#include <forkwise/status.h>

typedef struct fw_scratch fw_scratch;

typedef void fw_copy_function(void *context, void *copy);

typedef struct fw_scratch_type {
    size_t size;      /* of a copy, in bytes */
    size_t alignment; /* a power of two, or 0; no copy shares a cache line with anything else */
    /* Optional. Prepares a zeroed copy, on the thread that wants it, and returns false if it
     * cannot. Several threads may call it at once. It must not use the same scratch. */
    bool (*init)(void *context, void *copy);
    fw_copy_function *destroy; /* optional; for each copy that was made */
} fw_scratch_type;

/* Makes no copy yet. `type` is copied, and `context` is passed to its functions. */
FW_API fw_status fw_scratch_create(fw_scratch **scratch, const fw_scratch_type *type,
                                   void *context);

/* The calling worker's copy, or the calling thread's if it is not a worker. Any thread; it never
 * waits for another. NULL if the copy could not be made, which the next call tries again.
 *
 * No other thread uses that copy until the calling task or loop body returns. Other tasks on this
 * thread do, if the caller forks, joins or waits. */
FW_API void *fw_scratch_get(fw_scratch *scratch);

/* Calls `visit` on each copy, in no particular order, on the calling thread. Copies may be made
 * meanwhile, but it does not order the visit with their use: wait for the tasks first. */
FW_API fw_status fw_scratch_visit(fw_scratch *scratch, fw_copy_function *visit, void *context);

/* Destroys every copy. Nobody may be using the scratch. NULL is fine. */
FW_API void fw_scratch_destroy(fw_scratch *scratch);

#endif
