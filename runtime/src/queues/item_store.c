#include "queues/item_store.h"

/* Moving one item to the heap costs about as much as a search that passes this many. */
enum { MOVE_COST = 32 };

/* If memory runs out the rest stay in the ring, which is slower and no less right. */
static void move_to_heap(fw_item_store *store) {
    fw_item_ring *ring = &store->ring;
    while (ring->count > 0 && fw_item_heap_push(&store->heap, fw_item_ring_at(ring, 0), 0))
        fw_item_ring_drop_first(ring);
    store->searched = 0;
}

bool fw_item_store_remove(fw_item_store *store, const void *item) {
    if (store->heap.by_key.count > 0 && fw_item_heap_remove(&store->heap, item)) return true;
    size_t passed;
    bool is_removed = fw_item_ring_remove(&store->ring, item, &passed);
    if (passed > MOVE_COST && (store->searched += passed) / MOVE_COST > store->ring.count)
        move_to_heap(store);
    return is_removed;
}

void fw_item_store_free(fw_item_store *store) {
    fw_item_ring_free(&store->ring);
    fw_item_heap_free(&store->heap);
}
