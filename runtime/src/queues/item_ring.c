#include "queues/item_ring.h"

#include <stdlib.h>

enum { FIRST_SLOTS = 16 };

bool fw_item_ring_resize(fw_item_ring *ring, size_t slots) {
    size_t size = ring->item_size, bytes;
    if (__builtin_mul_overflow(slots, size, &bytes) || bytes > (size_t)__PTRDIFF_MAX__)
        return false;
    unsigned char *items = realloc(ring->items, bytes);
    if (!items) return false;
    /* Items that had wrapped stay at the start; those before them move to the new end. */
    if (ring->first + ring->count > ring->slots) {
        size_t older = ring->slots - ring->first;
        memmove(items + (slots - older) * size, items + ring->first * size, older * size);
        ring->first = slots - older;
    }
    ring->items = items;
    ring->slots = slots;
    return true;
}

bool fw_item_ring_grow(fw_item_ring *ring) {
    return fw_item_ring_resize(ring, ring->slots ? 2 * ring->slots : FIRST_SLOTS);
}

static bool holds_at(const fw_item_ring *ring, size_t index, const void *item) {
    return memcmp(fw_item_ring_at(ring, index), item, ring->item_size) == 0;
}

static void move_item(fw_item_ring *ring, size_t to, size_t from) {
    fw_copy_item(fw_item_ring_at(ring, to), fw_item_ring_at(ring, from), ring->item_size);
}

bool fw_item_ring_remove(fw_item_ring *ring, const void *item, size_t *passed) {
    for (*passed = 0; *passed < ring->count; *passed += 2) {
        size_t older = *passed / 2, newer = ring->count - 1 - older;
        if (holds_at(ring, older, item)) {
            for (size_t i = older; i > 0; i--) move_item(ring, i, i - 1);
            fw_item_ring_drop_first(ring);
            return true;
        }
        if (holds_at(ring, newer, item)) {
            for (size_t i = newer + 1; i < ring->count; i++) move_item(ring, i - 1, i);
            ring->count--;
            return true;
        }
    }
    return false;
}

void fw_item_ring_free(fw_item_ring *ring) {
    free(ring->items);
}
