/* Perpetual batch loops. A loop's own thread repeats: fetch a batch, split it into chunks, run the
 * chunks on a pool, wait. Every fetched item is processed exactly once; a chunk that the pool
 * refuses, discards or cancels runs on the loop's thread. Any thread may call any of these. */
#ifndef FORKWISE_LOOP_H
#define FORKWISE_LOOP_H

#include <forkwise/options.h>

typedef struct fw_loop fw_loop;

/* Zero means the default. New fields go at the end, without padding. */
typedef struct fw_loop_options {
    size_t item_size;  /* required */
    size_t batch_size; /* the most items in a fetch; default 1024 */
    size_t chunk_size; /* split a batch into chunks of this many items, */
    size_t
        chunk_count; /* or into this many chunks; by default one for each of the pool's threads */

    /* The pause after an empty fetch doubles from the first to the second; default 1 ms to 1 s. */
    fw_duration min_backoff, max_backoff;

    void *context; /* passed to every callback; each returns 0, or an error code of your own */
    /* Required. Writes up to `most` items to the array `items`, and their number to *count. Those
     * are processed even if it fails. Calls never overlap. */
    int (*fetch)(void *context, void *items, size_t most, size_t *count);
    /* Required. Runs for several items at once. */
    int (*process)(void *context, void *item);
    /* Receives each failure, with a NULL item for a fetch; the default is the pool's on_error. */
    void (*on_error)(void *context, void *item, int error);
} fw_loop_options;

typedef enum fw_loop_ending {
    FW_FINISH_BATCH, /* finish the items that were fetched */
    FW_DRAIN_SOURCE  /* go on until a fetch is empty, unless FW_FINISH_BATCH is also asked for */
} fw_loop_ending;

FW_API fw_status fw_loop_start_sized(fw_loop **loop, fw_pool *pool, const fw_loop_options *options,
                                     size_t size);

/* If the pool is a named one, the loop is one of its users until it ends. Any other pool must
 * outlive the loop. A loop also ends when it finds its pool shut down. */
static inline fw_status fw_loop_start(fw_loop **loop, fw_pool *pool,
                                      const fw_loop_options *options) {
    return fw_loop_start_sized(loop, pool, options, sizeof *options);
}

/* Asks the loop to end. Never blocks, and is safe in a signal handler. */
FW_API fw_status fw_loop_stop(fw_loop *loop, fw_loop_ending ending);

/* Waits until the loop has ended and released its pool. FW_OWN_WORKER in one of its callbacks, or
 * in a task of its pool. */
FW_API fw_status fw_loop_wait(fw_loop *loop, fw_duration timeout);

/* Stops the loop with FW_FINISH_BATCH unless it was asked to end already, waits as fw_loop_wait
 * does, and frees it. NULL is fine. */
FW_API fw_status fw_loop_destroy(fw_loop *loop);

#endif
