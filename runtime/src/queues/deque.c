#include "queues/deque.h"

#include <stdlib.h>

#ifndef FW_FIRST_RING_SLOTS
#define FW_FIRST_RING_SLOTS 256
#endif

/* Atomic because a consumer that is about to lose its race may read a slot that is being reused. */
typedef struct fw_slot {
    FW_ATOMIC(fw_function *) function;
    FW_ATOMIC(void *) arg;
} fw_slot;

typedef struct fw_ring {
    size_t mask;
    struct fw_ring *outgrown; /* kept for late readers; together they are smaller than this one */
    fw_slot *slots;
} fw_ring;

static void put(fw_ring *ring, size_t index, fw_job job) {
    fw_slot *slot = &ring->slots[index & ring->mask];
    fw_store(&slot->function, job.function, FW_RELAXED);
    fw_store(&slot->arg, job.arg, FW_RELAXED);
}

static fw_job get(fw_ring *ring, size_t index) {
    fw_slot *slot = &ring->slots[index & ring->mask];
    fw_job job = {fw_load(&slot->function, FW_RELAXED), fw_load(&slot->arg, FW_RELAXED)};
    return job;
}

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
        put(ring, index, get(old, index));
    fw_store(&deque->ring, ring, FW_RELEASE); /* pairs with the acquire in fw_deque_take */
    return ring;
}

static inline fw_ring *ring_with_room(fw_deque *deque, size_t count) {
    fw_ring *ring = fw_load(&deque->ring, FW_RELAXED);
    if (ring && fw_deque_room(deque, count, ring->mask + 1) == count) return ring;
    return grow(deque, ring, count);
}

bool fw_deque_reserve(fw_deque *deque, size_t count) {
    return ring_with_room(deque, count) != NULL;
}

bool fw_deque_push(fw_deque *deque, const fw_job *jobs, size_t count) {
    fw_ring *ring = ring_with_room(deque, count);
    if (!ring) return false;
    size_t tail = fw_load(&deque->tail, FW_RELAXED);
    for (size_t i = 0; i < count; i++) put(ring, tail + i, jobs[i]);
    fw_store(&deque->tail, tail + count, FW_SEQ_CST); /* pairs with the load in fw_deque_take */
    return true;
}

/* The producer lowers `tail` and then reads `head`; a consumer reads `head` and then `tail`. All
 * four are sequentially consistent, so they can both want only the last job, and a swap decides. */
bool fw_deque_pop(fw_deque *deque, fw_job *job) {
    size_t tail = fw_load(&deque->tail, FW_RELAXED);
    if (tail == fw_load(&deque->head, FW_RELAXED)) return false;
    size_t newest = tail - 1;
    fw_store(&deque->tail, newest, FW_SEQ_CST);
    size_t head = fw_load(&deque->head, FW_SEQ_CST);
    *job = get(fw_load(&deque->ring, FW_RELAXED), newest);
    if ((ptrdiff_t)(newest - head) > 0) return true;
    bool won =
        head == newest && fw_compare_exchange(&deque->head, &head, tail, FW_SEQ_CST, FW_RELAXED);
    fw_store(&deque->tail, tail, FW_RELAXED);
    return won;
}

bool fw_deque_is_newest(fw_deque *deque, fw_job job) {
    fw_ring *ring = fw_load(&deque->ring, FW_RELAXED);
    if (!ring) return false;
    fw_job newest = get(ring, fw_load(&deque->tail, FW_RELAXED) - 1);
    return newest.function == job.function && newest.arg == job.arg;
}

size_t fw_deque_take(fw_deque *deque, fw_job *jobs, size_t most) {
    for (;;) {
        size_t head = fw_load(&deque->head, FW_SEQ_CST);
        ptrdiff_t size = (ptrdiff_t)(fw_load(&deque->tail, FW_SEQ_CST) - head);
        if (size <= 0) return 0;
        size_t count = ((size_t)size + 1) / 2;
        if (count > most) count = most;
        fw_ring *ring = fw_load(&deque->ring, FW_ACQUIRE);
        for (size_t i = 0; i < count; i++) jobs[i] = get(ring, head + i);
        if (fw_compare_exchange(&deque->head, &head, head + count, FW_SEQ_CST, FW_RELAXED))
            return count;
    }
}
