/* The items that a blocking queue holds. The caller provides any locking.
 *
 * A keyed store uses the heap alone. Any other uses the ring, where a removal must search. Once
 * searching has cost as much as it would, the ring's items move to the heap, which finds any item
 * at once. There they keep their order, ahead of those that come later. */
#ifndef FW_QUEUES_ITEM_STORE_H
#define FW_QUEUES_ITEM_STORE_H

#include "queues/item_heap.h"
#include "queues/item_ring.h"

/* Set is_keyed and both item sizes, and zero the rest. */
typedef struct fw_item_store {
    fw_item_ring ring;
    bool is_keyed;
    size_t searched; /* the items that long searches have passed since the last move */
    fw_item_heap heap;
} fw_item_store;

/* False if memory ran out. */
static inline bool fw_item_store_push(fw_item_store *store, const void *item, int64_t key) {
    return store->is_keyed ? fw_item_heap_push(&store->heap, item, key)
                           : fw_item_ring_push(&store->ring, item);
}

/* These two need an item. */
static inline const void *fw_item_store_first(fw_item_store *store) {
    return store->heap.by_key.count > 0 ? fw_item_heap_first(&store->heap)
                                        : fw_item_ring_at(&store->ring, 0);
}

static inline void fw_item_store_drop_first(fw_item_store *store) {
    if (store->heap.by_key.count > 0)
        fw_item_heap_drop_first(&store->heap);
    else
        fw_item_ring_drop_first(&store->ring);
}

/* Removes one item with the same bytes, in constant time on average. */
bool fw_item_store_remove(fw_item_store *store, const void *item);
void fw_item_store_free(fw_item_store *store);

#endif
