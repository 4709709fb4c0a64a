/* Items in the order of their keys, least first. The caller provides any locking. */
#ifndef FW_QUEUES_ITEM_HEAP_H
#define FW_QUEUES_ITEM_HEAP_H

#include "base/list.h"
#include "queues/heap.h"

/* Set item_size, and zero the rest. */
typedef struct fw_item_heap {
    fw_heap by_key;
    /* A hash table of the items, which only removal needs, and so only removal enlarges. Until it
     * does they are all in `only_bucket`. */
    fw_list *buckets;
    unsigned bucket_bits;
    fw_list only_bucket;
    fw_list spare; /* nodes to use again */
    size_t spare_bytes;
    size_t item_size;
} fw_item_heap;

/* False if memory ran out. */
bool fw_item_heap_push(fw_item_heap *heap, const void *item, int64_t key);

/* These three need an item. */
const void *fw_item_heap_first(fw_item_heap *heap);
void fw_item_heap_drop_first(fw_item_heap *heap);
static inline int64_t fw_item_heap_first_key(fw_item_heap *heap) {
    return fw_heap_first(&heap->by_key)->key;
}

/* Removes one item with the same bytes. */
bool fw_item_heap_remove(fw_item_heap *heap, const void *item);
void fw_item_heap_free(fw_item_heap *heap);

#endif
