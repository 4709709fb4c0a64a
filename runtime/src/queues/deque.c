#include "queues/deque.h"

#include <stdlib.h>

#ifndef FW_FIRST_RING_SLOTS
#define FW_FIRST_RING_SLOTS 1024
#endif

void fw_deque_destroy(fw_deque *deque) {
    for (fw_ring *ring = fw_load(&deque->ring, FW_RELAXED), *next; ring; ring = next) {
        next = ring->outgrown;
        free(ring->slots);
        free(ring);
    }
}

/* The acquire pairs with a consumer's swap of `head`: it has finished reading the slots below. */
size_t fw_deque_room(fw_deque *deque, size_t count, size_t capacity) {
    size_t tail = fw_load(&deque->tail, FW_RELAXED);
    if (tail - deque->known_head + count <= capacity) return count;
    deque->known_head = fw_load(&deque->head, FW_ACQUIRE);
    size_t size = tail - deque->known_head;
    if (size + count <= capacity) return count;
    return size < capacity ? capacity - size : 0;
}

static fw_ring *grow(fw_deque *deque, fw_ring *old, size_t count) {
    size_t tail = fw_load(&deque->tail, FW_RELAXED);
    size_t slots = old ? 2 * (old->mask + 1) : FW_FIRST_RING_SLOTS;
    while (slots < tail - deque->known_head + count) slots *= 2;
    fw_ring *ring = (fw_ring *)malloc(sizeof *ring);
    if (!ring) return NULL;
    ring->slots = (fw_slot *)calloc(slots, sizeof *ring->slots);
    if (!ring->slots) {
        free(ring);
        return NULL;
    }
    ring->mask = slots - 1;
    ring->outgrown = old;
    for (size_t index = deque->known_head; index != tail; index++)
        fw_ring_put(ring, index, fw_ring_get(old, index));
    deque->own_ring = *ring;
    fw_store(&deque->ring, ring, FW_RELEASE); /* pairs with the acquire in fw_deque_take */
    return ring;
}

bool fw_deque_reserve(fw_deque *deque, size_t count) {
    fw_ring *ring = fw_load(&deque->ring, FW_RELAXED);
    return (ring && fw_deque_room(deque, count, ring->mask + 1) == count) ||
           grow(deque, ring, count);
}

bool fw_deque_is_newest(fw_deque *deque, fw_job job) {
    fw_ring *ring = fw_load(&deque->ring, FW_RELAXED);
    if (!ring) return false;
    fw_job newest = fw_ring_get(ring, fw_load(&deque->tail, FW_RELAXED) - 1);
    return newest.function == job.function && newest.arg == job.arg;
}
