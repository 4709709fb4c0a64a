/* What the central scheduler uses of a blocking queue, beyond its public calls. None waits. */
#ifndef FW_QUEUES_BLOCKING_QUEUE_H
#define FW_QUEUES_BLOCKING_QUEUE_H

#include <forkwise/queue.h>

/* FW_OK, FW_NO_MEMORY, FW_CLOSED, or FW_REJECTED when full; a synchronous queue with no taker is
 * full. Only a priority queue heeds `priority`. The new size is stored, and fw_queue_size loads it,
 * with sequential consistency. */
fw_status fw_queue_offer(fw_queue *queue, const void *item, int priority);

bool fw_queue_poll(fw_queue *queue, void *item);

/* The same for a taker that has just had an item. It may pause briefly for a stream of them. */
bool fw_queue_poll_again(fw_queue *queue, void *item);

/* Removes one item with the same bytes, in constant time on average wherever it lies. */
bool fw_queue_remove(fw_queue *queue, const void *item);

#endif
