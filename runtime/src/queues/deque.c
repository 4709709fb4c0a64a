#include "queues/deque.h"

#include <stdlib.h>

#ifndef FW_FIRST_RING_SLOTS
#define FW_FIRST_RING_SLOTS 1024
#endif

/* A ring up to this size is not worth giving back. */
enum { MOST_KEPT_SLOTS = 8 * FW_FIRST_RING_SLOTS };

void fw_deque_destroy(fw_deque *deque) {
    for (fw_ring *ring = deque->smallest, *next; ring; ring = next) {
        next = ring->larger;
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

static fw_ring *create_ring(size_t count) {
    size_t slots = FW_FIRST_RING_SLOTS;
    while (slots < count) slots *= 2;
    fw_ring *ring = malloc(sizeof *ring);
    if (!ring) return NULL;
    *ring = (fw_ring){slots - 1, calloc(slots, sizeof *ring->slots), NULL};
    if (ring->slots) return ring;
    free(ring);
    return NULL;
}

/* Where the smallest ring with room for `count` jobs is linked, or would be. */
static fw_ring **ring_for(fw_deque *deque, size_t count) {
    fw_ring **ring = &deque->smallest;
    while (*ring && (*ring)->mask + 1 < count) ring = &(*ring)->larger;
    return ring;
}

static void use_ring(fw_deque *deque, fw_ring *ring) {
    deque->own_ring = *ring;
    fw_store(&deque->ring, ring, FW_RELEASE); /* pairs with the acquire in fw_deque_take */
}

static bool grow(fw_deque *deque, size_t count) {
    size_t tail = fw_load(&deque->tail, FW_RELAXED);
    size_t needed = tail - deque->known_head + count;
    fw_ring **ring = ring_for(deque, needed);
    if (!*ring && !(*ring = create_ring(needed))) return false;
    for (size_t index = deque->known_head; index != tail; index++)
        fw_ring_put(*ring, index, fw_ring_get(&deque->own_ring, index));
    use_ring(deque, *ring);
    if (needed > MOST_KEPT_SLOTS && deque->shrink_at)
        fw_store(deque->shrink_at, fw_deadline(FW_SHRINK_DELAY), FW_RELAXED);
    return true;
}

bool fw_deque_reserve(fw_deque *deque, size_t count) {
    return (deque->smallest && fw_deque_room(deque, count, deque->own_ring.mask + 1) == count) ||
           grow(deque, count);
}

/* Takes every job, so that no consumer's swap can succeed, and pushes some again into `ring`. In
 * the same ring a push overwrites only a slot that has been read. */
static void repack(fw_deque *deque, fw_ring *ring, bool (*takes)(fw_job, void *), void *context) {
    size_t end = fw_load(&deque->tail, FW_RELAXED), tail = end;
    size_t index = fw_exchange(&deque->head, end, FW_SEQ_CST);
    deque->known_head = end;
    for (; index != end; index++) {
        fw_job job = fw_ring_get(&deque->own_ring, index);
        if (!takes || !takes(job, context)) fw_ring_put(ring, tail++, job);
    }
    use_ring(deque, ring);
    fw_store(&deque->tail, tail, FW_SEQ_CST); /* as in a push */
}

void fw_deque_filter(fw_deque *deque, bool (*takes)(fw_job job, void *context), void *context) {
    if (fw_deque_size(deque) > 0) repack(deque, fw_load(&deque->ring, FW_RELAXED), takes, context);
}

/* The acquire pairs with the release in use_ring. */
bool fw_deque_is_large(fw_deque *deque) {
    fw_ring *ring = fw_load(&deque->ring, FW_ACQUIRE);
    return ring && ring->mask >= MOST_KEPT_SLOTS;
}

bool fw_deque_shrink(fw_deque *deque) {
    if (!fw_deque_is_large(deque)) return true;
    fw_ring *ring = *ring_for(deque, 4 * fw_deque_size(deque));
    if (!ring || ring->mask >= deque->own_ring.mask) return ring == deque->smallest;
    repack(deque, ring, NULL, NULL);
    for (fw_ring *unused = ring->larger; unused; unused = unused->larger)
        fw_discard_pages(unused->slots, (unused->mask + 1) * sizeof *unused->slots);
    return ring->mask < MOST_KEPT_SLOTS;
}

bool fw_deque_is_newest(fw_deque *deque, fw_job job) {
    fw_ring *ring = fw_load(&deque->ring, FW_RELAXED);
    if (!ring) return false;
    fw_job newest = fw_ring_get(ring, fw_load(&deque->tail, FW_RELAXED) - 1);
    return newest.function == job.function && newest.arg == job.arg;
}
