/* A growable ring of jobs with one producer and many consumers, after Chase and Lev. Zero is empty.
 * It is used in one of two ways: the producer pops the newest while others take the oldest one at a
 * time, or nobody pops and anyone takes the oldest in batches. */
#ifndef FW_QUEUES_DEQUE_H
#define FW_QUEUES_DEQUE_H

#include "base/memory.h"
#include "base/system.h"
#include "queues/job.h"

/* Atomic because a consumer that is about to lose its race may read a slot that is being reused. */
typedef struct fw_slot {
    FW_ATOMIC(fw_function *) function;
    FW_ATOMIC(void *) arg;
} fw_slot;

/* A consumer may read a ring late, so none is freed before its deque. One that is out of use gives
 * its pages back instead, and serves again. */
typedef struct fw_ring {
    size_t mask;
    fw_slot *slots;
    struct fw_ring *larger; /* the producer's */
} fw_ring;

typedef struct fw_deque {
    /* Indices only grow, apart from a pop, and may wrap. */
    FW_ALIGNED(FW_CACHE_LINE) FW_ATOMIC(size_t) head; /* consumers, by compare-and-swap */
    FW_ALIGNED(FW_CACHE_LINE) FW_ATOMIC(size_t) tail; /* the producer */
    FW_ATOMIC(struct fw_ring *) ring;                 /* the producer */
    size_t known_head; /* the producer's last look, which spares it the consumers' line */
    fw_ring own_ring;  /* its copy of *ring, which spares it a dependent load */
    fw_ring *smallest;
    FW_ATOMIC(fw_instant) * shrink_at; /* optional; growth sets it to when shrinking is due */
} fw_deque;

void fw_deque_destroy(fw_deque *deque);

/* Producer. Makes sure that pushing `count` jobs will not fail. */
bool fw_deque_reserve(fw_deque *deque, size_t count);

/* Producer. How many of `count` jobs fit if the deque may hold `capacity`. */
size_t fw_deque_room(fw_deque *deque, size_t count, size_t capacity);

/* Producer. Whether a pop that succeeds would return `job`. */
bool fw_deque_is_newest(fw_deque *deque, fw_job job);

/* Producer. These two take every job out for a moment, so the caller must look for sleepers. */

/* Removes the jobs that `takes` returns true for, and keeps the order of the rest. */
void fw_deque_filter(fw_deque *deque, bool (*takes)(fw_job job, void *context), void *context);

/* Gives back the memory that a backlog has left behind. False if the deque is still large. */
bool fw_deque_shrink(fw_deque *deque);

/* Anyone. */
bool fw_deque_is_large(fw_deque *deque);

/* Long enough that a burst which repeats does not pay for its pages each time. */
#define FW_SHRINK_DELAY FW_SECOND

/* Anyone. Sequentially consistent, for a sleeper's last look. */
static inline size_t fw_deque_size(fw_deque *deque) {
    size_t head = fw_load(&deque->head, FW_SEQ_CST);
    ptrdiff_t size = (ptrdiff_t)(fw_load(&deque->tail, FW_SEQ_CST) - head);
    return size > 0 ? (size_t)size : 0;
}

static inline void fw_ring_put(fw_ring *ring, size_t index, fw_job job) {
    fw_slot *slot = &ring->slots[index & ring->mask];
    fw_store(&slot->function, job.function, FW_RELAXED);
    fw_store(&slot->arg, job.arg, FW_RELAXED);
}

static inline fw_job fw_ring_get(fw_ring *ring, size_t index) {
    fw_slot *slot = &ring->slots[index & ring->mask];
    fw_job job = {fw_load(&slot->function, FW_RELAXED), fw_load(&slot->arg, FW_RELAXED)};
    return job;
}

/* Producer. False if it is certainly empty. */
static inline bool fw_deque_may_have_jobs(fw_deque *deque) {
    return fw_load(&deque->tail, FW_RELAXED) != fw_load(&deque->head, FW_RELAXED);
}

/* Producer. True if there is certainly room without fw_deque_reserve. */
static inline bool fw_deque_has_room(fw_deque *deque, size_t count) {
    return fw_load(&deque->tail, FW_RELAXED) - deque->known_head + count <= deque->own_ring.mask;
}

/* Producer. Ends with a sequentially consistent store, so the caller can go straight on to look for
 * sleepers. */
static inline void fw_deque_push_into_room(fw_deque *deque, const fw_job *jobs, size_t count) {
    size_t tail = fw_load(&deque->tail, FW_RELAXED);
    for (size_t i = 0; i < count; i++) fw_ring_put(&deque->own_ring, tail + i, jobs[i]);
    fw_store(&deque->tail, tail + count, FW_SEQ_CST); /* pairs with the load in fw_deque_take */
}

/* Producer. All or nothing; false when out of memory. */
static inline bool fw_deque_push(fw_deque *deque, const fw_job *jobs, size_t count) {
    if (!fw_deque_has_room(deque, count) && !fw_deque_reserve(deque, count)) return false;
    enum { SLOTS_AHEAD = 32 }; /* a consumer has the line that is written next */
    fw_ring *ring = &deque->own_ring;
    fw_prefetch_for_write(
        &ring->slots[(fw_load(&deque->tail, FW_RELAXED) + SLOTS_AHEAD) & ring->mask]);
    fw_deque_push_into_room(deque, jobs, count);
    return true;
}

/* Producer. Takes the newest.
 *
 * The producer lowers `tail` and then reads `head`; a consumer reads `head` and then `tail`. All
 * four are sequentially consistent, so they can both want only the last job, and a swap decides. */
static inline bool fw_deque_pop(fw_deque *deque, fw_job *job) {
    size_t tail = fw_load(&deque->tail, FW_RELAXED);
    if (tail == fw_load(&deque->head, FW_RELAXED)) return false;
    size_t newest = tail - 1;
    fw_store(&deque->tail, newest, FW_SEQ_CST);
    size_t head = fw_load(&deque->head, FW_SEQ_CST);
    *job = fw_ring_get(&deque->own_ring, newest);
    if ((ptrdiff_t)(newest - head) > 0) return true;
    bool won =
        head == newest && fw_compare_exchange(&deque->head, &head, tail, FW_SEQ_CST, FW_RELAXED);
    fw_store(&deque->tail, tail, FW_RELAXED);
    return won;
}

/* Producer. Takes the oldest, where nobody pops. It wrote the slots itself, so it needs no
 * ordering. */
static inline bool fw_deque_take_own(fw_deque *deque, fw_job *job) {
    size_t head = fw_load(&deque->head, FW_RELAXED);
    while (head != fw_load(&deque->tail, FW_RELAXED)) {
        *job = fw_ring_get(&deque->own_ring, head);
        if (fw_compare_exchange(&deque->head, &head, head + 1, FW_RELAXED, FW_RELAXED)) return true;
    }
    return false;
}

/* Anyone. Takes up to `most` of the oldest, and leaves the number in *count. False if it lost them
 * to another consumer. */
static inline bool fw_deque_try_take(fw_deque *deque, fw_job *jobs, size_t most, size_t *count) {
    size_t head = fw_load(&deque->head, FW_SEQ_CST);
    ptrdiff_t size = (ptrdiff_t)(fw_load(&deque->tail, FW_SEQ_CST) - head);
    *count = size <= 0 ? 0 : (size_t)size < most ? (size_t)size : most;
    if (*count == 0) return true;
    fw_ring *ring = fw_load(&deque->ring, FW_ACQUIRE);
    for (size_t i = 0; i < *count; i++) jobs[i] = fw_ring_get(ring, head + i);
    return fw_compare_exchange(&deque->head, &head, head + *count, FW_SEQ_CST, FW_RELAXED);
}

/* The same, until it has not lost. Zero only if the deque was empty. */
static inline size_t fw_deque_take(fw_deque *deque, fw_job *jobs, size_t most) {
    size_t count;
    while (!fw_deque_try_take(deque, jobs, most, &count)) continue;
    return count;
}

#endif
