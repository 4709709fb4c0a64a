#include "queues/item_ring.h"

#include "base/memory.h"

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

static void plan_shrinking(fw_item_ring *ring) {
    bool is_large = ring->slots > FIRST_SLOTS && ring->slots * ring->item_size > FW_KEPT_BYTES;
    ring->shrinks_at = is_large ? ring->slots / 8 : 0;
}

bool fw_item_ring_grow(fw_item_ring *ring) {
    if (!fw_item_ring_resize(ring, ring->slots ? 2 * ring->slots : FIRST_SLOTS)) return false;
    plan_shrinking(ring);
    return true;
}

/* Halves it in place. The items before the wrap end the new ring, or begin it if there is none. */
void fw_item_ring_shrink(fw_item_ring *ring) {
    size_t size = ring->item_size, slots = ring->slots / 2, to_end = ring->slots - ring->first;
    size_t older = ring->count < to_end ? ring->count : to_end;
    size_t first = older < ring->count ? slots - older : 0;
    memmove(ring->items + first * size, ring->items + ring->first * size, older * size);
    unsigned char *items = realloc(ring->items, slots * size);
    if (items) ring->items = items;
    ring->first = first;
    ring->slots = slots;
    plan_shrinking(ring);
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
            if (--ring->count < ring->shrinks_at) fw_item_ring_shrink(ring);
            return true;
        }
    }
    return false;
}

void fw_item_ring_free(fw_item_ring *ring) {
    free(ring->items);
}
