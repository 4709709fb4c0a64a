/* Items in the order they came, in a circular array that can grow. The caller provides any locking.
 */
#ifndef FW_QUEUES_ITEM_RING_H
#define FW_QUEUES_ITEM_RING_H

#include <stdbool.h>
#include <stddef.h>
#include <string.h>

/* Set item_size, and zero the rest. */
typedef struct fw_item_ring {
    unsigned char *items;
    size_t first, count, slots;
    size_t item_size;
    size_t shrinks_at; /* a count; 0 for a ring that is small, or has a fixed size */
} fw_item_ring;

/* The usual sizes are copied without a call. */
static inline void fw_copy_item(void *to, const void *from, size_t size) {
    if (size == 16)
        memcpy(to, from, 16);
    else if (size == 8)
        memcpy(to, from, 8);
    else
        memcpy(to, from, size);
}

/* Only ever to more slots. False, with nothing changed, if memory ran out. */
bool fw_item_ring_resize(fw_item_ring *ring, size_t slots);
bool fw_item_ring_grow(fw_item_ring *ring);
void fw_item_ring_shrink(fw_item_ring *ring);

/* Removes one item with the same bytes. It searches from both ends, and says how many it passed. */
bool fw_item_ring_remove(fw_item_ring *ring, const void *item, size_t *passed);
void fw_item_ring_free(fw_item_ring *ring);

/* These two find the item with `older` items before it. */
static inline size_t fw_item_ring_slot(const fw_item_ring *ring, size_t older) {
    size_t slot = ring->first + older;
    return slot < ring->slots ? slot : slot - ring->slots;
}

static inline void *fw_item_ring_at(const fw_item_ring *ring, size_t older) {
    return ring->items + fw_item_ring_slot(ring, older) * ring->item_size;
}

/* False if memory ran out. */
static inline bool fw_item_ring_push(fw_item_ring *ring, const void *item) {
    if (ring->count == ring->slots && !fw_item_ring_grow(ring)) return false;
    fw_copy_item(fw_item_ring_at(ring, ring->count++), item, ring->item_size);
    return true;
}

static inline void fw_item_ring_drop_first(fw_item_ring *ring) {
    ring->first = ring->first + 1 == ring->slots ? 0 : ring->first + 1;
    if (--ring->count < ring->shrinks_at) fw_item_ring_shrink(ring);
}

#endif
