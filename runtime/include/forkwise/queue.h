/* Blocking queues of fixed-size items, which are copied in and out. Any thread may call any of
 * these. Writes before a put are visible after the take that gets its item.
 *
 * The timeout makes each call a try (FW_NO_WAIT), blocking (FW_FOREVER) or timed. A call that runs
 * out of time returns FW_TIMED_OUT, and one whose task is asked to stop while it waits FW_STOPPED.
 * Waiting threads are served in the order they came. */
#ifndef FORKWISE_QUEUE_H
#define FORKWISE_QUEUE_H

#include <forkwise/queue_kind.h>
#include <forkwise/status.h>
#include <forkwise/time.h>

#define FW_MAX_ITEM_SIZE ((size_t)1 << 20)

typedef struct fw_queue fw_queue;

/* A capacity of 0 is no bound. An array queue needs a capacity; a synchronous one takes none. */
FW_API fw_status fw_queue_create(fw_queue **queue, fw_queue_kind kind, size_t item_size,
                                 size_t capacity);

/* Drops the items that are left. No call may be waiting on the queue. NULL is fine. */
FW_API void fw_queue_destroy(fw_queue *queue);

/* Waits for room or, on a synchronous queue, for a taker. Priority 0, and no delay. */
FW_API fw_status fw_queue_put(fw_queue *queue, const void *item, fw_duration timeout);

/* For a priority queue: higher priorities leave first. */
FW_API fw_status fw_queue_put_priority(fw_queue *queue, const void *item, int priority,
                                       fw_duration timeout);

/* For a delay queue: the item is due `delay` after this call began. */
FW_API fw_status fw_queue_put_delayed(fw_queue *queue, const void *item, fw_duration delay,
                                      fw_duration timeout);

/* For a transfer or synchronous queue: waits, behind the items already there, until a taker has
 * the item. After an error nobody gets it. */
FW_API fw_status fw_queue_transfer(fw_queue *queue, const void *item, fw_duration timeout);

/* Waits for the next item. FW_CLOSED once the queue is closed and empty. */
FW_API fw_status fw_queue_take(fw_queue *queue, void *item, fw_duration timeout);

/* Takes up to `most` items into the array `items`, and returns how many. Never waits. */
FW_API size_t fw_queue_drain(fw_queue *queue, void *items, size_t most);

/* Copies the next of the items that the queue holds, due or not. False if there is none. */
FW_API bool fw_queue_peek(fw_queue *queue, void *item);

/* The items held, without those of waiting senders. Takes no lock. */
FW_API size_t fw_queue_size(fw_queue *queue);

/* Waiting and later senders get FW_CLOSED. Takers still get the items that are held. */
FW_API fw_status fw_queue_close(fw_queue *queue);

#endif
